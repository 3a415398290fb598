from collections.abc import Callable, Container
from mmap import mmap
from typing import final

from core_ext.tuxanci.layout import Layout
from core_ext.tuxanci.referee import Referee
from core_ext.tuxanci.sharing import Borrower, Lender
from core_ext.tuxanci.view import View

@final
class LockstepReferee(Referee):
    def relay_to(self, slots: Container[int], allocate: Callable[[int], mmap]) -> None: ...

@final
class LockstepLender(Lender):
    def __init__(self, view: View, mapped: memoryview) -> None: ...

@final
class LockstepBorrower(Borrower):
    def __init__(
        self,
        memory: mmap,
        layout: Layout,
        seed: int,
        slot: int,
        start: bytes,
        record: bytes,
        free_slot: int,
    ) -> None: ...

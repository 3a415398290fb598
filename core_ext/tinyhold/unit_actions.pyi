from typing import final

import numpy as np
from numpy.typing import NDArray

from core_ext.tinyhold.unit_rows import Rows

@final
class Transcriber:
    orders: int
    expressed: int
    def __new__(cls, rows: Rows, skipped: int = 0) -> Transcriber: ...
    def from_journal(self, actions: NDArray[np.int64]) -> None: ...
    def from_messages(self, messages: list[object], actions: NDArray[np.int64]) -> None: ...

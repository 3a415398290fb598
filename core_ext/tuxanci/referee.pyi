from collections.abc import Iterable

from core_ext.referee import BaseReferee
from core_ext.tuxanci.engine import Engine
from core_ext.tuxanci.view import View

METRICS: tuple[str, ...]

class Referee(BaseReferee):
    views: tuple[View, ...]
    def __init__(
        self, engine: Engine, bots: Iterable[object], watch: memoryview | None = None
    ) -> None: ...
    def run(self, until: int = ...) -> None: ...
    def unseat(self, slot: int) -> None: ...

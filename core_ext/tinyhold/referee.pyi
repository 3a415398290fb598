from array import array
from collections.abc import Iterable

from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.view import View

METRICS: tuple[str, ...]

class Referee:
    views: tuple[View, ...]
    failures: dict[int, BaseException]
    timeline: array[int]
    def __init__(
        self, engine: Engine, bots: Iterable[object], watch: memoryview | None = None
    ) -> None: ...
    def think_seconds(self, slot: int) -> float: ...
    def run(self, until: int = ...) -> None: ...

from collections.abc import Callable, Container, Iterable

from core_ext.referee import BaseReferee
from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.view import View

METRICS: tuple[str, ...]

class Referee(BaseReferee):
    views: tuple[View, ...]
    is_torn: bool
    is_over: Callable[[], bool] | None
    def __init__(
        self,
        engine: Engine,
        bots: Iterable[object],
        watch: memoryview | None = None,
        relayed: Container[int] = (),
    ) -> None: ...
    def run(self, until: int = ...) -> None: ...

from typing import Any, final

from numpy.typing import NDArray

from core_ext.tinyhold.unit_rows import Rows

@final
class Buffers:
    arrays: dict[str, NDArray[Any]]
    def __new__(cls, count: int, per_side: int, size: tuple[int, int] | None = None) -> Buffers: ...
    def write(self, players: list[Rows], first: int = 0) -> None: ...

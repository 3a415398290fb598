from typing import final

LONGEST_SIDE: int

@final
class Board:
    def __new__(cls, width: int, height: int, passable: bytes) -> Board: ...
    def region(self, x: int, y: int) -> int:
        """Equal for tiles that can reach each other, and 0 for a closed one."""
    def path(self, x: int, y: int, to_x: int, to_y: int, max_tiles: int = ...) -> bytearray | None:
        """Every tile of a shortest path, as int64 pairs of x and y."""
    def distances(self, x: int, y: int) -> bytearray:
        """A float64 for each tile, row by row."""

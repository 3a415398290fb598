from collections.abc import Sequence

COLUMNS: tuple[str, ...]

class Reel:
    def __init__(self, tolerance: int = 0) -> None: ...
    def new_thing(self) -> int: ...
    def show(
        self,
        tick: int,
        thing: int,
        place: tuple[int, int],
        look: int,
        slot: int = -1,
        *,
        health: int = -1,
        badge: int = -1,
        order: int = -1,
        target: int = -1,
        goal: tuple[int, int] = (-1, -1),
        details: Sequence[int] = (),
    ) -> None: ...
    def remove(self, tick: int, thing: int) -> None: ...
    def effect(
        self,
        tick: int,
        ticks: int,
        start: tuple[int, int],
        end: tuple[int, int],
        look: int,
        slot: int = -1,
    ) -> None: ...
    def rows(self) -> bytes: ...

from typing import final

from core_ext.tinyhold.view import View

@final
class Session:
    def __init__(
        self, start: int, turn: int, end: int, view: View, settings: dict[str, float]
    ) -> None: ...
    def take_turn(self, view: View) -> int: ...

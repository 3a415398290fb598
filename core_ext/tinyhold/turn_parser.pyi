from collections.abc import Callable
from typing import Any

HAS_TAGS: bool

class TurnParser:
    def __init__(self, decode: Callable[[str], Any]) -> None: ...
    def parse(self, text: str) -> dict[str, Any] | None: ...

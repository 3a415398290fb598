from typing import final

from core_ext.reel import Reel
from core_ext.tinyhold.engine import Engine

LOOKS: tuple[str, ...]
ORDERS: tuple[str, ...]
DETAILS: tuple[str, ...]
GAUGES: tuple[str, ...]

@final
class Camera:
    reel: Reel
    readings: bytes
    def __init__(self, engine: Engine) -> None: ...
    def capture(self) -> None: ...

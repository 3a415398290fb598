from array import array
from typing import Any

class BaseReferee:
    views: tuple[Any, ...]
    failures: dict[int, BaseException]
    timeline: array[int]
    def think_seconds(self, slot: int) -> float: ...

from collections.abc import Callable
from typing import Any

from core_ext.tinyhold.engine import Engine

def reduce_engine(engine: Engine) -> tuple[Callable[..., Engine], tuple[Any, ...]]: ...
def rebuild_engine(build: Any, opening: Any, memory: Any, journals: Any, counts: Any) -> Engine: ...

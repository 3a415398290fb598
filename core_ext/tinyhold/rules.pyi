from collections.abc import Mapping
from typing import Any

class RuleBook:
    def __init__(self, catalog: dict[str, Any]) -> None: ...
    @property
    def catalog(self) -> Mapping[str, Any]: ...

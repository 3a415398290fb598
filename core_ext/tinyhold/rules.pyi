from collections.abc import Mapping
from typing import Any

class RuleBook:
    def __init__(self, catalog: dict[str, Any], changes: list[str] | None = None) -> None: ...
    @property
    def catalog(self) -> Mapping[str, Any]: ...

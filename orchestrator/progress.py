"""How library code reports its progress. The terminal and notebooks each draw it in their way."""

from collections.abc import Callable
from typing import NamedTuple


class Evidence(NamedTuple):
    """Where a sequential test stands. Each of its two questions is answered at either bound."""

    better: float
    worse: float
    lower: float
    upper: float
    lead: Callable[[], str]  # in words; worked out only when it is drawn


class Progress(NamedTuple):
    stage: str
    done: int
    total: int
    evidence: Evidence | None = None

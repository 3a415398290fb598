"""How library code reports its progress. The terminal and notebooks each draw it in their way."""

from collections.abc import Callable
from typing import NamedTuple


class Evidence(NamedTuple):
    """The state of a sequential test.

    `better` and `worse` are each decided on reaching `upper` (yes) or `lower` (no).
    """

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

"""Ratings, sequential tests and the report: functions of a run's tables."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from orchestrator.analysis.ratings import Ratings, rate
    from orchestrator.analysis.sequential import llr

__all__ = ["Ratings", "llr", "rate"]
_HOMES = {"Ratings": "ratings", "rate": "ratings", "llr": "sequential"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

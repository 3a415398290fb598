"""Statistics: ratings, sequential tests and summaries of a run's tables."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from orchestrator.analysis.ratings import Ratings, rate
    from orchestrator.analysis.sequential import llr

__all__ = ["Ratings", "llr", "rate"]


def __getattr__(name: str) -> object:
    """Import lazily, since both modules are slow to import and few callers need both."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(
        import_module(f"{__name__}.{'sequential' if name == 'llr' else 'ratings'}"), name
    )

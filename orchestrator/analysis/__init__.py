"""Statistics: ratings, sequential tests and summaries of a run's tables."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from orchestrator.analysis.ratings import Ratings, rate
    from orchestrator.analysis.sequential import llr

__all__ = ["Ratings", "llr", "rate"]


def __getattr__(name: str) -> object:
    """Import lazily, since both modules are slow to import and few callers need both."""
    if name == "llr":
        from orchestrator.analysis.sequential import llr

        return llr
    if name in __all__:
        import orchestrator.analysis.ratings

        return getattr(orchestrator.analysis.ratings, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

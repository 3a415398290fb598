"""A headless arena for game bots. docs/architecture.md explains its layers."""

import sys
from typing import TYPE_CHECKING

if sys.platform == "win32":
    raise SystemExit(
        "tinyhold-arena does not run on Windows itself. Install WSL (`wsl --install`), "
        "and follow the README in its Linux."
    )

if TYPE_CHECKING:
    from orchestrator.runs import League, Run, balance, load, probe, run, tune

__all__ = ["League", "Run", "balance", "load", "probe", "run", "tune"]


def __getattr__(name: str) -> object:
    """Import lazily, since bots and workers import this package too and do not need pandas."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    import orchestrator.runs

    return getattr(orchestrator.runs, name)

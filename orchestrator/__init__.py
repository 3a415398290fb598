"""A headless arena for game bots. docs/architecture.md explains its layers."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

if sys.platform == "win32":
    raise SystemExit(
        "tinyhold-arena does not run on Windows itself. Install WSL (`wsl --install`), "
        "and follow the README in its Linux."
    )

if TYPE_CHECKING:
    from orchestrator.commands.explaining import debug as debug
    from orchestrator.commands.explaining import explain as explain
    from orchestrator.comparison import compare as compare
    from orchestrator.runs import League as League
    from orchestrator.runs import Run as Run
    from orchestrator.runs import balance as balance
    from orchestrator.runs import load as load
    from orchestrator.runs import probe as probe
    from orchestrator.runs import run as run
    from orchestrator.runs import tune as tune

_MODULES = {
    "commands.explaining": ("debug", "explain"),
    "comparison": ("compare",),
    "runs": ("League", "Run", "balance", "load", "probe", "run", "tune"),
}
__all__ = sorted(name for names in _MODULES.values() for name in names)


def __getattr__(name: str) -> object:
    """Import lazily, since bots and workers import this package too and do not need pandas."""
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

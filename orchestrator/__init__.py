"""A headless arena for game bots. docs/internals/architecture.md explains its layers."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

if sys.platform == "win32":
    raise SystemExit(
        "tinyhold-arena does not run on Windows itself. Install WSL (`wsl --install`), "
        "and follow the README in its Linux."
    )

if TYPE_CHECKING:
    from orchestrator.analysis.report import write_report as write_report
    from orchestrator.commands.catalogue import bot_files as bot_files
    from orchestrator.commands.catalogue import bots as bots
    from orchestrator.commands.catalogue import draw_map as draw_map
    from orchestrator.commands.catalogue import drills as drills
    from orchestrator.commands.catalogue import maps as maps
    from orchestrator.commands.explaining import debug as debug
    from orchestrator.commands.explaining import explain as explain
    from orchestrator.commands.explaining import games as games
    from orchestrator.commands.league import League as League
    from orchestrator.commands.pages import export_pages as export_pages
    from orchestrator.commands.pages import serve_pages as serve_pages
    from orchestrator.commands.playing import balance as balance
    from orchestrator.commands.playing import probe as probe
    from orchestrator.commands.playing import run as run
    from orchestrator.commands.playing import tune as tune
    from orchestrator.commands.reading import ratings as ratings
    from orchestrator.commands.reading import save_replay as save_replay
    from orchestrator.commands.reading import verify as verify
    from orchestrator.commands.real_tinyhold import fidelity as fidelity
    from orchestrator.commands.real_tinyhold import serve as serve
    from orchestrator.commands.real_tuxanci import host as host
    from orchestrator.commands.real_tuxanci import join as join
    from orchestrator.commands.starting import new as new
    from orchestrator.commands.training import train as train
    from orchestrator.comparison import compare as compare
    from orchestrator.runs import Run as Run
    from orchestrator.runs import load as load

_MODULES = {
    "analysis.report": ("write_report",),
    "commands.catalogue": ("bot_files", "bots", "draw_map", "drills", "maps"),
    "commands.explaining": ("debug", "explain", "games"),
    "commands.league": ("League",),
    "commands.pages": ("export_pages", "serve_pages"),
    "commands.playing": ("balance", "probe", "run", "tune"),
    "commands.reading": ("ratings", "save_replay", "verify"),
    "commands.real_tinyhold": ("fidelity", "serve"),
    "commands.real_tuxanci": ("host", "join"),
    "commands.starting": ("new",),
    "commands.training": ("train",),
    "comparison": ("compare",),
    "runs": ("Run", "load"),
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

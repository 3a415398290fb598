"""The findings of each kind of run."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from orchestrator.errors import ArenaError

if TYPE_CHECKING:
    from collections.abc import Callable

    from orchestrator.store.stored_run import StoredRun
    from orchestrator.studies.findings import Findings

# A package of `studies`, and the class in its result.py. Each is slow to import.
FINDINGS = {
    "tournament": ("tournament", "Ranking"),
    "drill": ("drills", "Drilling"),
    "compare": ("comparing", "Comparison"),
    "tune": ("tuning", "Tuning"),
    "balance": ("balancing", "Balance"),
    "probe": ("probing", "Probe"),
    "league": ("league", "LeagueFindings"),
}
GAMES_PAGE = "games.html"


def findings_class(kind: str) -> Callable[[StoredRun], Findings]:
    if kind not in FINDINGS:
        raise ArenaError(f"A run of the kind {kind!r} needs a newer tinyhold-arena.")
    package, name = FINDINGS[kind]
    module = import_module(f"{__package__}.{package}.result")
    found: Callable[[StoredRun], Findings] = getattr(module, name)
    return found


def has_games(run: StoredRun) -> bool:
    return any(map(len, run.batches("games", ["game_id"])))


def tournament_findings(run: StoredRun) -> Findings:
    """All of a run's games, seen as a tournament. A comparison keeps report.html to itself."""
    findings = findings_class("drill" if run.manifest.drill else "tournament")(run)
    if run.manifest.kind == "compare":
        findings.page = GAMES_PAGE
    return findings

"""The findings of a run that no study owns, where they are more than its ratings."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from orchestrator.store.stored_run import StoredRun
    from orchestrator.studies.findings import Findings


def tournament_findings(run: StoredRun) -> Findings | None:
    """Its latest comparison, or else its drill's scores; None for an ordinary tournament."""
    from orchestrator.studies.comparing.result import StoredComparison  # slow to import
    from orchestrator.studies.comparing.tally import notes_of
    from orchestrator.studies.drills.result import Drilling, drill_of

    if notes_of(run.manifest):
        return StoredComparison(run)
    return Drilling(run) if drill_of(run) else None

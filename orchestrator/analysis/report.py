"""The page about a run."""

from pathlib import Path

from orchestrator.analysis.summaries import RunTables
from orchestrator.studies.tournament import report


def write_report(run: RunTables) -> Path:
    return report.write_report(run)

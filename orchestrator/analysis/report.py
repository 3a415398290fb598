"""`orchestrate report`. A run draws its own findings, so nothing is imported for that here."""

from pathlib import Path
from typing import Protocol


class _Findings(Protocol):
    def write_report(self) -> Path: ...


class _Run(Protocol):
    def findings(self) -> _Findings: ...


def write_report(run: _Run) -> Path:
    """Write `report.html` into the folder of a run of any kind, and return its path."""
    return run.findings().write_report()

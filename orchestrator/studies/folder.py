"""A study's run: opening it to play, and reading what it found."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

import msgspec

from orchestrator.errors import ArenaError
from orchestrator.store.manifest import MANIFEST, Study

if TYPE_CHECKING:
    from orchestrator.store.run import Run
    from orchestrator.studies.findings import Findings
    from orchestrator.tournament.arena import Arena

Notes = TypeVar("Notes")

_FINDINGS = {"tune": ("tuning", "Tuning"), "balance": ("balancing", "Balance")}


def earlier_study(arena: Arena, command: str) -> Study | None:
    """The study that is being resumed. A run of any other kind is refused."""
    study = arena.manifest.study
    if len(arena) and (study is None or study.command != command):
        owner = f"`orchestrate {study.command}`" if study else "a tournament"
        raise ArenaError(f"{arena.path} belongs to {owner}. Use another --out.")
    return study if len(arena) else None


def study_of(run: Run, command: str, notes: type[Notes]) -> tuple[Study, Notes]:
    study = run.manifest.study
    if study is None or study.command != command:
        raise ArenaError(f"{run.path} is not a run of `orchestrate {command}`.")
    try:
        return study, msgspec.convert(study.notes, notes)
    except msgspec.ValidationError as error:
        raise ArenaError(f"{run.path / MANIFEST} is damaged: {error}") from None


def findings_of(run: Run) -> Findings:
    study = run.manifest.study
    if study is None or study.command not in _FINDINGS:
        raise ArenaError(f"{run.path} is not a run of `orchestrate tune` or `orchestrate balance`.")
    package, name = _FINDINGS[study.command]
    findings: Findings = getattr(import_module(f"orchestrator.{package}.result"), name)(run)
    return findings

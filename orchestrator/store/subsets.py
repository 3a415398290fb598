"""Which games of a study's run may be rated together."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from string import ascii_letters
from typing import TYPE_CHECKING

from orchestrator.errors import ArenaError
from orchestrator.store.manifest import StudyRecord, Subset, read_manifest

if TYPE_CHECKING:
    import pandas as pd


def letters(study: StudyRecord) -> dict[str, str]:
    """A short name for each subset."""
    return dict(zip(study.subsets, ascii_letters.swapcase(), strict=False))


def within(games: pd.DataFrame, subset: Subset) -> pd.Series[bool]:
    chosen = (
        (games["conditions"] == subset.conditions)
        & games["seed"].between(subset.seed, subset.seed + subset.seeds - 1)
        & games["map"].isin(subset.maps)
    )
    if subset.bots:
        chosen &= games["bot_a"].isin(subset.bots) & games["bot_b"].isin(subset.bots)
    return chosen


def on_equal_terms(games: pd.DataFrame, withdrawn: Collection[str]) -> pd.Series[bool]:
    """The games without withdrawn bots, whose rivals got unequal numbers of free wins from them.

    If there are no such games, it is all of them.
    """
    chosen = ~(games["bot_a"].isin(withdrawn) | games["bot_b"].isin(withdrawn))
    return chosen if chosen.any() else ~chosen


def to_rate(
    games: pd.DataFrame, study: StudyRecord | None, run: Path, variant: str | None = None
) -> pd.DataFrame:
    """All of a tournament's games, the final test of a tuning, or one variant of the rules."""
    if drill := (manifest := read_manifest(run)).drill:
        raise ArenaError(
            f"{run} holds the drill {drill.name}, and a drill's games are never rated or pooled "
            f"with other games. `orchestrate report {run}` gives its scores."
        )
    if study is None or len(study.subsets) < 2:
        if variant is not None:
            raise ArenaError(f"{run} has no variants of the rules.")
        if study is None:
            return games[on_equal_terms(games, manifest.withdrawn)]
        if not study.subsets:
            raise ArenaError(
                f"{run} has no games to rate until `orchestrate {study.command}` ends."
            )
    for name, letter in letters(study).items():
        if variant in (name, letter) or len(study.subsets) == 1:
            return games[within(games, study.subsets[name])]
    raise ArenaError(
        f"{run} holds games under different rules, which are never rated together. "
        "Choose a variant by its letter or name (--variant A):"
        + "".join(f"\n  {letter}: {name}" for name, letter in letters(study).items())
    )

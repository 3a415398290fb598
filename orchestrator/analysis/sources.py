"""Runs and results files, pooled into one table of games."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from orchestrator.analysis.files import read_games
from orchestrator.errors import ArenaError
from orchestrator.store.manifest import MANIFEST
from orchestrator.store.run import Run
from orchestrator.text import did_you_mean


def read_sources(
    paths: Sequence[Path], map_name: str | None = None, variant: str | None = None
) -> pd.DataFrame:
    paths = list({path.resolve(): path for path in paths}.values())
    if absent := [path for path in paths if not path.exists()]:
        raise ArenaError(f"There is no run or file {absent[0]}.")
    runs = {path: Run(path) for path in paths if (path / MANIFEST).exists()}
    files = [path for path in paths if path not in runs]
    for path in files:
        if inner := max(path.glob(f"*/{MANIFEST}"), default=None):
            raise ArenaError(f"{path} is a folder of runs. Name one, such as {inner.parent}.")
    frames = [read_games(path) for path in files]
    labels = _common_labels(list(runs.values()))
    for run in runs.values():
        games = run.rated_games(variant)
        names = {label: labels[bot.identity] for label, bot in run.manifest.bots.items()}
        frames.append(games.assign(**{side: games[side].map(names) for side in ("bot_a", "bot_b")}))
    games = pd.concat(frames, ignore_index=True)
    if map_name is None:
        return games
    maps = games["map"].dropna().astype(str) if "map" in games else pd.Series([], dtype=str)
    if not (maps == map_name).any():
        raise ArenaError(f"No game is on {map_name!r}. {did_you_mean(map_name, maps.unique())}")
    return games.loc[maps.index[maps == map_name]]


def _common_labels(runs: Sequence[Run]) -> dict[str, str]:
    """One label for each version of a bot. Versions that share one get their runs' names."""
    first: dict[str, tuple[str, str]] = {}
    for run in runs:
        for label, bot in run.manifest.bots.items():
            first.setdefault(bot.identity, (label, str(run.path)))
    claims = Counter(label for label, _ in first.values())
    return {
        identity: label if claims[label] == 1 else f"{label}@{run}"
        for identity, (label, run) in first.items()
    }

"""Runs and results files, pooled into one table of games."""

from __future__ import annotations

import warnings
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from orchestrator.analysis.files import OUR_HEADINGS, Tell, check_names, read_games
from orchestrator.analysis.headings import Headings
from orchestrator.analysis.results import OPTIONAL, REQUIRED
from orchestrator.errors import ArenaError
from orchestrator.reading import refuse_archive, refuse_recordings
from orchestrator.store.league import RATED_COLUMNS, is_league, read_league
from orchestrator.store.manifest import MANIFEST
from orchestrator.store.stored_run import StoredRun
from orchestrator.store.subsets import to_rate
from orchestrator.store.versions import Version
from orchestrator.text import did_you_mean, printable


def read_sources(
    paths: Sequence[Path],
    map_name: str | None = None,
    variant: str | None = None,
    headings: Headings = OUR_HEADINGS,
    tell: Tell = warnings.warn,
) -> pd.DataFrame:
    paths = list({path.resolve(): path for path in paths}.values())
    if absent := [path for path in paths if not path.exists()]:
        raise ArenaError(f"There is no run or file {absent[0]}.")
    runs = {path: StoredRun(path) for path in paths if (path / MANIFEST).exists()}
    files = [path for path in paths if path not in runs]
    for path in files:
        refuse_recordings(path)
        refuse_archive(path)
        if inner := max(path.glob(f"*/{MANIFEST}"), default=None):
            raise ArenaError(f"{path} is a folder of runs. Name one, such as {inner.parent}.")
    if headings.given and not files:
        raise ArenaError("--columns is for results files, and every source here is a run.")
    frames = [read_games(path, headings, tell) for path in files]
    bots = _common_labels(_versions_in(runs))
    sources = _common_labels({path: run.manifest.maps for path, run in runs.items()})
    for path, run in runs.items():
        games = rated_games(run, variant)
        for bot in sorted(run.manifest.withdrawn.difference(games["bot_a"], games["bot_b"])):
            tell(withdrawal_text(bot))
        labels = {"bot_a": bots[path], "bot_b": bots[path], "map": sources[path]}
        for column, names in labels.items():
            if unknown := set(games[column].unique()) - names.keys():
                raise ArenaError(f"The manifest of {path} has no entry {unknown.pop()!r}.")
        frames.append(games.assign(**{key: games[key].map(labels[key]) for key in labels}))
    games = pd.concat(frames, ignore_index=True)
    if files and len(paths) > 1:
        check_names(games)
    if map_name is None:
        return games
    maps = games["map"].dropna().astype(str) if "map" in games else pd.Series([], dtype=str)
    if not (maps == map_name).any():
        raise ArenaError(f"No game is on {map_name!r}. {did_you_mean(map_name, maps.unique())}")
    return games.loc[maps.index[maps == map_name]]


def withdrawal_text(bot: str) -> str:
    return printable(f"{bot} was withdrawn, so its games are left out of the ratings.")


def rated_games(run: StoredRun, variant: str | None = None) -> pd.DataFrame:
    """Only the rows and columns of a run's `games` that ratings are made from."""
    games = run.table("games", [*REQUIRED, *OPTIONAL])
    return to_rate(games, run.manifest.study, run.path, variant)


def coded_games(run: StoredRun) -> pd.DataFrame:
    """As `rated_games`, but quicker: with categories for text, and without the games' ids."""
    return to_rate(run.game_columns(RATED_COLUMNS).to_pandas(), run.manifest.study, run.path)


def usual_anchor(paths: Sequence[Path], games: pd.DataFrame) -> str | None:
    """A league that is rated alone keeps its anchor."""
    if len(paths) != 1 or not is_league(paths[0]):
        return None
    anchor = read_league(paths[0]).anchor
    return anchor if (games["bot_a"] == anchor).any() or (games["bot_b"] == anchor).any() else None


def _versions_in(runs: Mapping[Path, StoredRun]) -> dict[Path, dict[str, Hashable]]:
    """A key for each bot's version, by run and label.

    Bots with equal files get different keys if their first games differed.
    """
    met: defaultdict[str, list[Version]] = defaultdict(list)
    versions: dict[Path, dict[str, Hashable]] = {path: {} for path in runs}
    for path, run in runs.items():
        for label, bot in run.manifest.bots.items():
            (namesakes := met[bot.identity]).append(version := run.manifest.versions[bot.code])
            first = next(n for n, other in enumerate(namesakes) if other.agrees_with(version))
            versions[path][label] = bot.identity, first
    return versions


def _common_labels(runs: Mapping[Path, Mapping[str, Hashable]]) -> dict[Path, dict[str, str]]:
    """One label for each version of a bot or map. Clashing labels get their run as a suffix."""
    first: dict[Hashable, tuple[str, Path]] = {}
    for run, versions in runs.items():
        for label, version in versions.items():
            first.setdefault(version, (label, run))
    claims = Counter(label for label, _ in first.values())
    common = {
        version: label if claims[label] == 1 else f"{label}@{run}"
        for version, (label, run) in first.items()
    }
    return {
        run: {label: common[version] for label, version in versions.items()}
        for run, versions in runs.items()
    }

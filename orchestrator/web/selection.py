"""The games that a filter selects."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pandas as pd

from orchestrator.text import did_you_mean
from orchestrator.web import logged
from orchestrator.web.query import BadQuery, NotFound, Query
from orchestrator.web.snapshot import Snapshot

PAGE_SIZE = 50
RESULTS: dict[str, Callable[[pd.Series[float]], pd.Series[bool]]] = {
    "win": lambda score: score > 0.5,
    "draw": lambda score: score == 0.5,
    "loss": lambda score: score < 0.5,
}


def check_filter(snapshot: Snapshot, query: Query) -> None:
    for name in filter(None, [query.bot, query.opponent]):
        snapshot.check_bot(name)
    snapshot.variant(query.variant)
    if query.map and query.map not in (maps := snapshot.run.manifest.maps):
        raise NotFound(f"This run has no map {query.map!r}. {did_you_mean(query.map, maps)}")
    if not query.bot and (query.opponent or query.result or query.log):
        raise BadQuery("Choose a bot first, to filter by its opponent, its result or its logs.")
    if query.result and snapshot.drill:
        raise BadQuery("A drill has scores, and no wins or losses.")
    if query.value and not query.log:
        raise BadQuery(f"Name the logged value that is to be compared with {query.value!r}.")
    logged.check_test(query)


def select(snapshot: Snapshot, query: Query) -> pd.DataFrame:
    """Rows of `Snapshot.sides` if the filter names a bot, and otherwise of `Snapshot.games`."""
    check_filter(snapshot, query)
    if query.bot:
        games = snapshot.sides(query.bot, query.variant)
        keep = np.ones(len(games), bool)
    else:
        games, keep = snapshot.games, snapshot.poolable(query.variant).copy()
    equal = {"opponent": query.opponent, "map": query.map, "outcome": query.outcome}
    for column, value in equal.items():
        if value:
            keep &= (games[column] == value).to_numpy()
    if query.result:
        keep &= RESULTS[query.result](games["score"]).to_numpy()
    ticks_a_minute = 60 / snapshot.run.game.tick_seconds
    if query.shortest is not None:
        keep &= games["ticks"].to_numpy() >= round(query.shortest * ticks_a_minute, 6)
    if query.longest is not None:
        keep &= games["ticks"].to_numpy() <= round(query.longest * ticks_a_minute, 6)
    games = games if keep.all() else games[keep]
    return games[logged.passes(snapshot, games, query)] if query.log else games


def page_of(games: pd.DataFrame, query: Query) -> pd.DataFrame:
    """Games of equal length keep the order in which they were stored."""
    start, end = (query.page - 1) * PAGE_SIZE, min(query.page * PAGE_SIZE, len(games))
    if query.order in ("newest", "oldest") or start >= end:
        return games[:: -1 if query.order == "newest" else 1][start:end]
    ticks = games["ticks"].to_numpy() * (1 if query.order == "shortest" else -1)
    keys = ticks * len(games) + np.arange(len(games))
    shown = np.argpartition(keys, [start, end - 1])[start:end]
    return games.take(shown[keys[shown].argsort()])


def depends_on_play(query: Query) -> bool:
    """Whether the filter looks at how the games went, and not only at how they were set up."""
    has_length = query.shortest is not None or query.longest is not None
    return bool(query.result or query.outcome or query.log) or has_length

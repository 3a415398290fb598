"""Which of a bot's games pass a test of a value that it logged."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from orchestrator.analysis.results import Flags, Ints
from orchestrator.web.excerpt import Excerpt
from orchestrator.web.query import BadQuery, Query
from orchestrator.web.snapshot import Snapshot

SUGGESTING_GAMES = 10  # the newest games of a bot, whose logged names the form suggests
_TESTS = {"at-least": "greater_equal", "at-most": "less_equal", "equal": "equal"}


def check_test(query: Query) -> None:
    if query.value and query.test != "equal" and _number(query.value) is None:
        raise BadQuery(
            f"{query.value!r} is not a number, such as 12 or 0.5. For text, choose “equal to”."
        )


def passes(snapshot: Snapshot, sides: pd.DataFrame, query: Query) -> Flags:
    """For each row of `Snapshot.sides`. With no value given, any value passes."""
    passed = np.zeros(len(sides), bool)
    columns = ["value", *["tick"] * (query.when == "last"), *["text"] * (query.test == "equal")]
    for rows, games in _own_logs(snapshot, sides, *columns):
        chosen = np.flatnonzero(_flags(pc.equal(rows["name"], query.log)))
        if query.when == "last":
            latest_first = chosen[rows["tick"].to_numpy()[chosen].argsort(kind="stable")[::-1]]
            chosen = latest_first[np.unique(games[latest_first], return_index=True)[1]]
        passed[games[chosen][_holds(rows, query)[chosen]]] = True
    return ~passed if query.when == "never" else passed


def logged_names(snapshot: Snapshot, sides: pd.DataFrame) -> list[str]:
    logs = _own_logs(snapshot, sides[-SUGGESTING_GAMES:])
    names = {name for rows, _ in logs for name in rows["name"].unique().to_pylist()}
    return sorted(names)


def _own_logs(
    snapshot: Snapshot, sides: pd.DataFrame, *columns: str
) -> Iterator[tuple[pa.RecordBatch, Ints]]:
    """What the bot itself logged, in batches of whole games, with each entry's row in `sides`."""
    excerpt, side = Excerpt(snapshot, sides), sides["side"].to_numpy()
    places = {game_id: n for n, game_id in enumerate(snapshot.ids_of(sides).to_pylist())}
    for rows in excerpt.batches("logs", ["game_id", "slot", "name", *columns]):
        coded = rows["game_id"].dictionary_encode()
        found = np.array([places[game_id] for game_id in coded.dictionary.to_pylist()], np.int64)
        games = found[coded.indices.to_numpy()]
        is_own = rows["slot"].to_numpy() % 2 == side[games]
        yield rows.filter(is_own), games[is_own]


def _holds(rows: pa.RecordBatch, query: Query) -> Flags:
    holds = np.full(len(rows), not query.value)
    if (number := _number(query.value)) is not None:
        holds |= _flags(pc.call_function(_TESTS[query.test], [rows["value"], number]))
    if query.test == "equal":
        holds |= _flags(pc.equal(rows["text"].cast(pa.string()), query.value))
    return holds


def _flags(values: pa.Array) -> Flags:
    return np.asarray(values.fill_null(False), bool)


def _number(text: str) -> float | None:
    try:
        return None if math.isnan(number := float(text)) else number
    except ValueError:
        return None

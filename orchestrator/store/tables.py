"""The tables' columns, and records as Arrow tables."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import Any, get_type_hints

import numpy as np
import pyarrow as pa

from orchestrator.game import Game
from orchestrator.store.records import GameRow, Logs, Records

GAME_ID = ("game_id", pa.string())
SLOT = ("slot", pa.int32())
TICK = ("tick", pa.int32())
CODED = pa.dictionary(pa.int32(), pa.string())  # repetitive text in memory; in Parquet it is text
_TYPES = {int: pa.int64(), float: pa.float64(), bool: pa.bool_()}

GAMES = pa.schema(
    (name, _TYPES.get(kind, pa.string())) for name, kind in get_type_hints(GameRow).items()
)
PLAYERS = pa.schema(
    [
        GAME_ID,
        SLOT,
        ("bot", pa.string()),
        ("fingerprint", pa.string()),
        ("think_seconds", pa.float64()),
        ("rejected_commands", pa.int64()),
        ("error", pa.string()),
    ]
)
COMMANDS = pa.schema([GAME_ID, ("commands", pa.binary()), ("drawings", pa.string())])
LOGS = pa.schema(
    [("game_id", CODED), SLOT, TICK, ("name", CODED), ("value", pa.float64()), ("text", CODED)]
)


def as_tables(game: Game, batches: Sequence[Records]) -> dict[str, pa.Table]:
    games = _table(GAMES, [batch.games for batch in batches])
    players = pa.schema([*PLAYERS, *((name, pa.int64()) for name in game.totals)])
    commands = [
        (b.game_ids, b.commands, [logs and logs.drawings for logs in b.logs]) for b in batches
    ]
    timelines = _joined(batch.timelines for batch in batches)
    logs = (pair for batch in batches for pair in zip(batch.game_ids, batch.logs, strict=True))
    return {
        "games": games,
        "players": _table(players, [batch.players for batch in batches]),
        "timeline": _timeline(game, timelines, games["game_id"].combine_chunks()),
        "commands": _table(COMMANDS, commands),
        "logs": _logs([(game_id, own) for game_id, own in logs if own and own.values]),
    }


def with_coded(schema: pa.Schema, coded: Collection[str]) -> pa.Schema:
    """The same columns, with dictionaries for those in `coded` and plain text for the others."""
    plain = (pa.string() if kind == CODED else kind for kind in schema.types)
    columns = zip(schema.names, plain, strict=True)
    return pa.schema((name, CODED if name in coded else kind) for name, kind in columns)


def _joined(pieces: Iterable[Iterable[Any]]) -> list[Any]:
    return list(chain.from_iterable(pieces))


def _table(schema: pa.Schema, batches: Sequence[Sequence[Sequence[Any]]]) -> pa.Table:
    """Each batch is a list of columns."""
    columns = list(map(_joined, zip(*batches, strict=True)))
    return pa.table(columns, schema) if columns else schema.empty_table()


def _logs(logged: Sequence[tuple[str, Logs]]) -> pa.Table:
    """Each column of text is made of numbers that refer to its distinct texts, as in Parquet."""
    if not logged:
        return LOGS.empty_table()
    game_ids, logs = zip(*logged, strict=True)
    counts = [len(game.values) for game in logs]

    def joined(column: str) -> Any:
        return np.concatenate([memoryview(getattr(game, column)) for game in logs])

    def texts(numbers: Any, lists: list[list[str]], absent: Any = None) -> pa.Array:
        starts = np.cumsum([0, *map(len, lists[:-1])], dtype=np.int32)
        distinct = pa.array([text for texts in lists for text in texts], pa.string())
        distinct = distinct.dictionary_encode()
        indices = distinct.indices.take(pa.array(numbers + starts.repeat(counts), mask=absent))
        return pa.DictionaryArray.from_arrays(indices, distinct.dictionary)

    values, is_text = joined("values"), joined("is_text").view(bool)
    text_numbers = np.where(is_text, values, 0).astype(np.int32)
    columns = [
        texts(np.zeros(len(values), np.int32), [[game_id] for game_id in game_ids]),
        joined("slots"),
        joined("ticks"),
        texts(joined("name_numbers"), [game.names for game in logs]),
        pa.array(values, mask=is_text),
        texts(text_numbers, [game.texts for game in logs], ~is_text),
    ]
    return pa.table(columns, LOGS.names)


def _timeline(game: Game, timelines: Sequence[bytes], game_ids: pa.Array) -> pa.Table:
    names = ["slot", "tick", *game.metrics]
    samples = np.frombuffer(b"".join(timelines), np.int32)
    counts = [len(timeline) // (samples.itemsize * len(names)) for timeline in timelines]
    owners = np.repeat(np.arange(len(timelines), dtype=np.int32), counts)
    columns = np.ascontiguousarray(samples.reshape(-1, len(names)).T)
    return pa.table(
        [pa.DictionaryArray.from_arrays(owners, game_ids), *columns], ["game_id", *names]
    )

"""The tables' columns, and records as Arrow tables."""

from collections.abc import Collection, Sequence
from typing import Any, get_type_hints

import numpy as np
import pyarrow as pa

from orchestrator.game import Game
from orchestrator.store.records import GameRow, Record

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


def as_tables(game: Game, records: Sequence[Record]) -> dict[str, pa.Table]:
    games = _table(GAMES, [record.row for record in records])
    players = pa.schema([*PLAYERS, *((name, pa.int64()) for name in game.totals)])
    seats = [(*seat[:-1], *seat.totals) for record in records for seat in record.seats]
    commands = [(r.row.game_id, r.commands, r.logs and r.logs.drawings) for r in records]
    return {
        "games": games,
        "players": _table(players, seats),
        "timeline": _timeline(game, records, games["game_id"].combine_chunks()),
        "commands": _table(COMMANDS, commands),
        "logs": _logs(records),
    }


def with_coded(schema: pa.Schema, coded: Collection[str]) -> pa.Schema:
    """The same columns, with dictionaries for those in `coded` and plain text for the others."""
    plain = (pa.string() if kind == CODED else kind for kind in schema.types)
    columns = zip(schema.names, plain, strict=True)
    return pa.schema((name, CODED if name in coded else kind) for name, kind in columns)


def _table(schema: pa.Schema, rows: Sequence[Sequence[Any]]) -> pa.Table:
    return pa.table(list(zip(*rows, strict=True)), schema) if rows else schema.empty_table()


def _logs(records: Sequence[Record]) -> pa.Table:
    """Each column of text is made of numbers that refer to its distinct texts, as in Parquet."""
    logged = [(r.row.game_id, r.logs) for r in records if r.logs and r.logs.values]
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


def _timeline(game: Game, records: Sequence[Record], game_ids: pa.Array) -> pa.Table:
    names = ["slot", "tick", *game.metrics]
    samples = np.frombuffer(b"".join(record.timeline for record in records), np.int32)
    counts = [len(record.timeline) // (samples.itemsize * len(names)) for record in records]
    owners = np.repeat(np.arange(len(records), dtype=np.int32), counts)
    columns = np.ascontiguousarray(samples.reshape(-1, len(names)).T)
    return pa.table(
        [pa.DictionaryArray.from_arrays(owners, game_ids), *columns], ["game_id", *names]
    )

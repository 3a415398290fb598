"""What a worker hands to the store. Plain values, so that workers need no Arrow or pandas."""

from __future__ import annotations

import json
from array import array
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from core_ext.pen import DRAWING, MARK
from orchestrator.game import Outcome

MAX_TEXT = 8000  # characters of an error or a logged text
_DRAWN = frozenset((DRAWING, MARK))


class GameRow(NamedTuple):
    """A row of the games table."""

    game_id: str
    game: str
    map: str
    seed: int
    bot_a: str
    bot_b: str
    score_a: float
    outcome: Outcome
    ticks: int
    unit_ticks: int
    state_hash: str
    cpu_seconds: float
    fingerprint_a: str
    fingerprint_b: str
    repeatable: bool
    conditions: str
    rules_hash: str
    sim_version: int


class SeatRow(NamedTuple):
    """A row of the players table, whose `totals` become columns of their own."""

    game_id: str
    slot: int
    bot: str
    fingerprint: str
    think_seconds: float
    rejected_commands: int
    error: str | None
    totals: tuple[int, ...]


class Logs(NamedTuple):
    """One game's rows of the logs table, by column, since a bot may log 100,000 values."""

    slots: array[int]
    ticks: array[int]
    name_numbers: array[int]  # indices into `names`
    names: list[str]
    values: array[float]  # a number, or an index into `texts` where `is_text` is set
    is_text: bytes
    texts: list[str]
    drawings: str | None  # its shapes and marks, which go into the commands table instead

    @classmethod
    def of(cls, entries: Sequence[tuple[int, int, str, float | str]]) -> Logs:
        drawn = [(*entry[:3], storable(str(entry[3]))) for entry in entries if entry[2] in _DRAWN]
        logged = [entry for entry in entries if entry[2] not in _DRAWN] if drawn else entries
        slots, ticks, names, values = zip(*logged, strict=True) if logged else [()] * 4
        numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
        texts: dict[str, int] = {}
        is_text = bytes([isinstance(value, str) for value in values])
        coded = [texts.setdefault(v, len(texts)) if isinstance(v, str) else v for v in values]
        return cls(
            array("i", slots),
            array("i", ticks),
            array("i", map(numbers.__getitem__, names)),
            list(map(storable, numbers)),
            array("d", coded),
            is_text,
            list(map(storable, texts)),
            json.dumps(drawn, separators=(",", ":")) if drawn else None,
        )

    def entries(self) -> Iterator[tuple[int, int, str, float | str]]:
        for row, value in enumerate(self.values):
            name = self.names[self.name_numbers[row]]
            shown = self.texts[int(value)] if self.is_text[row] else value
            yield self.slots[row], self.ticks[row], name, shown
        yield from drawn_entries(self.drawings)


def drawn_entries(drawings: str | None) -> list[tuple[int, int, str, str]]:
    return [(slot, tick, name, text) for slot, tick, name, text in json.loads(drawings or "[]")]


class Record(NamedTuple):
    """Everything that is stored of one game. The last three fields hold (slot, value) pairs."""

    row: GameRow
    seats: list[SeatRow]
    timeline: bytes  # as `Played.timeline`
    commands: bytes
    logs: Logs | None
    fatal_slots: Sequence[int] = ()  # whose bot hung or died
    output: Sequence[tuple[int, str]] = ()  # what outside bots printed
    files: Sequence[tuple[int, Mapping[str, bytes]]] = ()  # that bots wrote, by name
    sought: Sequence[tuple[int, frozenset[str]]] = ()  # globs that bots looked for in their copies

    @property
    def size(self) -> int:
        """Roughly, in bytes."""
        size = len(self.timeline) + len(self.commands)
        if self.logs:
            size += 24 * len(self.logs.values) + sum(map(len, self.logs.texts))
            size += len(self.logs.drawings or "")
        for _, files in self.files:
            size += sum(map(len, files.values()))
        return size


class Records(NamedTuple):
    """A batch of games by column, so that the driver need not handle them one by one."""

    games: list[tuple[Any, ...]]  # a column for each field of `GameRow`
    players: list[tuple[Any, ...]]
    timelines: tuple[bytes, ...]
    commands: tuple[bytes, ...]
    logs: tuple[Logs | None, ...]
    # By their places in the batch, the games with a forfeit, or with more to tell than the tables.
    notable: dict[int, Record]
    size: int

    @classmethod
    def of(cls, records: Sequence[Record]) -> Records:
        """There must be at least one."""
        rows, seats, timelines, commands, logs, *_ = zip(*records, strict=True)
        players = ((*seat[:-1], *seat.totals) for game in seats for seat in game)
        notable = {
            place: r._replace(timeline=b"", commands=b"", logs=None)
            for place, r in enumerate(records)
            if r.row.outcome == "forfeit" or r.fatal_slots or r.output or r.files or r.sought
        }
        columns = [*zip(*rows, strict=True)], [*zip(*players, strict=True)]
        return cls(*columns, timelines, commands, logs, notable, sum(r.size for r in records))

    @property
    def game_ids(self) -> tuple[str, ...]:
        return self.games[0]

    def rows(self) -> list[GameRow]:
        return list(map(GameRow._make, zip(*self.games, strict=True)))


def storable(text: str) -> str:
    if len(text) > MAX_TEXT:
        text = f"{text[: MAX_TEXT // 2]} [...] {text[-MAX_TEXT // 2 :]}"
    return text.encode(errors="backslashreplace").decode()

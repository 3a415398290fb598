"""What a worker hands to the store. Plain values, so that workers need no Arrow or pandas."""

from collections.abc import Sequence
from typing import NamedTuple

from orchestrator.game import Outcome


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


LogRow = tuple[str, int, int, str, float | None, str | None]  # a row of the logs table


class Record(NamedTuple):
    """Everything that is stored of one game."""

    row: GameRow
    seats: list[SeatRow]
    timeline: bytes  # as `Played.timeline`
    commands: bytes
    logs: list[LogRow]
    output: Sequence[tuple[int, str]] = ()  # of outside bots, by slot
    fatal_slots: Sequence[int] = ()  # whose outside bot hung or died

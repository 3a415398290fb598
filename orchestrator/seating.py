"""Seating players and turning a refereed game into a result, for games with a compiled referee."""

import traceback
from collections.abc import Mapping, Sequence
from typing import Protocol

from core_ext.referee import BaseReferee
from orchestrator.bot import BaseBot, Remote
from orchestrator.game import WATCH_CALLS, WATCH_SLOT, Outcome, Played, Player, Seat


class Simulation(Protocol):
    """What the shared code needs of an engine."""

    @property
    def tick(self) -> int: ...
    @property
    def unit_ticks(self) -> int: ...
    @property
    def state_hash(self) -> str: ...
    @property
    def outcome(self) -> Outcome | None: ...
    @property
    def winner(self) -> int | None: ...
    def totals(self, slot: int) -> Mapping[str, int]: ...
    def advance(self, tick: int) -> object: ...


def seat_players(
    players: Sequence[Player | None], watch: memoryview
) -> tuple[list[BaseBot | None], dict[int, BaseException]]:
    """Create the bots. Returns them, and by slot any exception that creating one raised."""
    bots: list[BaseBot | None] = [None] * len(players)
    failures: dict[int, BaseException] = {}
    for slot, player in enumerate(players):
        watch[WATCH_SLOT] = slot
        watch[WATCH_CALLS] += 1
        try:
            bots[slot] = player() if player else None
        except (Exception, SystemExit) as failure:
            failures[slot] = failure
    watch[WATCH_SLOT] = -1
    return bots, failures


def show_life(watch: memoryview) -> None:
    """Show that the engine is not stuck while waiting for outside bots, which the game times."""
    watch[WATCH_CALLS] += 1


def hash_at(engine: Simulation, tick: int) -> str:
    engine.advance(tick)
    return engine.state_hash


def result(
    engine: Simulation,
    referee: BaseReferee,
    totals: Sequence[str],
    commands: bytes,
    bots: Sequence[object],
) -> Played:
    """A side with a failed bot loses, unless the game was won already."""
    losers = {slot % 2 for slot in referee.failures}
    if engine.winner is not None:
        losers = {1 - engine.winner}
    seats = [_seat(engine, referee, slot, totals) for slot in range(len(bots))]
    for seat, bot in zip(seats, bots, strict=True):
        if isinstance(bot, Remote):
            seat.rejected_commands += bot.refused
            seat.error, seat.fatal = bot.error or seat.error, bot.error is not None
            seat.output, seat.cpu_seconds = bot.output, bot.cpu_seconds
    return Played(
        score_a=float(losers.pop()) if len(losers) == 1 else 0.5,
        outcome=engine.outcome or "forfeit",
        ticks=engine.tick,
        unit_ticks=engine.unit_ticks,
        state_hash=engine.state_hash,
        seats=seats,
        timeline=referee.timeline,
        commands=commands,
        logs=[entry for view in referee.views for entry in view.logs],
    )


def _seat(engine: Simulation, referee: BaseReferee, slot: int, names: Sequence[str]) -> Seat:
    totals = engine.totals(slot)
    failure = referee.failures.get(slot)
    return Seat(
        totals=[totals[name] for name in names],
        think_seconds=referee.think_seconds(slot),
        rejected_commands=totals["rejected_commands"],
        error=None if failure is None else "".join(traceback.format_exception(failure)),
    )

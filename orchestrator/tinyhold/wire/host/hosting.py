"""Plays a game that has outside bots in it, or keeps the real clock."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.referee import Referee
from core_ext.websocket import BotFailure
from orchestrator.game import Setup
from orchestrator.seating import show_life
from orchestrator.tinyhold.wire import TICK_SECONDS, TURN_SECONDS
from orchestrator.tinyhold.wire.host.clocked import ClockedBot
from orchestrator.tinyhold.wire.host.seat import RemoteSeat

LISTEN_SECONDS = 0.004  # in real time, how long a message may wait for its answer


def host_game(
    setup: Setup, engine: Engine, referee: Referee, bots: Sequence[object], watch: memoryview
) -> None:
    on_wait = partial(show_life, watch)
    seats = {slot: bot for slot, bot in enumerate(bots) if isinstance(bot, RemoteSeat)}
    realtime = setup.conditions.realtime or any(seat.realtime for seat in seats.values())
    try:
        for seat in sorted(seats.values(), key=lambda seat: seat.link.program.entry.port or 0):
            if seat.link.lease:
                seat.link.lease.take(on_wait)
        for slot, seat in seats.items():
            seat.link.on_wait, seat.realtime = on_wait, realtime
            try:
                seat.join(engine, slot, setup.map.name)
            except BotFailure as failure:
                referee.failures[slot] = failure
        if realtime:
            clocked = [bot for bot in bots if isinstance(bot, ClockedBot)]
            _keep_clock(engine, referee, seats, clocked, on_wait)
        referee.run()
        forfeiters = {slot % 2 for slot in referee.failures}
        for slot, seat in seats.items():
            seat.leave(referee.failures.get(slot), forfeiters)
            referee.views[slot].logs.extend(seat.logs)
    except BaseException:
        for seat in seats.values():
            seat.link.close()
        raise


def _keep_clock(
    engine: Engine,
    referee: Referee,
    seats: Mapping[int, RemoteSeat],
    clocked: Sequence[ClockedBot],
    on_wait: Callable[[], None],
) -> None:
    """A tick every 33 ms; between two, the bots' messages are answered."""
    due = time.monotonic()
    while engine.outcome is None and not referee.failures:
        for bot in clocked:
            bot.deliver()
        referee.run(engine.tick + 1)
        # After a stall the clock slips, since catching up would cut the bots' thinking time.
        if seats:
            due = max(due, time.monotonic() - TURN_SECONDS)
        due += TICK_SECONDS
        while not referee.failures:
            on_wait()
            for slot, seat in seats.items():
                try:
                    seat.listen()
                except BotFailure as failure:
                    referee.failures[slot] = failure
            if (left := due - time.monotonic()) <= 0:
                break
            time.sleep(min(left, LISTEN_SECONDS))

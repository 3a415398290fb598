"""Finds out whether a bot plays the same at full speed as in real time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from core_ext.tinyhold import staging
from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.view import View
from core_ext.websocket import BotFailure
from orchestrator.errors import ArenaError
from orchestrator.game import Pace, Setup
from orchestrator.tinyhold.setups import engine_for
from orchestrator.tinyhold.wire import MESSAGES_PER_SECOND, TICKS_PER_TURN, TURN_SECONDS
from orchestrator.tinyhold.wire.host.link import Link, Restless
from orchestrator.tinyhold.wire.host.seat import RemoteSeat

TURNS = 36
TIMED_TURNS = 12
GOODS = 1000
BURST_SECONDS = 2.0
GO_FAST = (
    "To go fast, act when a `turn` arrives and count time in its `tick`; "
    "or send `turnDone` (see docs/protocol.md)."
)

Trace = list[bytes]  # the commands that were accepted in each turn


def find_pace(link: Link, setup: Setup) -> Pace:
    # A staged opening shows more of a bot. But its goods and pawns come from nowhere, so a bot that
    # checks its sums may fail in it, or stop playing. Such a bot is judged by a real opening.
    real: Trace = []
    with suppress(BotFailure):
        opening(link, setup, real, staged=False)
    link.close()
    with suppress(BotFailure):
        if pace := _judge(link, setup, staged=True, to_match=real):
            return pace
    link.close()
    try:
        pace = _judge(link, setup, staged=False, to_match=[])
    except BotFailure as failure:
        return Pace(False, False, "", link.explain(failure))
    return pace or Pace(False, False, "", "The bot timed out: it did not finish a turn.")


def _judge(link: Link, setup: Setup, staged: bool, to_match: Trace) -> Pace | None:
    """None if the bot does clearly less than in `to_match`, or hangs."""
    first: Trace = []
    try:
        opening(link, setup, first, staged)
    except Restless:
        link.close()
        if not any(opening(link, setup, [], staged, slowly=True, awaited=False)[len(first) + 1 :]):
            return None
        return Pace(True, False, f"never stops working, so its turns have no end. {GO_FAST}")
    if _is_busier(to_match, first):
        return None
    counts_ticks = link.session is not None and link.session.says_turn_done
    slow = first if counts_ticks else opening(link, setup, [], staged, slowly=True)
    fast = [
        first,
        *([opening(link, setup, [], staged)] if counts_ticks else _burst(link, setup, staged)),
    ]
    repeats = all(trace == first for trace in fast)
    if repeats and slow == first:
        return Pace(False, True, "")
    if not counts_ticks and (repeats or _is_busier(slow, min(fast, key=_busy_turns))):
        return Pace(True, False, f"plays differently when the game runs faster. {GO_FAST}")
    return Pace(False, False, "plays one opening in different ways. Seed it from `gameStarted`.")


def seconds_per_tick(link: Link, engine: Engine, map_id: str, realtime: bool) -> float:
    """Raises ArenaError if the bot cannot start."""
    seat = RemoteSeat(link, realtime, lambda link: None)
    try:
        seat.join(engine, 0, map_id)
    except BotFailure as failure:
        raise ArenaError(link.explain(failure)) from None
    if realtime:
        return TURN_SECONDS / TICKS_PER_TURN
    times = []
    with suppress(BotFailure):
        for _ in range(TIMED_TURNS):
            began = time.monotonic()
            seat.on_turn(None)
            engine.advance(engine.tick + TICKS_PER_TURN)
            times.append(time.monotonic() - began)
    return sum(times[2:]) / max(len(times) - 2, 1) / TICKS_PER_TURN


def _burst(link: Link, setup: Setup, staged: bool) -> list[Trace]:
    """Play openings at full speed, until a bot that limits its rate by the clock would throttle."""
    ends = time.monotonic() + BURST_SECONDS
    traces = [opening(link, setup, [], staged)]
    while 0 < sum(map(_busy_turns, traces)) <= MESSAGES_PER_SECOND and time.monotonic() < ends:
        traces.append(opening(link, setup, [], staged))
    return traces


def _is_busier(one: Trace, other: Trace) -> bool:
    """Whether the bot gave commands in more turns of `one`, by more than chance explains."""
    more, fewer = _busy_turns(one), _busy_turns(other)
    return more > (1.5 * fewer + 3 if fewer else 0)


def _busy_turns(trace: Trace) -> int:
    return sum(map(bool, trace))


@contextmanager
def _seated(link: Link, engine: Engine, map_id: str, realtime: bool) -> Iterator[RemoteSeat]:
    link.program.reset_files(link.close)
    seat = RemoteSeat(link, realtime, lambda link: None)
    seat.join(engine, 0, map_id)
    yield seat
    if link.session:
        link.session.end_game(set())


def opening(
    link: Link,
    setup: Setup,
    trace: Trace,
    staged: bool,
    slowly: bool = False,
    awaited: bool = True,
) -> Trace:
    """If `staged`, each turn adds gold, wood and an idle pawn, so that any bot has work to do."""
    ticks = (TURNS + 1) * TICKS_PER_TURN
    conditions = replace(setup.conditions, max_ticks=ticks, online=False)
    engine = engine_for(replace(setup, seed=1, conditions=conditions))
    tile = next((pawn.tile for pawn in View(engine, 0).own("pawn")), (0, 0))
    with _seated(link, engine, setup.map.name, realtime=not awaited) as seat:
        for _ in range(TURNS):
            ends, recorded = time.monotonic() + TURN_SECONDS, len(engine.record(0))
            seat.on_turn(None)
            while slowly and link.session and (left := ends - time.monotonic()) > 0:
                link.session.hear(left)
            trace.append(engine.record(0)[recorded:])
            engine.advance(engine.tick + TICKS_PER_TURN)
            if staged:
                staging.set_goods(engine, 0, GOODS, GOODS)
                with suppress(ValueError):  # the bot has built there
                    staging.place(engine, "pawn", 0, *tile, None)
    return trace

"""Where two games of one seed go different ways."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from orchestrator.game import Setup
from orchestrator.store.records import GameRow

if TYPE_CHECKING:
    from orchestrator.store.stored_run import StoredRun


@runtime_checkable
class HashesEveryTick(Protocol):
    """Optional for a `Game`. Without it, a search by halves may miss a difference that passes."""

    def replay_hashes(self, setup: Setup, commands: bytes, ticks: int) -> Iterator[str]:
        """What `replay_hash` gives for each tick from 0 to `ticks`."""


def end_alike(first: GameRow, second: GameRow) -> bool:
    """Whether two games ended in the same state, with the same result. Nothing is replayed."""
    return len({(row.state_hash, row.ticks, row.score_a) for row in (first, second)}) == 1


def parting_tick(run: StoredRun, first: GameRow, second: GameRow) -> int | None:
    """The first tick at which the games' states differ, or at which only one of them is over.

    It is None for games that are the same throughout.
    """
    game, ticks = run.game, min(first.ticks, second.ticks)
    records = [(run.setup_of(row), run.commands(row.game_id)) for row in (first, second)]

    def differ_at(tick: int) -> bool:
        return len({game.replay_hash(*record, tick) for record in records}) > 1

    if isinstance(game, HashesEveryTick):
        states = zip(*(game.replay_hashes(*record, ticks) for record in records), strict=True)
        tick = next((n for n, (one, other) in enumerate(states) if one != other), ticks + 1)
    else:
        tick = bisect_left(range(ticks + 1), True, key=differ_at)
    return None if tick > ticks and end_alike(first, second) else min(tick, ticks)

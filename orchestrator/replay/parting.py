"""Where two games of one seed go different ways."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from orchestrator.game import Setup
from orchestrator.store.records import GameRow

if TYPE_CHECKING:
    from orchestrator.store.stored_run import StoredRun


@runtime_checkable
class HashesEveryTick(Protocol):
    """Optional for a `Game`. Without it, a game is replayed from its start for each tick."""

    def replay_hashes(self, setup: Setup, commands: bytes, ticks: int) -> Iterator[str]:
        """What `replay_hash` gives for each tick from 0 to `ticks`."""


def end_alike(first: GameRow, second: GameRow) -> bool:
    """Whether two games ended in the same state, with the same result. Nothing is replayed."""
    return len({(row.state_hash, row.ticks, row.score_a) for row in (first, second)}) == 1


def parting_tick(run: StoredRun, first: GameRow, second: GameRow) -> int | None:
    """The first tick at which the games' states differ, or at which only one of them is over.

    It is None for games that are the same throughout.
    """
    ticks = min(first.ticks, second.ticks)
    states = zip(_hashes(run, first, ticks), _hashes(run, second, ticks), strict=True)
    partings = (tick for tick, (one, other) in enumerate(states) if one != other)
    return next(partings, None if end_alike(first, second) else ticks)


def _hashes(run: StoredRun, row: GameRow, ticks: int) -> Iterator[str]:
    game, setup, commands = run.game, run.setup_of(row), run.commands(row.game_id)
    if isinstance(game, HashesEveryTick):
        return game.replay_hashes(setup, commands, ticks)
    return (game.replay_hash(setup, commands, tick) for tick in range(ticks + 1))

"""What the arena needs of its workers, and the pool that is just this process."""

from collections.abc import Iterator, Mapping
from typing import Protocol

from orchestrator.game import Game
from orchestrator.tournament.bots.frozen import FrozenVersion
from orchestrator.tournament.bots.seats.host import generators_kept
from orchestrator.tournament.options import Limits
from orchestrator.tournament.workers.messages import Batch, Reply
from orchestrator.tournament.workers.runner import Runner


class Pool(Protocol):
    def under_way(self) -> int:
        """How many batches it holds."""

    def width(self) -> int:
        """How many batches should be under way now."""

    def submit(self, batch: Batch, versions: Mapping[str, FrozenVersion]) -> None: ...

    def collect(self) -> Iterator[tuple[Batch, Reply | str]]:
        """Waits briefly for finished batches, which it may have split.

        A text says why a batch of one game cannot be played.
        """

    def cancel(self) -> None:
        """Forget the batches that are under way."""

    def close(self) -> None: ...


class InProcess:
    """For debugging. No limit protects against a Python bot that hangs."""

    def __init__(self, game: Game, limits: Limits) -> None:
        self._runner = Runner(game, limits, is_interactive=True)
        self._waiting: list[Batch] = []

    def under_way(self) -> int:
        return len(self._waiting)

    def width(self) -> int:
        return 1

    def submit(self, batch: Batch, versions: Mapping[str, FrozenVersion]) -> None:
        self._runner.versions |= versions
        self._waiting.append(batch)

    def collect(self) -> Iterator[tuple[Batch, Reply | str]]:
        with generators_kept():
            reply = self._runner.play(batch := self._waiting.pop())
        yield batch, reply

    def cancel(self) -> None:
        self._waiting.clear()

    def close(self) -> None:
        self._runner.close()

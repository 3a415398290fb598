"""What the arena needs of its workers, and the pool that is just this process."""

from collections.abc import Iterator, Mapping
from typing import Protocol

from orchestrator.game import Game
from orchestrator.tournament.bots.frozen import FrozenVersion
from orchestrator.tournament.bots.seats.host import generators_kept
from orchestrator.tournament.options import Limits
from orchestrator.tournament.workers.messages import WATCH_BYTES, Reply, Task
from orchestrator.tournament.workers.runner import Runner

Batch = list[Task]


class Pool(Protocol):
    def width(self) -> int:
        """How many batches should be under way now."""

    def submit(self, batch: Batch, codes: Mapping[str, FrozenVersion]) -> None: ...

    def collect(self) -> Iterator[tuple[Batch, Reply | str]]:
        """Waits briefly for finished batches. A text says how a batch's worker was lost."""

    def cancel(self) -> None:
        """Forget the batches that are under way."""

    def close(self) -> None: ...


class InProcess:
    """For debugging. No limit protects against a Python bot that hangs."""

    def __init__(self, game: Game, limits: Limits) -> None:
        watch = memoryview(bytearray(WATCH_BYTES)).cast("q")
        self._runner = Runner(game, watch, limits, is_interactive=True)
        self._waiting: list[tuple[Batch, list[FrozenVersion]]] = []

    def width(self) -> int:
        return 1

    def submit(self, batch: Batch, codes: Mapping[str, FrozenVersion]) -> None:
        self._waiting.append((batch, list(codes.values())))

    def collect(self) -> Iterator[tuple[Batch, Reply | str]]:
        batch, codes = self._waiting.pop()
        with generators_kept():
            reply = self._runner.play(batch, codes, {})
        yield batch, reply

    def cancel(self) -> None:
        self._waiting.clear()

    def close(self) -> None:
        self._runner.close()

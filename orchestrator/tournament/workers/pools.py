"""What the arena needs of its workers, and the pool that is just this process."""

import random
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Protocol

from orchestrator.bot import Parameter
from orchestrator.game import Game
from orchestrator.tournament.bots.code import Code
from orchestrator.tournament.options import Limits
from orchestrator.tournament.workers.messages import WATCH_BYTES, Reply, Task
from orchestrator.tournament.workers.runner import Runner
from orchestrator.tournament.workers.supervisor import Supervisor

Batch = list[Task]


class Pool(Protocol):
    def width(self) -> int:
        """How many batches should be under way now."""

    def submit(self, batch: Batch, codes: Mapping[str, Code]) -> None: ...

    def collect(self) -> Iterator[tuple[Batch, Reply | str]]:
        """Waits briefly for finished batches. A text says how a batch's worker was lost."""

    def cancel(self) -> None:
        """Forget the batches that are under way."""

    def close(self) -> None: ...


class InProcess:
    """For debuggers and profilers. Nothing here protects against a bot that hangs or crashes."""

    def __init__(self, game: Game, limits: Limits) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="arena-bots-")
        watch = memoryview(bytearray(WATCH_BYTES)).cast("q")
        self.runner = Runner(game, Path(self._folder.name), watch, limits)
        self._waiting: list[tuple[Batch, list[Code]]] = []

    def width(self) -> int:
        return 1

    def submit(self, batch: Batch, codes: Mapping[str, Code]) -> None:
        self._waiting.append((batch, list(codes.values())))

    def collect(self) -> Iterator[tuple[Batch, Reply | str]]:
        batch, codes = self._waiting.pop()
        with _generators_kept():
            reply = self.runner.play(batch, codes, {})
        yield batch, reply

    def cancel(self) -> None:
        self._waiting.clear()

    def close(self) -> None:
        self.runner.close()
        self._folder.cleanup()


def inspect_bots(
    game: Game, bots: Sequence[tuple[str, Code]], limits: Limits, in_process: bool
) -> dict[str, dict[str, Parameter]]:
    """Load each bot once, and return its parameters by the digest of its code."""
    with (
        closing(InProcess(game, limits)) as here,
        closing(Supervisor(game.name, limits, str(Path.cwd()))) as apart,
    ):
        return {
            code.digest: (here.runner if in_process or _is_safe_here(code) else apart).inspect(
                name, code
            )
            for name, code in bots
        }


def _is_safe_here(code: Code) -> bool:
    return code.kind != "python" or bool(code.details.get("installed"))


@contextmanager
def _generators_kept() -> Iterator[None]:
    """Games seed the global generators, which here are also the caller's."""
    import numpy as np

    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)

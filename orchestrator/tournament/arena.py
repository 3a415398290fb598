"""An open run with its workers. Every game of a run is played and stored through it."""

from __future__ import annotations

import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from itertools import count
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from orchestrator.errors import ArenaError
from orchestrator.game import Game
from orchestrator.store.manifest import StudyRecord, Subset
from orchestrator.store.records import GameRow
from orchestrator.text import inert
from orchestrator.tournament.bots.entrant import Entrant
from orchestrator.tournament.bots.frozen import FrozenVersion
from orchestrator.tournament.bots.seats.built_in import installed_class
from orchestrator.tournament.bots.versions import stored
from orchestrator.tournament.bots.versions.first_game import Checker
from orchestrator.tournament.conduct import Conduct
from orchestrator.tournament.labels import Labeller
from orchestrator.tournament.options import MAX_WORKERS, RESULTS, Limits, check_range
from orchestrator.tournament.plan import GameSpec, Plan
from orchestrator.tournament.workers.messages import Batch, Reply, Task
from orchestrator.tournament.workers.pools import InProcess, Pool
from orchestrator.tournament.workers.ray_pool import RayPool

if TYPE_CHECKING:
    from orchestrator.store.stored_run import StoredRun

MIN_BATCH_SECONDS, MAX_BATCH_SECONDS = 0.2, 1.0
# A batch lasts this share of the time played so far. Long batches have less overhead, but leave
# cores idle at the end.
BATCH_SHARE = 0.04
# Batches grow with the cluster, so that they reach the driver at most about this often.
DRIVER_SECONDS = 0.004
MAX_BATCH = 500  # games


def _to_stderr(message: str) -> None:
    print(message, file=sys.stderr)


class Arena:
    """Use it in a `with` block; one `play` at a time.

    `out` is resumed if it exists. `workers` is None for every core and 0 for this process.
    `notify` is told of forfeits, withdrawals and refused nodes, in text that is safe to print.
    """

    def __init__(
        self,
        game: Game,
        out: str | PathLike[str] | None = None,
        workers: int | None = None,
        address: str | None = None,
        limits: Limits = Limits(),  # noqa: B008 (frozen)
        notify: Callable[[str], None] = _to_stderr,
    ) -> None:
        check_range("--workers", workers or 0, 0, MAX_WORKERS)
        if workers == 0 and address:
            raise ArenaError("--workers 0 plays in this process, so it cannot go with --address.")
        self.game, self.notify = game, notify
        self.unplayed = 0  # games that `play` had to pass over
        self._limits, self._in_process = limits, workers == 0
        self._seconds_per_game: float | None = None
        self._run: StoredRun | None = None
        with ExitStack() as exits:
            self._pool: Pool = (
                InProcess(game, limits)
                if workers == 0
                else RayPool(game, limits, workers, address, self._tell)
            )
            exits.callback(self._pool.close)
            # Imported while Ray starts.
            from orchestrator.store.writer import Writer

            self.path = _new_folder() if out is None else Path(out).expanduser()
            self._writer = Writer(self.path, game)
            exits.callback(self._writer.close)
            self.roster, self.manifest = self._writer.roster, self._writer.manifest
            self._labeller = Labeller(game, self.roster, self._resume)
            self._conduct = Conduct(self.path, self._labeller.versions, self._tell)
            self.withdrawn = self._conduct.withdrawn
            self.never_withdrawn = self._conduct.never_withdrawn
            self._exits = exits.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        self._exits.__exit__(*failure)

    def __len__(self) -> int:
        """How many games the run holds."""
        return len(self._writer)

    def __contains__(self, spec: GameSpec) -> bool:
        return self._labeller.task(spec).game_id in self._writer

    def label(self, entrant: Entrant) -> str:
        """What the tables call this bot."""
        return self._labeller.label(entrant)

    def enter(self, label: str, entrant: Entrant) -> None:
        """Let a bot that the caller has checked play under a label that any process has stored."""
        self._labeller.enter(label, entrant)

    def note_plan(self, plan: dict[str, Any]) -> None:
        """Keep what was asked for as the last of the manifest's plans."""
        self.manifest.plans = [*(other for other in self.manifest.plans if other != plan), plan]
        self.roster.save_manifest()

    def note_study(self, study: StudyRecord) -> None:
        self.manifest.study = study
        self.roster.save_manifest()

    def subset(self, plan: Plan) -> Subset:
        """The filter that selects a plan's games from the tables."""
        tasks = [self._labeller.task(spec) for spec in replace(plan, seeds=plan.seeds[:1])]
        bots = dict.fromkeys(side.label for task in tasks for side in task.sides)
        maps = dict.fromkeys(task.map_label for task in tasks)
        conditions = tasks[0].conditions_hash
        return Subset(conditions, [*bots], [*maps], plan.seeds.start, len(plan.seeds))

    def run(self) -> StoredRun:
        """The games so far."""
        from orchestrator.store.stored_run import StoredRun

        self._writer.flush()
        self._run = self._run.refreshed() if self._run else StoredRun(self.path)
        return self._run

    def play(self, specs: Iterable[GameSpec]) -> Generator[tuple[GameSpec, GameRow], None, None]:
        """Yield each game as it ends, in no fixed order; stored games are not played again.

        `specs` is read only as far as it takes to keep the workers busy, so it may be endless and
        may bring new bots. Stop at any time. Games of withdrawn bots are passed over.
        """
        source = iter(specs)
        # By game id, the specs that asked for each game that is queued or under way.
        askers: dict[str, list[GameSpec]] = {}
        queue: deque[Task] = deque()
        pool, started = self._pool, time.monotonic()
        try:
            while True:
                while not pool.under_way() or pool.under_way() < pool.width():
                    size = self._batch_size(pool.under_way(), time.monotonic() - started)
                    yield from self._fill(queue, size, source, askers)
                    if not queue:
                        break
                    if batch := self._take(queue, size, askers):
                        pool.submit(batch, self._labeller.versions)
                if not pool.under_way():
                    return
                for batch, reply in pool.collect():
                    if isinstance(reply, str):
                        self._conduct.note_failure(batch[0], reply)
                        del askers[batch[0].game_id]
                        self.unplayed += 1
                        continue
                    rows = self._accept(batch, reply)
                    queue.extendleft(reversed(batch[len(rows) :]))
                    yield from [(spec, row) for row in rows for spec in askers.pop(row.game_id)]
        finally:
            self._pool.cancel()

    def _fill(
        self,
        queue: deque[Task],
        size: int,
        source: Iterator[GameSpec],
        askers: dict[str, list[GameSpec]],
    ) -> Iterator[tuple[GameSpec, GameRow]]:
        while len(queue) < size and (spec := next(source, None)):
            task = self._labeller.task(spec)
            if task.game_id in askers:
                askers[task.game_id].append(spec)
            elif row := self._writer.find(task.game_id):
                yield spec, row
            else:
                askers[task.game_id] = [spec]
                queue.append(task)

    def _take(self, queue: deque[Task], size: int, askers: dict[str, list[GameSpec]]) -> Batch:
        batch = []
        for _ in range(min(size, len(queue))):
            if self._conduct.is_withdrawn(task := queue.popleft()):
                del askers[task.game_id]
                self.unplayed += 1
            else:
                batch.append(task)
        return batch

    def _batch_size(self, under_way: int, elapsed: float) -> int:
        if self._seconds_per_game is None:
            return 1
        wanted = max(MIN_BATCH_SECONDS, DRIVER_SECONDS * under_way, BATCH_SHARE * elapsed)
        seconds = min(wanted, MAX_BATCH_SECONDS)
        return max(1, min(int(seconds / self._seconds_per_game), MAX_BATCH))

    def _accept(self, batch: Batch, reply: Reply) -> list[GameRow]:
        """Store a reply's games, unless one of their bots has been withdrawn meanwhile."""
        if self.withdrawn and any(map(self._conduct.is_withdrawn, batch)):
            return []
        self._conduct.note_games(batch, reply.records)
        self._writer.add(reply.records)
        rows = reply.records.rows()
        latest = max(reply.seconds / len(rows), 1e-6)
        self._seconds_per_game = 0.7 * (self._seconds_per_game or latest) + 0.3 * latest
        return rows

    def _resume(self, bot: Entrant) -> FrozenVersion:
        if installed_class(bot.frozen):
            return bot.frozen
        with closing(Checker(self.game, self._limits, self._in_process, self._tell)) as checker:
            return stored.resumed(bot.base, bot.frozen, self.run(), checker)

    def _tell(self, message: str) -> None:
        self.notify(inert(message))


def _new_folder() -> Path:
    stamp = time.strftime("%Y%m%d-%H%M%S")
    for number in count(1):
        path = RESULTS / (stamp if number == 1 else f"{stamp}-{number}")
        try:
            with suppress(FileExistsError):
                RESULTS.mkdir()
            path.mkdir()
            break
        except FileExistsError:
            continue
        except OSError as error:
            raise ArenaError(f"Cannot create {path}: {error.strerror}.") from None
    return path

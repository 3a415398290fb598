"""The `Pool` that plays batches as Ray tasks, and plays again what a lost worker held."""

import math
import os
import pickle
import uuid
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from orchestrator.errors import ArenaError
from orchestrator.game import Game, Setup
from orchestrator.installed import arena_version
from orchestrator.system.processes import usable_cores
from orchestrator.tournament.bots.frozen import FrozenVersion
from orchestrator.tournament.bots.seats.built_in import installed_class
from orchestrator.tournament.options import REALTIME_GAMES_PER_CORE, Limits
from orchestrator.tournament.workers.messages import Batch, Job, Refusal, Reply, Side
from orchestrator.tournament.workers.node_check import standard_of
from orchestrator.tournament.workers.nodes import RECOUNT_SECONDS, Nodes
from orchestrator.tournament.workers.ray_link import LINK, PRIVATE, default_address

HANG_SECONDS = 60.0  # beyond the time that a bot may take to load
MAX_LOSSES = 3  # of a game's worker, after which the game has failed; a lost node does not count


class RayPool:
    def __init__(
        self,
        game: Game,
        limits: Limits,
        workers: int | None,
        address: str | None,
        notify: Callable[[str], None],
    ) -> None:
        self._game, self._workers, self._notify = game, workers, notify
        self._address = address or default_address()
        self._is_private, self._cores = self._address == PRIVATE, workers or usable_cores()
        self._host = LINK.host(self._address, self._cores)
        hang_seconds = HANG_SECONDS + limits.import_timeout
        # A private Ray has a home folder of its own, and may have been started by an earlier run.
        environment = dict(os.environ) if self._is_private else None
        place = str(Path.cwd()), environment
        self._job = Job(uuid.uuid4().hex, game.name, limits, hang_seconds, *place)
        self._nodes = Nodes(lambda: self._host.ask("cpus"), notify)
        self._versions: Mapping[str, FrozenVersion] = {}
        self._waiting: deque[Batch] = deque()
        self._sent: dict[int, Batch] = {}  # by ticket
        self._realtime: set[int] = set()  # those of them that keep the real clock
        self._shipped: dict[str, int] = {}  # the ticket of each version in Ray's object store
        self._losses: Counter[str] = Counter()  # by game id

    def under_way(self) -> int:
        return len(self._waiting) + len(self._sent)

    def width(self) -> int:
        idle = math.ceil(len(self._realtime) * (1 - 1 / REALTIME_GAMES_PER_CORE))
        if not self._is_private:  # a cluster would grow for any batch that waits in Ray
            return (self._workers or max(int(sum(self._nodes.cpus().values())), 1)) + idle
        # A second batch for each core waits in Ray, so that none idles while the driver works.
        return self._cores * (2 if self._cores == self._host.cpus else 1) + idle

    def submit(self, batch: Batch, versions: Mapping[str, FrozenVersion]) -> None:
        if self._host.is_closed and not self._sent:
            self._host, self._shipped = LINK.host(self._address, self._cores), {}
        self._versions = versions
        self._waiting.append(batch)
        self._send_waiting()

    def collect(self) -> Iterator[tuple[Batch, Reply | str]]:
        self._send_waiting()
        if not (ended := self._host.ask("collect", [*self._sent], RECOUNT_SECONDS)):
            self._nodes.cpus()  # which says so if there are none
            for batch in self._sent.values():
                self._nodes.check_any_is_left(batch[0])
        for ticket, ending in ended.items():
            batch = self._sent.pop(ticket)
            self._realtime.discard(ticket)
            if isinstance(ending, str):
                yield from self._after_loss(batch, ending)
            elif ending and (reply := self._read(batch, *ending)):
                yield batch, reply
            else:
                self._waiting.append(batch)

    def cancel(self) -> None:
        # ray.cancel can abort its caller if the task ends just then. A batch takes about a second
        # and is simply abandoned. A real-time batch lasts much longer, so it is ended by
        # disconnecting.
        if self._realtime:
            self._host.close()
        self._drop([*self._sent])
        self._waiting, self._sent, self._realtime = deque(), {}, set()

    def close(self) -> None:
        self.cancel()
        self._drop([*self._shipped.values()])

    def _drop(self, tickets: list[int]) -> None:
        if tickets and not self._host.is_closed:
            self._host.tell("drop", tickets)

    def _send_waiting(self) -> None:
        nodes = self._nodes
        while self._waiting and len(self._sent) < self.width():
            nodes.check_any_is_left((batch := self._waiting.popleft())[0])
            barred = nodes.barred(batch[0])
            if nodes.refused and (rest := [t for t in batch if nodes.barred(t) != barred]):
                self._waiting.append(rest)
                batch = [task for task in batch if nodes.barred(task) == barred]
            self._send(batch, barred)

    def _send(self, batch: Batch, barred: frozenset[str]) -> None:
        sides, setup = {side.code: side for task in batch for side in task.sides}, batch[0].setup
        shipped = {key: self._ship(side, setup) for key, side in sides.items()}
        passed = {key: self._nodes.passed[key] for key in sides}
        request = pickle.dumps((self._job, [*zip(*batch, strict=True)], passed))
        arguments = self._game.name, arena_version(self._game.name), request
        realtime = setup.conditions.realtime or any(self._versions[key].realtime for key in sides)
        cpus = 1 / REALTIME_GAMES_PER_CORE if realtime else 1
        ticket = next(self._host.tickets)
        self._host.tell("submit", ticket, cpus, barred, arguments, shipped)
        self._sent[ticket] = batch
        if realtime:
            self._realtime.add(ticket)

    def _ship(self, side: Side, setup: Setup) -> int:
        if side.code not in self._shipped:
            frozen, standard = self._versions[side.code], None
            if not (self._is_private or installed_class(frozen)):
                standard = standard_of(side.label, frozen, self._game, self._job.limits, setup)
            ticket = self._shipped[side.code] = next(self._host.tickets)
            self._host.tell("put", ticket, pickle.dumps((frozen, standard)))
        return self._shipped[side.code]

    def _read(self, batch: Batch, node: str, name: str, answer: bytes | str) -> Reply | None:
        reply: Reply | Refusal | ArenaError = (
            Refusal(None, answer) if isinstance(answer, str) else pickle.loads(answer)
        )
        if isinstance(reply, ArenaError):
            reply.args = (f"On {name}: {reply}",)
            raise reply
        if isinstance(reply, Refusal):
            self._nodes.refuse(node, name, reply)
            return None
        for key in {side.code for task in batch for side in task.sides}:
            self._nodes.passed[key].add(node)
        return reply

    def _after_loss(self, batch: Batch, cause: str) -> Iterator[tuple[Batch, str]]:
        """Its games go out again one by one, so that a game that ends its worker is found."""
        self._losses.update(task.game_id for task in batch)
        for task in batch:
            if (losses := self._losses[task.game_id]) >= MAX_LOSSES:
                yield [task], f"The engine crashed or hung; --workers 0 shows where. {cause}"
                continue
            if losses > 1:
                self._notify(f"Two workers were lost in {task}. It is played once more.")
            self._waiting.append([task])

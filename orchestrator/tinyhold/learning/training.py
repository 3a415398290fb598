"""Trains a bot against a pool, and saves it after every round."""

import io
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from filelock import FileLock, Timeout

from orchestrator.errors import ArenaError
from orchestrator.game import check_seed
from orchestrator.installed import load_game
from orchestrator.system.processes import usable_cores
from orchestrator.text import say
from orchestrator.tinyhold.env import Pool
from orchestrator.tinyhold.learning.failures import running_bots
from orchestrator.tinyhold.learning.files import Checkpoint, Files, packed, unpacked
from orchestrator.tinyhold.learning.history import LEVELS, SELF, TOP_LEVEL, History, Round, at_level
from orchestrator.tinyhold.learning.shards import Shards
from orchestrator.tournament.bots.naming import split_names
from orchestrator.tournament.options import FIRST_SEED, MAX_WORKERS, check_range

if TYPE_CHECKING:
    from orchestrator.tinyhold.learning.ppo import Learner

OPPONENTS = f"expert,{LEVELS}"
MINUTES = 5.0
GAMES = 64  # played at once
MOST_PROCESSES = 16
SELVES = 6  # the latest are kept
ROUNDS_PER_SELF = 20
MOST_FAILURES = 10  # of an opponent that fails in more than half of its games


@dataclass
class Training:
    """The options of `orchestrate train`, by the same names."""

    name: str
    against: str | Sequence[str] = OPPONENTS
    minutes: float | None = None
    steps: int | None = None
    seed: int | None = None
    workers: int | None = None
    maps: str | None = None
    rules: str | None = None
    online: bool = False

    def __post_init__(self) -> None:
        if self.steps is None:
            self.minutes = MINUTES if self.minutes is None else self.minutes
            check_range("--minutes", self.minutes, 0.0, 100_000)
        elif self.minutes is None:
            check_range("--steps", self.steps, 0, 10**12)
        else:
            raise ArenaError("Give either --minutes or --steps.")
        check_range("--workers", self.workers or 0, 0, MAX_WORKERS)
        check_seed(self.seed or 0)
        self._named = list(dict.fromkeys(split_names(self.against)))
        if not self._named:
            raise ArenaError("Name at least one opponent with --against.")
        self.files = Files(load_game("tinyhold"), self.name)
        self.history = History(FIRST_SEED if self.seed is None else self.seed)
        self._selves: list[bytes] = []
        self._games: Counter[str] = Counter()  # by opponent, since it was started or resumed
        self._failures: Counter[str] = Counter()

    def opponents(self, levels: Iterable[int] | None = None) -> list[str]:
        """With those levels in place of `levels`; by default, all that it has reached."""
        ladder = list(map(at_level, levels or range(1, self.history.level + 1)))
        names = (each for name in self._named for each in (ladder if name == LEVELS else [name]))
        return list(dict.fromkeys(names))

    @property
    def share_done(self) -> float:
        """The length that was asked for counts what was trained before a resumption too."""
        if self.minutes:
            return self.history.seconds / (60 * self.minutes)
        return self.history.steps / self.steps if self.steps else 1.0

    def rounds(self) -> Iterator[Round]:
        """Consuming them is what trains the bot. It may be stopped at any moment."""
        with ExitStack() as exits:
            shards = exits.enter_context(closing(self._shards()))
            self.files.folder.mkdir(parents=True, exist_ok=True)
            try:
                exits.enter_context(FileLock(self.files.folder / ".lock", blocking=False))
            except Timeout:
                raise ArenaError(f"{self.name} is being trained by another process.") from None
            learner = self._learner(shards)
            self._save(learner)
            while self.share_done < 1:
                began = time.monotonic() - self.history.seconds
                self._update_pool(shards, learner)
                results = learner.play_round(self.share_done)
                games = Counter(_opponent_of(name) for name, _ in results)
                wins = Counter(_opponent_of(name) for name, won in results if won)
                steps = self.history.steps + learner.steps_per_round
                tally = {name: (wins[name], games[name]) for name in games}
                self._check_failures(shards, games)
                self.history.rounds.append(Round(steps, time.monotonic() - began, tally))
                self.history.climb()
                self._save(learner)
                yield self.history.rounds[-1]

    def _shards(self) -> Shards:
        with running_bots():
            everybody = self.opponents(range(1, TOP_LEVEL + 1))
            pool = Pool([name for name in everybody if name != SELF], forfeits=True)
        if not find_spec("sb3_contrib"):
            raise ArenaError(
                'Training needs the extra `learn`. In the arena\'s folder: pip install ".[learn]"'
            )
        options = {"opponent": pool, "map": self.maps, "rules": self.rules, "online": self.online}
        processes = usable_cores() if self.workers is None else max(self.workers, 1)
        return Shards(self.files.bot_class(), GAMES, min(processes, MOST_PROCESSES), options)

    def _learner(self, shards: Shards) -> "Learner":
        from orchestrator.tinyhold.learning.ppo import Learner  # only now, since it is slow

        if stored := self.files.read():
            if self.seed not in (None, stored.history.seed):
                raise ArenaError(
                    f"{self.name} was begun with --seed {stored.history.seed}. "
                    "Leave the option out to resume it, or choose another name."
                )
            self.history, self._selves = stored.history, stored.selves
        # A resumed training must not play the same games again.
        entropy = self.history.seed, self.history.steps
        learner = Learner(shards, int(np.random.SeedSequence(entropy).generate_state(1)[0]))
        if stored:
            network = unpacked(stored.network)
            if network.shape != learner.network().shape or not network.suits(shards.local.bot):
                raise ArenaError(
                    f"{self.name} has other features or choices than it was trained with. To train "
                    f"it anew, remove {self.files.weights} and {self.files.folder}."
                )
            learner.load(io.BytesIO(stored.learner))
            self._seat_selves(shards)
        return learner

    def _update_pool(self, shards: Shards, learner: "Learner") -> None:
        is_due = len(self.history.rounds) % ROUNDS_PER_SELF == 0 or not self._selves
        if SELF in self._named and is_due:
            self._selves = [packed(learner.network()), *self._selves][:SELVES]
            self._seat_selves(shards)
        weights = self.history.weights(self.opponents())
        if together := weights.pop(SELF, 0):
            weights |= dict.fromkeys(_SELF_NAMES[: len(self._selves)], together / len(self._selves))
        shards.call("set_weights", weights)

    def _check_failures(self, shards: Shards, games: Counter[str]) -> None:
        """An opponent that raises forfeits its game. One that mostly does so teaches nothing."""
        self._games += games
        for failed, error in chain(*shards.call("take_failures")):
            self._failures[name := _opponent_of(failed)] += 1
            if self._failures[name] > max(MOST_FAILURES, self._games[name] / 2):
                raise ArenaError(f"The opponent {name} fails in most of its games.\n{error}")
            if self._failures[name] == 1:
                say(f"The opponent {name} has failed. It forfeits each such game.\n{error}")

    def _seat_selves(self, shards: Shards) -> None:
        for name, network in zip(_SELF_NAMES, self._selves, strict=False):
            shards.call("add_opponent", name, unpacked(network))

    def _save(self, learner: "Learner") -> None:
        network = learner.network()
        if not all(np.isfinite(array).all() for array in network.arrays):
            raise ArenaError(
                "The network's weights have overflowed, so the last good ones are kept. "
                "Scale `reward` and `features` to about the size of 1."
            )
        learner.save(file := io.BytesIO())
        self.files.write(Checkpoint(self.history, file.getvalue(), packed(network), self._selves))


_SELF_NAMES = [f"{SELF}@{number}" for number in range(SELVES)]


def _opponent_of(name: str) -> str:
    return SELF if name in _SELF_NAMES else name

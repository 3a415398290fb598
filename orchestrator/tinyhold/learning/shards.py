"""The games of a training, shared out between this process and others."""

import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from multiprocessing.connection import Connection, Pipe
from typing import Any, NamedTuple

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from orchestrator.errors import ArenaError
from orchestrator.tinyhold.env import MacroVectorEnv
from orchestrator.tinyhold.learning.failures import running_bots
from orchestrator.tournament.bots.in_process import files_of
from tinyhold_bots.macro.learned import Learned, Network

DRAW_REWARD = -1.0  # or else it learns to sit out the games that it might lose


class Step(NamedTuple):
    observations: NDArray[np.float32]
    masks: NDArray[np.bool_]
    rewards: NDArray[np.float64]
    dones: NDArray[np.bool_]
    results: NDArray[np.object_]  # for each game that has ended: the opponent, and whether it won


class Shard:
    def __init__(self, bot: type[Learned], games: range, options: Mapping[str, Any]) -> None:
        self.bot, self.games = bot, games
        self.env = MacroVectorEnv(
            len(games), bot, autoreset_mode=AutoresetMode.SAME_STEP, **options
        )

    def reset(self, seed: int) -> Step:
        observations, _ = self.env.reset(seed=seed + self.games.start)
        rewards, results = np.zeros(len(self.games)), np.empty((0, 2), object)
        return Step(observations, self.env.action_masks(), rewards, rewards > 0, results)

    def step(self, actions: NDArray[np.int64]) -> Step:
        observations, rewards, terminated, truncated, infos = self.env.step(actions[self.games])
        dones, results = terminated | truncated, np.empty((0, 2), object)
        if final := infos.get("final_info"):
            names = np.array(self.env.pool.names, object)
            results = np.column_stack([names[final["opponent"][dones]], final["won"][dones]])
        rewards += DRAW_REWARD * truncated
        return Step(observations, self.env.action_masks(), rewards, dones, results)

    def add_opponent(self, name: str, network: Network) -> None:
        self.env.pool.add(type(name, (self.bot,), {"network": network}), 0, name)

    def take_failures(self) -> list[tuple[str, str]]:
        failures = self.env.pool.failures.copy()
        self.env.pool.failures.clear()
        return failures

    def set_weights(self, weights: dict[str, float]) -> None:
        self.env.pool.weights = weights


class Shards:
    """Each game has its own seed, so the number of processes does not change what is learned."""

    def __init__(
        self, bot: type[Learned], games: int, processes: int, options: Mapping[str, Any]
    ) -> None:
        bounds = [games * number // processes for number in range(processes + 1)]
        shares = [range(*ends) for ends in pairwise(bounds)]
        with running_bots():
            self.games, self.local = games, Shard(bot, shares[0], options)
            files = files_of([bot()])  # unpickling these imports the bot's class
        self._pipes: list[Connection] = []
        self._children = []
        for share in shares[1:]:
            ours, theirs = Pipe()
            # Not a fork, in which a library whose threads are running, such as JAX, would hang.
            program = f"from {__name__} import serve; serve({theirs.fileno()})"
            command = [sys.executable, "-P", "-c", program]
            self._children.append(
                subprocess.Popen(command, pass_fds=[theirs.fileno()], start_new_session=True)
            )
            theirs.close()
            ours.send((files, bot, share, options))
            self._pipes.append(ours)

    def call(self, method: str, *arguments: Any) -> list[Any]:
        """Call that method of every `Shard`."""
        try:
            for pipe in self._pipes:
                pipe.send((method, arguments))
            answers = [_answer(self.local, method, arguments), *(p.recv() for p in self._pipes)]
        except (EOFError, ConnectionError):
            raise ArenaError("A process that was playing games has died.") from None
        for answer in answers:
            if isinstance(answer, ArenaError):
                raise answer
        return answers

    def play(self, method: str, argument: Any) -> Step:
        """`reset` or `step`, for all the games."""
        return Step(*map(np.concatenate, zip(*self.call(method, argument), strict=True)))

    def close(self) -> None:
        for child in self._children:
            child.kill()
            child.wait()
        for pipe in self._pipes:
            pipe.close()


def _answer(shard: Shard, method: str, arguments: Sequence[Any]) -> Any:
    try:
        with running_bots():
            return getattr(shard, method)(*arguments)
    except ArenaError as error:
        return error


def serve(descriptor: int) -> None:
    """The program of each other process. It ends when the parent does."""
    pipe = Connection(descriptor)
    with suppress(EOFError, ConnectionError):
        shard = Shard(*pipe.recv()[1:])
        while True:
            pipe.send(_answer(shard, *pipe.recv()))

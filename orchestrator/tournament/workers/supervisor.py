"""Turns the death of a game's process into a forfeit of the built-in bot that caused it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from orchestrator.tournament.bots.frozen import FrozenVersion
from orchestrator.tournament.options import Limits
from orchestrator.tournament.workers.messages import Reply, Task
from orchestrator.tournament.workers.process import Death, GameProcess


class Supervisor:
    def __init__(self, game: str, limits: Limits, cwd: str, environment: Mapping[str, str]) -> None:
        self._arguments = game, limits, cwd, environment
        self._process: GameProcess | None = None

    def play(self, tasks: Sequence[Task], fetch: Callable[[str], FrozenVersion]) -> Reply:
        """If the process dies, replay the batch up to that game, with a forfeit for the culprit."""
        faults: dict[int, dict[int, str]] = {}
        doubted = False
        while True:
            process = self._started()
            needed = {side.code for task in tasks for side in task.sides} - process.known_codes
            process.known_codes |= needed
            try:
                reply: Reply = process.call("play", tasks, list(map(fetch, needed)), faults)
            except Death as death:
                self.kill()
                tasks = tasks[: death.game + 1]
                if (death.maybe_external or death.slot < 0) and not doubted:
                    doubted = True
                elif death.slot >= 0 and death.slot not in faults.setdefault(death.game, {}):
                    faults[death.game][death.slot] = f"The bot {death.cause}"
                elif death.game > 0:
                    tasks = tasks[:-1]
                else:
                    return Reply([f"The game {death.cause}"], 0.0, {})
                continue
            except BaseException:
                self.kill()
                raise
            return reply

    def close(self) -> None:
        if self._process:
            with suppress(Death):
                self._process.call("close")
        self.kill()

    def kill(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()

    def _started(self) -> GameProcess:
        self._process = self._process or GameProcess(*self._arguments)
        return self._process

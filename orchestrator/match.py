"""What the `Match` of every game with a compiled referee shares."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, Protocol, Self, TypeVar

from orchestrator.errors import ArenaError
from orchestrator.game import Outcome
from orchestrator.seating import Simulation

EngineT = TypeVar("EngineT", bound=Simulation)
TO_THE_END = 2**31  # ticks


class _Referee(Protocol):
    @property
    def failures(self) -> Mapping[int, BaseException]: ...
    def run(self, until: int) -> None: ...


def made_bots(game_name: str, bots: Sequence[Any], seed: int) -> list[Any]:
    """For each slot, the bot that an instance, a class, a name or None stands for."""
    made = list(bots)
    for slot, bot in enumerate(bots):
        if isinstance(bot, type | str | Path):
            # Imported here, since every bot imports this module, and this is slow.
            from orchestrator.tournament.players import maker_of

            made[slot] = maker_of(game_name, bot)(seed, slot)
        elif bot is not None and not hasattr(bot, "on_turn"):
            raise ArenaError(f"{bot!r} is not a bot, its class, its name or None.")
    return made


class BaseMatch(Generic[EngineT]):
    __slots__ = ("engine",)
    engine: EngineT

    def _seated(self) -> _Referee:
        raise NotImplementedError

    def view(self, slot: int) -> Any:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<Match at tick {self.tick}, {self.outcome or 'running'}>"

    @property
    def tick(self) -> int:
        return self.engine.tick

    @property
    def outcome(self) -> Outcome | None:
        """None while the game runs; then "decided", "draw" or "tick-limit"."""
        return self.engine.outcome

    @property
    def winner(self) -> int | None:
        """The side that won: 0 has the even slots, and 1 the odd ones."""
        return self.engine.winner

    @property
    def state_hash(self) -> str:
        return self.engine.state_hash

    def step(self, ticks: int = 1) -> Self:
        """Simulate, giving the bots their turns. What a bot raises is raised here."""
        referee = self._seated()
        referee.run(self.tick + ticks)
        for failure in referee.failures.values():
            raise failure
        return self

    def play(self) -> Self:
        """Simulate to the end of the game."""
        return self.step(TO_THE_END)

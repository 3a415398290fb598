"""The class that TinyHold drills derive from."""

from random import Random
from typing import Self

from core_ext.tinyhold.replay_clone import clone_without_future_commands
from orchestrator.drill import BaseDrill
from orchestrator.tinyhold.match import Match, StoredMatch
from orchestrator.tinyhold.position import moment_of


class Drill(BaseDrill):
    """A short staged game with a score. A new instance stages and scores each game."""

    def stage(self, match: Match, random: Random) -> None:
        """Change the starting position, and give any first orders. `random` follows the seed."""

    def is_over(self, match: Match) -> bool:
        """Whether to end before `ticks` have passed. It is asked about once a second."""
        return False

    def score(self, match: Match) -> float:
        """From 0 to 1, for `side`. By default, its share of what both sides are worth."""
        if match.winner is not None:
            return match.winner == self.side
        own, enemy = match.worth(self.side), match.worth(1 - self.side)
        return own / (own + enemy) if own + enemy else 0.5

    @classmethod
    def from_match(
        cls, match: Match, side: int = 0, opponent: str | None = None, ticks: int | None = None
    ) -> type[Self]:
        """This drill, starting from the position that the match is in now."""
        engine = match.engine
        if isinstance(match, StoredMatch):
            engine = clone_without_future_commands(engine)
        fields = {"start": moment_of(engine, "position"), "side": side, "opponent": opponent}
        name = "moment" if cls is Drill else cls.__name__
        return type(name, (cls,), fields if ticks is None else fields | {"ticks": ticks})

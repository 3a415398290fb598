from random import Random

from orchestrator.tinyhold import Drill, Match, param


class Opening(Drill):
    """The first two minutes, undisturbed. What a bot has trained and built by then is its score."""

    opponent = "idle"
    ticks = param(3600, 1, 36_000, "how long the opening lasts")
    target = param(5000, 100, 100_000, "the worth, in gold plus wood, that gets the full score")

    def stage(self, match: Match, random: Random) -> None:
        self.given = match.worth(0)

    def score(self, match: Match) -> float:
        return min(max(match.worth(0) - self.given, 0) / self.target, 1)

"""How a training has gone, and whom it should play next."""

from collections.abc import Sequence

import msgspec

SELF = "self"  # among the opponents, the bot's earlier selves
LEVELS = "levels"  # among the opponents, `master` at each level that the bot has reached
TOP_LEVEL = 10
PASS_MARK = 0.55  # the share of wins against a level that opens the next
RECENT_GAMES = 100  # against an opponent, from which its share of wins is taken
LEAST_WEIGHT = 0.01  # so that it does not forget how to beat anybody
NEXT_LEVEL_WEIGHT = 0.25  # at least, so that a level which it beats easily is soon passed


class Round(msgspec.Struct):
    """Some steps of every game, and then an update of the network."""

    steps: int  # this and the seconds are counted from the start of the training
    seconds: float
    results: dict[str, tuple[int, int]]  # the wins and the games against each opponent


class History(msgspec.Struct):
    seed: int
    rounds: list[Round] = []
    beaten: int = 0  # the highest of `master`'s levels that it has passed

    @property
    def steps(self) -> int:
        return self.rounds[-1].steps if self.rounds else 0

    @property
    def seconds(self) -> float:
        return self.rounds[-1].seconds if self.rounds else 0.0

    @property
    def games(self) -> int:
        return sum(games for round_ in self.rounds for _, games in round_.results.values())

    def recent(self, opponent: str, rounds: int | None = None) -> tuple[int, int]:
        """The latest wins and games, now or after so many rounds."""
        wins = games = 0
        for number in reversed(range(len(self.rounds) if rounds is None else rounds)):
            more_wins, more_games = self.rounds[number].results.get(opponent, (0, 0))
            wins, games = wins + more_wins, games + more_games
            if games >= RECENT_GAMES:
                break
        return wins, games

    @property
    def level(self) -> int:
        """The one that it is to beat next."""
        return min(self.beaten + 1, TOP_LEVEL)

    def climb(self) -> None:
        wins, games = self.recent(at_level(self.level))
        if games >= RECENT_GAMES / 2 and wins >= PASS_MARK * games:
            self.beaten = self.level

    def weights(self, opponents: Sequence[str]) -> dict[str, float]:
        """The square of the share of games that it has not won, which begins at a half."""
        recent = {opponent: self.recent(opponent) for opponent in opponents}
        least = {at_level(self.level): NEXT_LEVEL_WEIGHT} if self.beaten < TOP_LEVEL else {}
        return {
            opponent: max(
                ((games - wins + 1) / (games + 2)) ** 2, least.get(opponent, LEAST_WEIGHT)
            )
            for opponent, (wins, games) in recent.items()
        }


def at_level(level: int) -> str:
    return f"master:level={level}"

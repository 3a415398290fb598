"""The bot that thinks ahead: its strength, and whether it could keep up with the real game."""

import time
from collections.abc import Iterator

from benchmarks.lineup import FIRST_SEED
from benchmarks.row import Row
from benchmarks.tinyhold import play, scores_of
from orchestrator.tinyhold import Match, View
from tinyhold_bots.expert import Expert
from tinyhold_bots.search import Search

TURN_MS = 132


class TimedSearch(Search):
    slowest = 0.0

    def on_turn(self, view: View) -> None:
        began = time.perf_counter()
        super().on_turn(view)
        self.slowest = max(self.slowest, time.perf_counter() - began)


def measure() -> Iterator[Row]:
    games = play("random-forest-96", 500, ["search", "expert"], workers=None).games
    score = scores_of("search", games)["expert"]
    yield Row("search against expert", score, "%", at_least=65, detail=f"{len(games):,} games")
    bots = [TimedSearch() for _ in range(20)]
    for seed, bot in enumerate(bots, FIRST_SEED):
        Match(seed=seed, bots=[bot, Expert()]).play()
    slowest = 1000 * max(bot.slowest for bot in bots)
    yield Row("Its slowest turn", slowest, "ms", at_most=TURN_MS, detail=f"{len(bots)} games")

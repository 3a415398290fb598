"""Checks that the built-in bots' games are decisive, fair, and won by the best bot."""

from collections.abc import Iterator

from benchmarks.lineup import SERIOUS_BOTS
from benchmarks.row import Row
from benchmarks.tinyhold import play, scores_of

MIRROR_GAMES = 2000


def measure() -> Iterator[Row]:
    for map_name in ("random-forest-96", "random-open-96"):
        games = play(map_name, 60, workers=None).games
        decided = 100 * games["outcome"].eq("decided").mean()
        yield Row(f"Decided among the six on {map_name}", decided, "%", at_least=95)
        scores = scores_of("expert", games)
        what = f"expert's worst score on {map_name}"
        yield Row(what, scores.min(), "%", at_least=70, detail=f"against {scores.idxmin()}")
    for bot in SERIOUS_BOTS:
        yield from mirror_rows(bot, "random-forest-96")
    yield from mirror_rows("expert", "poc-64x64")


def mirror_rows(bot: str, map_name: str) -> Iterator[Row]:
    # In a mirror match, swapping sides repeats the same game, so each seed counts once.
    games = play(map_name, MIRROR_GAMES, [bot, bot], workers=None).games.drop_duplicates("seed")
    decided = games[games["outcome"] == "decided"]
    what = f"{bot} against itself on {map_name}"
    yield Row(f"{what}: decided", 100 * len(decided) / len(games), "%", at_least=90)
    yield Row(f"{what}: won by slot 0", 100 * decided["score_a"].mean(), "%", 47, 53)

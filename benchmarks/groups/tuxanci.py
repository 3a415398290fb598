"""Whole Tuxánci games against the original server's fixed pace."""

from collections.abc import Iterator

from benchmarks.row import Row
from benchmarks.tinyhold import play
from orchestrator.tuxanci.rules import TICK_SECONDS

FIGHTERS = ("hunter", "sniper", "collector")


def measure() -> Iterator[Row]:
    play("random-walls", 1, FIGHTERS, game="tuxanci")  # imports what a run needs
    for arena in ("random-walls", "random-pipes"):
        timed = play(arena, 200, FIGHTERS, game="tuxanci")
        speed, games = timed.ticks_per_second, timed.games
        yield Row(
            f"Tuxánci, round robin of three on {arena}",
            speed * TICK_SECONDS,
            "× the original server",
            at_least=25_000,
            detail=f"{speed:,.0f} ticks per CPU-second against its fixed 20 a second; "
            f"{len(games)} games with a median of {games['ticks'].median():,.0f} ticks",
        )
    games = play("random-walls", 100, ("hunter", "random"), game="tuxanci").games
    scores = games["score_a"].where(games["bot_a"] == "hunter", 1 - games["score_a"])
    yield Row("Tuxánci, hunter's score against random", 100 * scores.mean(), "%", at_least=95)

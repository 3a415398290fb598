"""Checks that `master` beats every other bot on four maps, and times it."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from benchmarks.lineup import SERIOUS_BOTS, SHARED_OPPONENTS
from benchmarks.row import Row
from benchmarks.tinyhold import play

MAPS = ("random-forest-96", "random-forest-64", "random-open-56", "random-open-32")
SEEDS = 25
OPPONENTS = (
    *SERIOUS_BOTS,
    "search",
    "worker-rush",
    "tower-rush",
    *map(str, sorted(SHARED_OPPONENTS.glob("*.py"))),
)


def measure() -> Iterator[Row]:
    play(MAPS[0], 1, ["master", "idle"])  # imports what a run needs
    speed = play(MAPS[0], 200, ["master", "expert"]).ticks_per_second
    yield Row("`master` against `expert`", speed, "ticks per CPU-second", at_least=300_000)
    for map_name in MAPS:
        yield _worst_row(f"on {map_name}", map_name)
    yield _worst_row(f"on {MAPS[1]}, online", MAPS[1], online=True)
    yield _worst_row(f"on {MAPS[1]}, in teams", MAPS[1], teams=True)


def _worst_row(where: str, map_name: str, **options: Any) -> Row:
    bots = ["master", *OPPONENTS]
    games = play(map_name, SEEDS, bots, format="gauntlet", workers=None, **options).games
    is_first = games["bot_a"] == "master"
    opponents = games["bot_b"].astype(str).where(is_first, games["bot_a"].astype(str))
    won = 100 * pd.Series(games["score_a"] == is_first.astype(float)).groupby(opponents).mean()
    what = f"`master`'s lowest share of wins {where}"
    return Row(what, won.min(), "%", at_least=90, detail=f"against {won.idxmin()}")

"""Checks that `master` beats every other bot and its earlier self, and that its levels differ."""

import io
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.lineup import SERIOUS_BOTS, SHARED_OPPONENTS
from benchmarks.row import Row
from benchmarks.tinyhold import play, scores_of

MAPS = ("random-forest-96", "random-forest-64", "random-open-56", "random-open-32")
SEEDS = 25
OPPONENTS = (
    *SERIOUS_BOTS,
    "search",
    "worker-rush",
    "tower-rush",
    "siege",
    *map(str, sorted(SHARED_OPPONENTS.glob("*.py"))),
)
EARLIER_COMMIT = "e99b6fe"  # release 0.2.0
EARLIER_SETTINGS = (  # that beat its default
    "attack_odds=0.4,retreat_odds=1.03",
    "attack_odds=0.4,halls=4,patience=1125,retreat_odds=1.031",
)


def measure() -> Iterator[Row]:
    play(MAPS[0], 1, ["master", "idle"])  # imports what a run needs
    speed = play(MAPS[0], 100, ["master", "expert"]).ticks_per_second
    yield Row("`master` against `expert`", speed, "ticks per CPU-second", at_least=60_000)
    for map_name in MAPS:
        yield _worst_row(f"on {map_name}", map_name)
    yield _worst_row(f"on {MAPS[1]}, online", MAPS[1], online=True)
    yield _worst_row(f"on {MAPS[1]}, in teams", MAPS[1], teams=True)
    yield from _earlier_rows()
    games = _games(["master", "master:level=10"], MAPS)
    draws = 100 * (games["score_a"] == 0.5).mean()
    yield Row("`master`'s draws against itself", draws, "%", at_most=15)
    for kind, maps in (("forest", MAPS[:2]), ("open", MAPS[2:])):
        yield from _level_rows(kind, maps)


def _games(bots: Sequence[str], maps: Sequence[str], **options: Any) -> pd.DataFrame:
    """Of the first bot against each other one."""
    options |= {"format": "gauntlet", "workers": None}
    return pd.concat(play(map_name, SEEDS, bots, **options).games for map_name in maps)


def _shares_of_wins(games: pd.DataFrame) -> "pd.Series[float]":
    is_first = games["bot_a"] == "master"
    opponents = games["bot_b"].astype(str).where(is_first, games["bot_a"].astype(str))
    won = games["score_a"] == is_first.astype(float)
    return 100 * won.groupby(opponents.to_numpy()).mean()


def _worst_row(where: str, map_name: str, **options: Any) -> Row:
    won = _shares_of_wins(_games(["master", *OPPONENTS], [map_name], **options))
    what = f"`master`'s lowest share of wins {where}"
    return Row(what, won.min(), "%", at_least=90, detail=f"against {won.idxmin()}")


def _earlier_rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        earlier = _write_earlier_master(Path(folder))
        for settings, target in (("", 75), *((f":{each}", 60) for each in EARLIER_SETTINGS)):
            won = _shares_of_wins(_games(["master", f"{earlier}{settings}"], MAPS)).min()
            what = f"`master`'s wins against {EARLIER_COMMIT}'s `master{settings}`"
            yield Row(what, won, "%", at_least=target)


def _write_earlier_master(folder: Path) -> Path:
    """From git, with its package renamed, so that none of today's code stands in for its own."""
    command = ["git", "archive", f"{EARLIER_COMMIT}:bots/tinyhold_bots"]
    packed = subprocess.check_output(command, cwd=Path(__file__).parents[2])
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        for member in archive:
            if member.name.endswith(".py") and (source := archive.extractfile(member)):
                path = folder / "earlier_bots" / member.name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(source.read().replace(b"tinyhold_bots", b"earlier_bots"))
    return (folder / "earlier_bots/master.py").rename(folder / "earlier_master.py")


def _level_rows(kind: str, maps: Sequence[str]) -> Iterator[Row]:
    for level in range(1, 11):
        bot, below = f"master:level={level}", f"master:level={level - 1}" if level > 1 else "expert"
        score = scores_of(bot, _games([bot, below], maps))[below]
        low, high = (60, 85) if level > 1 else (35, 65)
        yield Row(f"`{bot}` against `{below}` on {kind} maps", score, "%", low, high)

"""Chooses games of a run, and lists them with how each was lost."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from orchestrator.errors import ArenaError
from orchestrator.replay.replay import verdict
from orchestrator.replay.review import HasReviews
from orchestrator.replay.stored import map_games, review_of
from orchestrator.replay.story import names_of, story_of
from orchestrator.store.records import GameRow
from orchestrator.text import did_you_mean

if TYPE_CHECKING:
    from orchestrator.store.stored_run import StoredRun

SCORES = {"win": 1.0, "draw": 0.5, "loss": 0.0}


class ListedGame(NamedTuple):
    game_id: str
    bot_a: str
    bot_b: str
    map: str
    seed: int
    score_a: float
    outcome: str
    ticks: int
    verdict: str
    loser: str | None = None  # from whose side the rest is told
    tick: int | None = None  # of the deciding moment
    account: str | None = None  # the loser's worst
    sentence: str = ""  # how it was lost or drawn


def sides_of(
    run: StoredRun, games: pd.DataFrame, bot: str, against: str | None, map_name: str | None
) -> pd.DataFrame:
    """The bot's games, each with its `side`, `score` and `opponent`. Self-play gives two rows."""
    bots = {*games["bot_a"].unique(), *games["bot_b"].unique()}
    if bot not in bots:
        raise ArenaError(f"{bot!r} played no game in {run.path}. {did_you_mean(bot, bots)}")
    a, b = games[games["bot_a"] == bot], games[games["bot_b"] == bot]
    a = a.assign(side=0, score=a["score_a"], opponent=a["bot_b"].astype(str))
    b = b.assign(side=1, score=1 - b["score_a"], opponent=b["bot_a"].astype(str))
    sides = _only(pd.concat([a, b]), "opponent", against, f"{bot} played no game against")
    return _only(sides, "map", map_name, f"{bot} played no such game on the map")


def list_games(
    run: StoredRun, bot: str | None, against: str | None, map_name: str | None, result: str | None
) -> Iterator[ListedGame]:
    """The newest first. Each is replayed only shortly before it is needed."""
    if result is not None and result not in SCORES:
        raise ArenaError(f"A result is win, draw or loss, not {result!r}.")
    games = run.game_columns(["bot_a", "bot_b", "score_a", "map"]).to_pandas()
    if bot is not None:
        games = sides_of(run, games, bot, against, map_name)
    elif against is not None or result in ("win", "loss"):
        raise ArenaError("Name a bot with --bot, to say whose opponent or result is meant.")
    else:
        games = _only(games, "map", map_name, f"{run.path} has no game on the map")
    if result:
        games = games[games["score" if bot else "score_a"] == SCORES[result]]

    return map_games(partial(_describe, run), run, np.unique(games.index)[::-1])


def _describe(run: StoredRun, row: GameRow, commands: bytes) -> ListedGame:
    names = names_of(row)
    columns = {name: value for name, value in row._asdict().items() if name in ListedGame._fields}
    listed = ListedGame(**columns, verdict=verdict(names, row.outcome, row.score_a))
    if not isinstance(run.game, HasReviews) or run.setup_of(row).conditions.drill:
        return listed
    story = story_of(review_of(run, row, commands), row, run.game.tick_seconds)
    worst = story.reckoning and story.reckoning.accounts[0]
    return listed._replace(
        loser=None if story.loser is None else names[story.loser],
        tick=story.tick,
        account=worst.name if worst and worst.amount < 0 else None,
        sentence=" ".join(story.sentences),
    )


def _only(games: pd.DataFrame, column: str, value: str | None, complaint: str) -> pd.DataFrame:
    if value is None:
        return games
    if value not in (known := set(games[column].unique())):
        raise ArenaError(f"{complaint} {value!r}. {did_you_mean(value, known)}")
    return games[games[column] == value]

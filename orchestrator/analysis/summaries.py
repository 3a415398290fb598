"""What the report says of a run, gathered a batch at a time so that memory stays flat."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from orchestrator.analysis.ratings import Ratings, rate
from orchestrator.analysis.results import OPTIONAL, REQUIRED, TIMES, condense, sides_of
from orchestrator.errors import ArenaError
from orchestrator.game import Game
from orchestrator.store.subsets import on_equal_terms

CHUNK_ROWS = 10_000  # this determines the peak memory
SAMPLE = 200  # timelines that are read for each bot and result (win, draw or loss)
CURVE_POINTS = 60
MAX_FAILURES = 20  # distinct failures that are kept for each bot


class RunTables(Protocol):
    @property
    def path(self) -> Path: ...

    @property
    def game(self) -> Game: ...

    def batches(self, table: str, columns: Sequence[str]) -> Iterable[pa.RecordBatch]: ...


@dataclass(frozen=True)
class Games:
    ratings: Ratings
    lengths: pd.DataFrame  # outcome, ticks, games
    results: pd.Series[int]  # the number of games, by bot and score
    # These two have a row for a bot's side of a game; see `sides_of`.
    sample: pd.DataFrame
    # The shortest and the longest loss for each bot, opponent and map, sorted by length. Forfeits
    # are kept separately from other losses.
    losses: pd.DataFrame


@dataclass(frozen=True)
class Players:
    means: pd.DataFrame  # by bot: think_seconds, rejected_commands and the game's totals
    failures: pd.DataFrame  # bot, cause, times, and the game_id and error of one example


@dataclass(frozen=True)
class Play:
    curves: pd.DataFrame  # bot, score, tick, and a column for each of the game's charts
    unit_mix: pd.DataFrame  # by bot, the mean number of each unit on the field


def summarise_games(run: RunTables, withdrawn: Collection[str] = ()) -> Games:
    condensed = lengths = sample = losses = None
    for games in _frames(run.batches("games", [*REQUIRED, *OPTIONAL, "ticks"])):
        condensed = condense(games, condensed)
        lengths = pd.concat([lengths, games[["outcome", "ticks"]].assign(games=1)])
        lengths = lengths.groupby(["outcome", "ticks"], as_index=False).sum()
        sides = sides_of(games[[*REQUIRED, "game_id", "map", "seed", "outcome", "ticks"]])
        # An id is a hash, so the lowest ids are a fair sample, whatever the order of the games.
        sample = pd.concat([sample, sides]).sort_values(["game_id", "side"])
        sample = sample.groupby(["bot", "score"]).head(SAMPLE)
        lost = (sides["score"] == 0) | (sides["forfeit"] & (sides["score"] < 1))
        losses = pd.concat([losses, sides[lost]]).sort_values(["ticks", "game_id"])
        kind = ["bot", "opponent", "map", "forfeit"]
        losses = losses[~losses.duplicated(kind, "first") | ~losses.duplicated(kind, "last")]
    if condensed is None or lengths is None or sample is None or losses is None:
        raise ArenaError(f"{run.path} holds no games yet.")
    results = sides_of(condensed).groupby(["bot", "score"])[TIMES].sum()
    ratings = rate(condensed[on_equal_terms(condensed, withdrawn)])
    return Games(ratings, lengths, results, sample, losses[losses["opponent"].isin(ratings.bots)])


def summarise_players(run: RunTables) -> Players:
    measures = ["think_seconds", "rejected_commands", *run.game.totals]
    sums = failures = pd.DataFrame()
    for seats in _frames(run.batches("players", ["game_id", "bot", "error", *measures])):
        totals = seats[["bot", *measures]].assign(seats=1).groupby("bot").sum()
        sums = totals.add(sums, fill_value=0)
        failed = seats.loc[seats["error"].fillna("") != "", ["bot", "game_id", "error"]]
        if len(failed):
            causes = [error.strip().rpartition("\n")[2] for error in failed["error"]]
            faults = list(map(_fault, failed["error"]))
            failures = (
                pd.concat([failures, failed.assign(cause=causes, fault=faults, times=1)])
                .groupby(["bot", "fault"], as_index=False)
                .agg({"times": "sum", "cause": "first", "game_id": "first", "error": "first"})
                .sort_values("times", ascending=False)
                .groupby("bot")
                .head(MAX_FAILURES)
            )
    return Players(sums[measures].div(sums["seats"], axis=0), failures)


def _fault(error: str) -> str:
    """What the errors of one fault share: the exception and its line, or the words but no ids."""
    last = error.strip().rpartition("\n")[2]
    if frames := list(re.finditer(r'^  File ".*?([^/]*", line \d+)', error, re.MULTILINE)):
        raised = re.search(r"^[\w.]+", error[frames[-1].end() :].partition("\n")[2], re.MULTILINE)
        return f"{frames[-1][1]} {raised and raised[0]}"
    return re.sub(r"\w*\d\w*", "", last)


def summarise_timeline(run: RunTables, games: Games) -> Play:
    game, sample = run.game, games.sample
    units = list(game.unit_metrics)
    metrics = list(dict.fromkeys([*units, *(m for parts in game.charts.values() for m in parts)]))
    wanted = pa.array(sample["game_id"].unique())
    sampled = (
        chunk.filter(pc.is_in(chunk["game_id"], wanted)).combine_chunks()
        for chunk in _chunks(run.batches("timeline", ["game_id", "slot", "tick", *metrics]))
    )
    step = max(1, int(sample["ticks"].quantile(0.95)) // CURVE_POINTS)
    parts = []
    for chunk in _chunks(sampled):
        rows = chunk.to_pandas()
        rows = rows.assign(side=rows["slot"] % 2).merge(sample, on=["game_id", "side"])
        rows = rows.assign(rows=1, point=rows["tick"] // step, last=rows["tick"] == rows["ticks"])
        keys = ["bot", "score", "point", "last"]
        parts.append(rows.groupby(keys)[["rows", "tick", *metrics]].sum())
    if not parts:
        return Play(pd.DataFrame(), pd.DataFrame())
    sums = pd.concat(parts).groupby(level=[0, 1, 2, 3]).sum().reset_index()
    return Play(_curves(game, sums), _unit_mix(games, sums, units))


def _curves(game: Game, sums: pd.DataFrame) -> pd.DataFrame:
    # A game's final sample falls between the regular ones, and would make a point on the curve from
    # that one game.
    sums = sums[~sums["last"]]
    # The few longest games would end each curve in noise.
    sums = sums[sums["rows"] >= 0.15 * sums.groupby(["bot", "score"])["rows"].transform("max")]
    means = {
        title: sums[list(parts)].sum(axis=1) / sums["rows"] for title, parts in game.charts.items()
    }
    return sums[["bot", "score"]].assign(tick=sums["tick"] / sums["rows"], **means)


def _unit_mix(games: Games, sums: pd.DataFrame, units: list[str]) -> pd.DataFrame:
    # Wins, draws and losses were sampled separately, so weight each by how often it occurred.
    weights = games.results / games.sample.groupby(["bot", "score"]).size()
    totals = sums.groupby(["bot", "score"])[["rows", *units]].sum()
    totals = totals.mul(weights, axis=0).groupby("bot").sum()
    return totals[units].div(totals["rows"], axis=0).fillna(0)


def _chunks(batches: Iterable[pa.RecordBatch | pa.Table]) -> Iterator[pa.Table]:
    """Parts may be tiny, and pandas is only quick on many rows at once."""
    held, rows = [], 0
    for batch in batches:
        held.append(pa.table(batch))
        rows += len(batch)
        if rows >= CHUNK_ROWS:
            yield pa.concat_tables(held)
            held, rows = [], 0
    if rows:
        yield pa.concat_tables(held)


def _frames(batches: Iterable[pa.RecordBatch]) -> Iterator[pd.DataFrame]:
    return (chunk.to_pandas() for chunk in _chunks(batches))

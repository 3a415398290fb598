"""The scores of a drill's games. They are never rated."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from orchestrator.analysis.results import sides_of
from orchestrator.analysis.score_test import mean_points
from orchestrator.analysis.sequential import Estimate
from orchestrator.errors import ArenaError
from orchestrator.report.figures import canvas
from orchestrator.report.parts import Item
from orchestrator.report.wording import Sheet, listed
from orchestrator.store.stored_run import StoredRun
from orchestrator.studies.findings import Chapters, Findings, Section
from orchestrator.studies.forfeits import forfeits_among
from orchestrator.text import counted, printable

COLUMNS = ["game_id", "map", "seed", "bot_a", "bot_b", "score_a", "outcome"]
MAX_COLUMNS = 40  # of the cross table
MAX_REPLAYS = 12


class Drilling(Findings):
    """`table` has each bot's mean, `scores` every score, and `lead` compares two bots."""

    def __init__(self, run: StoredRun) -> None:
        if (drill := run.manifest.drill) is None:
            raise ArenaError(f"{run.path} is not a run with --drill.")
        self.run, self.drill = run, drill

    @cached_property
    def scores(self) -> pd.DataFrame:
        """`game_id`, `map`, `seed`, `bot`, `opponent` and `score`, for each side that is tested.

        A bot's own forfeit scores 0. A game that only its opponent forfeited has no score.
        """
        return self._sides[self._sides["score"].notna()].drop(columns="has_forfeited")

    @cached_property
    def table(self) -> pd.DataFrame:
        """By bot, best first: `score`, `low` and `high` in points, `games` and `forfeits`."""
        rows = []
        for bot, games in self._sides.groupby("bot"):
            seeds = games.groupby("seed")["score"].mean().dropna()
            mean = mean_points(seeds.tolist())
            value = mean.value if len(seeds) else None
            rows.append([bot, value, mean.low, mean.high, len(games), games["has_forfeited"].sum()])
        table = pd.DataFrame(rows, columns=["bot", "score", "low", "high", "games", "forfeits"])
        table = table.astype(dict.fromkeys(["score", "low", "high"], float))
        return table.sort_values("score", ascending=False, kind="stable").set_index("bot")

    def lead(self, bot: str, other: str) -> Estimate:
        """How many points more the bot scores than the other would, paired by seed.

        As in `compare`, two bots that met are judged by those games, where 50 is even.
        """
        if unknown := {bot, other} - set(self.table.index):
            raise ArenaError(f"{self.run.path} has no scores of {min(unknown)!r}.")
        own, theirs = (self.scores[self.scores["bot"] == name] for name in (bot, other))
        if len(met := own[own["opponent"] == other]):
            gaps = met.groupby("seed")["score"].mean() - 0.5
        else:
            keys = ["seed", "map", "opponent"]
            gaps = own.groupby(keys)["score"].mean() - theirs.groupby(keys)["score"].mean()
            gaps = gaps.dropna().groupby("seed").mean()
        return mean_points(gaps.tolist())

    def summary(self) -> dict[str, object]:
        table = self.table.reset_index()
        rows = table.astype(object).where(table.notna(), None).to_dict("records")
        return {"drill": self.drill.name, "scores": rows, "run": str(self.run.path)}

    @property
    def heading(self) -> str:
        return f"The drill {self.drill.name}"

    def sections(self) -> Iterator[Section]:
        if self.table.empty:
            yield Section(f"The drill {self.drill.name}", sentences=("No games have been played.",))
            return
        games = counted(self._sides["game_id"].nunique(), "game")
        title = f"Scores in the drill {self.drill.name}, from {games}"
        yield Section(title, self._sheet(), tuple(self._remarks()), figures=("scores",))
        if self._sides["opponent"].nunique() > 2 and len(self.table) <= MAX_COLUMNS:
            yield Section("Score of the row's bot against the column's", self._cross_sheet())

    def chapters(self) -> Chapters:
        worst = self.scores.sort_values(["score", "seed", "game_id"]).drop_duplicates("bot")
        items = tuple(
            Item(
                f"{game['bot']} scored {100 * game['score']:.0f} points against "
                f"{game['opponent']} on seed {game['seed']}.",
                game["game_id"],
            )
            for game in worst.sort_values("bot").head(MAX_REPLAYS).to_dict("records")
        )
        return {"": [*self.sections(), Section("The worst game of each bot", items=items)]}

    def figures(self) -> Iterator[tuple[str, Figure]]:
        if len(self.scores):
            yield "scores", self._figure()

    @cached_property
    def _sides(self) -> pd.DataFrame:
        sides = sides_of(self.run.table("games", COLUMNS))
        sides = sides if self.drill.side is None else sides[sides["side"] == self.drill.side]
        has_forfeited = sides["forfeit"] & (sides["score"] < 1)
        score = sides["score"].mask(sides["forfeit"]).mask(has_forfeited, 0.0)
        kept = sides[["game_id", "map", "seed", "bot", "opponent"]]
        return kept.assign(score=score, has_forfeited=has_forfeited).reset_index(drop=True)

    def _remarks(self) -> Iterator[str]:
        sides = self._sides
        opponents = (
            "each other" if self.drill.side is None else listed(sides["opponent"].unique().tolist())
        )
        yield f"Scores run from 0 to 100, against {opponents}. They are not ratings."
        if self.drill.stored_line:
            yield self.drill.stored_line
        if len(self.table) > 1:
            yield "A lead is over the next bot, on the same seeds."
        met = sides.groupby("bot")["opponent"].agg(frozenset)
        if self.drill.side is None:
            met = pd.Series([others | {bot} for bot, others in met.items()])
        if met.nunique() > 1:
            yield "These bots met different opponents, so go by the leads and not by the means."
        if len(failed := sides[sides["has_forfeited"]]):
            yield f"A forfeit scores 0: {forfeits_among(self.run, failed.assign(name=failed.bot))}."
        if unscored := len(sides) - len(self.scores):
            yield f"There is no score in {counted(unscored, 'game')} that the opponent forfeited."

    def _sheet(self) -> Sheet:
        leads = [self.lead(bot, below) for bot, below in pairwise(self.table.index)]
        rows: list[list[str]] = []
        for (bot, row), lead in zip(self.table.iterrows(), [*leads, None], strict=True):
            cells = [_points(row["score"]), _interval(row["low"], row["high"], "")]
            is_known = lead and lead.low is not None
            cells += (
                [f"{lead.value:+z.1f}", _interval(lead.low, lead.high, "+")]
                if lead and is_known
                else ["", ""]
            )
            counts = [f"{row[column]:,.0f}" for column in ("games", "forfeits")]
            rows.append([str(len(rows) + 1), printable(str(bot)), *cells, *counts])
        header = ["Score", "95% interval", "Lead", "95% interval", "Games", "Forfeits"]
        return Sheet(["#", "Bot", *header], [rows])

    def _cross_sheet(self) -> Sheet:
        means = 100 * self.scores.groupby(["bot", "opponent"])["score"].mean()
        bots = self.table.index
        opponents = [*bots] if self.drill.side is None else sorted(set(self.scores["opponent"]))
        rows = [
            [str(rank), printable(bot), *(_points(means.get((bot, other))) for other in opponents)]
            for rank, bot in enumerate(bots, 1)
        ]
        return Sheet(["#", "Bot", *map(printable, opponents)], [rows])

    def _figure(self) -> Figure:
        figure, (axes,) = canvas.bot_rows(
            f"Scores in the drill {canvas.label(self.drill.name)}",
            "The mean and its 95% interval. The pale bar holds the middle half of a bot's games.",
            list(self.table.index),
            ["Score"],
        )
        rows, by_bot = np.arange(len(self.table)), self.scores.groupby("bot")["score"]
        quartiles = [
            100 * by_bot.quantile(q).reindex(self.table.index).fillna(0) for q in (0.25, 0.75)
        ]
        canvas.bars(axes, rows, quartiles[0], quartiles[1], f"{canvas.BLUE}30")
        axes.hlines(rows, self.table["low"], self.table["high"], color=canvas.BLUE, linewidth=2)
        axes.plot(self.table["score"], rows, "o", color=canvas.BLUE, clip_on=False)
        axes.set_xlim(0, 100)
        return figure


def _points(value: float | None) -> str:
    return "·" if value is None or np.isnan(value) else f"{value:.1f}"


def _interval(low: float | None, high: float | None, sign: str) -> str:
    if low is None or high is None or np.isnan(low):
        return "·"
    floor = -100 if sign else 0
    return f"{max(low, floor):{sign}z.1f} to {min(high, 100):{sign}z.1f}"

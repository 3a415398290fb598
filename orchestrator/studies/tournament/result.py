"""What a tournament found: the ratings, how the games went, and where each bot loses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from matplotlib.figure import Figure

from orchestrator.analysis import summaries
from orchestrator.analysis.ratings import Ratings
from orchestrator.analysis.sources import withdrawal_text
from orchestrator.report import ratings as told
from orchestrator.report import wording
from orchestrator.report.figures import canvas, play, standings
from orchestrator.report.pages import Image
from orchestrator.report.parts import Item
from orchestrator.store.stored_run import StoredRun
from orchestrator.studies.findings import Chapters, Findings, Section
from orchestrator.studies.kinds import has_games
from orchestrator.studies.tournament.losses import loss_sections
from orchestrator.text import counted

MAX_CAUSE, MAX_ERROR = 200, 8000  # characters


class Ranking(Findings):
    """`ratings` is the outcome."""

    def __init__(self, run: StoredRun, ratings: Ratings | None = None) -> None:
        """With `ratings` that are already fitted, `sections` reads no games."""
        self.run, self._ratings = run, ratings
        self._has_games = has_games(run)

    @property
    def ratings(self) -> Ratings:
        return self._ratings or self._games.ratings

    def summary(self) -> dict[str, object]:
        return {
            "games": self.ratings.total_games if self._has_games else 0,
            "ratings": self.ratings.records() if self._has_games else [],
            "caveats": list(self._ranking.caveats) if self._has_games else [],
            "run": str(self.run.path),
        }

    def sections(self) -> Iterator[Section]:
        if self._has_games:
            first, *others = told.overview(self.ratings)
            yield from (first._replace(caveats=self._ranking.caveats), *others)
        else:
            yield Section("Ratings", sentences=("No games have been played.",))

    def figures(self) -> Iterator[tuple[str, Figure]]:
        if self._has_games:
            yield "ranking", standings.ranking(self.ratings)
            if (bot := wording.challenger(self.ratings)) is not None:
                yield "opponents", standings.record(self.ratings, bot)

    @property
    def subheading(self) -> str:
        ratings = self.ratings
        return (
            f"{counted(ratings.total_games, 'game')} of {self.run.game.name} among "
            f"{counted(len(ratings.bots), 'bot')} on {wording.listed(list(ratings.by_map))}."
        )

    def chapters(self) -> Chapters:
        ratings, game, players = self.ratings, self.run.game, self._players
        side = wording.side_advantage(ratings)
        maps = [told.score_by_map(ratings, ratings.bots)]
        if len(ratings.maps) > 1:
            maps.append(told.elo_by_map(ratings))
        maps.append(Section("", sentences=(side,) if side else (), figures=("sides",)))
        course = [Section("", figures=("lengths", *map(_chart_name, game.charts), "unit-mix"))]
        if game.totals:
            totals = wording.means(players.means.reindex(ratings.bots)[list(game.totals)])
            course.append(Section("Each bot's own totals, as a mean of its games", totals))
        return {
            "Ranking": [self._ranking],
            "Match-ups": [told.match_ups(ratings)],
            "Maps and sides": maps,
            "How the games went": course,
            "Time and failures": [Section("", figures=("conduct",)), self._failures()],
            "Where each bot loses": list(loss_sections(self.run, self._games)),
        }

    def images(self) -> dict[str, Image]:
        timeline = summaries.summarise_timeline(self.run, self._games)
        return canvas.to_images(self._grids()) | canvas.to_pictures(lambda: self._all(timeline))

    @cached_property
    def _games(self) -> summaries.Games:
        return summaries.summarise_games(self.run, self.run.manifest.withdrawn)

    @cached_property
    def _ranking(self) -> Section:
        section = told.ranking(self.ratings)
        left_out = sorted(self.run.manifest.withdrawn.difference(self.ratings.bots))
        return section._replace(caveats=(*map(withdrawal_text, left_out), *section.caveats))

    @cached_property
    def _players(self) -> summaries.Players:
        return summaries.summarise_players(self.run)

    def _failures(self) -> Section:
        items = tuple(
            Item(
                f"{row['bot']} failed {counted(row['times'], 'time')}: {row['cause'][:MAX_CAUSE]}",
                row["game_id"],
                error=row["error"][-MAX_ERROR:],
            )
            for row in self._players.failures.to_dict("records")
        )
        return Section("Failures", sentences=() if items else ("No bot failed.",), items=items)

    def _grids(self) -> Iterator[tuple[str, Figure]]:
        """The figures that the page shows as tables."""
        yield "cross-table", standings.cross_table(self.ratings)
        yield "maps", standings.maps(self.ratings)

    def _all(self, timeline: summaries.Play) -> Iterator[tuple[str, Figure]]:
        ratings, bots, game = self.ratings, self.ratings.bots, self.run.game
        yield from self.figures()
        yield "sides", standings.sides(ratings)
        yield "lengths", play.lengths(self._games.lengths, game.tick_seconds)
        if len(timeline.curves):
            for title in game.charts:
                yield _chart_name(title), play.over_time(title, timeline.curves, bots, game)
        if timeline.unit_mix.size:
            yield "unit-mix", play.unit_mix(timeline.unit_mix.reindex(bots, fill_value=0))
        forfeits = list(ratings.table["forfeits"])
        yield "conduct", play.conduct(self._players.means.reindex(bots), forfeits)


def _chart_name(title: str) -> str:
    return "over-time-" + re.sub(r"\W+", "-", title.lower()).strip("-")

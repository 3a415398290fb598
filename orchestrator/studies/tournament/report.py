"""One self-contained page about a run, with its figures also saved as files."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest
from pathlib import Path
from urllib.parse import quote

from matplotlib.figure import Figure

from orchestrator.analysis.losses import weaknesses
from orchestrator.analysis.ratings import Ratings
from orchestrator.analysis.summaries import (
    Games,
    Play,
    Players,
    RunTables,
    summarise_games,
    summarise_players,
    summarise_timeline,
)
from orchestrator.explanations.bot_explanation import glance_at_bots
from orchestrator.replay.stored import write_pages
from orchestrator.report.figures import canvas, play, standings
from orchestrator.report.pages import Image, render, save_report
from orchestrator.report.wording import challenger
from orchestrator.store.stored_run import StoredRun

MAX_REPLAYS = 48


def write_report(run: RunTables) -> Path:
    """Write `report.html` and `figures/*.svg` into the run's folder; return the page's path."""
    games, players = summarise_games(run), summarise_players(run)
    weak_spots = weaknesses(games)
    explanations = {}
    with ThreadPoolExecutor(1) as pool:  # drawing needs the GIL, and replaying games does not
        drawing = pool.submit(_draw, run, games, players)
        if isinstance(run, StoredRun):
            explanations = glance_at_bots(run, games.sample)
            examples = [found.causes[0].game_id for found in explanations.values() if found.causes]
            # Every bot's first loss comes before anyone's second.
            rounds = zip_longest(*(weakness.losses for weakness in weak_spots.values()))
            shown = [loss.game_id for losses in rounds for loss in losses if loss]
            failed = players.failures.get("game_id", ())
            write_pages(run, list(dict.fromkeys([*examples, *shown, *failed]))[:MAX_REPLAYS])
    images = drawing.result()

    def replay_link(game_id: str) -> str | None:
        page = f"replays/{quote(game_id, safe='')}.html"
        return page if (run.path / page).exists() else None

    page = render(
        "report.html",
        name=run.path.resolve().name,
        game=run.game,
        ratings=games.ratings,
        images=images,
        scores_by_map=standings.scores_by_map(games.ratings),
        weaknesses=weak_spots,
        explanations=explanations,
        totals=players.means.reindex(games.ratings.bots)[list(run.game.totals)],
        failures=players.failures.to_dict("records"),
        replay_link=replay_link,
        replay_command=lambda game_id: shlex.join(
            ["orchestrate", "replay", str(run.path), game_id]
        ),
    )
    return save_report(run.path, page, images)


def _draw(run: RunTables, games: Games, players: Players) -> dict[str, Image]:
    timeline = summarise_timeline(run, games)
    grids = canvas.to_images(_grids(games.ratings))
    return grids | canvas.to_pictures(lambda: _figures(run, games, players, timeline))


def _grids(ratings: Ratings) -> Iterator[tuple[str, Figure]]:
    """The figures that the page shows as tables."""
    yield "cross-table", standings.cross_table(ratings)
    yield "maps", standings.maps(ratings)


def _figures(
    run: RunTables, games: Games, players: Players, timeline: Play
) -> Iterator[tuple[str, Figure]]:
    ratings, bots = games.ratings, games.ratings.bots
    yield "ranking", standings.ranking(ratings)
    if (bot := challenger(ratings)) is not None:
        yield "opponents", standings.record(ratings, bot)
    yield "sides", standings.sides(ratings)
    yield "lengths", play.lengths(games.lengths, run.game.tick_seconds)
    if len(timeline.curves):
        for title in run.game.charts:
            name = "over-time-" + re.sub(r"\W+", "-", title.lower()).strip("-")
            yield name, play.over_time(title, timeline.curves, bots, run.game)
    if timeline.unit_mix.size:
        yield "unit-mix", play.unit_mix(timeline.unit_mix.reindex(bots, fill_value=0))
    yield "conduct", play.conduct(players.means.reindex(bots), list(ratings.table["forfeits"]))

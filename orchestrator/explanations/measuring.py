"""Replays a sample of a bot's games, and estimates means over them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from orchestrator.analysis.results import ENOUGH_SEEDS
from orchestrator.replay.review import Fault, Measure, Review
from orchestrator.replay.stored import map_games, review_of
from orchestrator.replay.story import Result, Story, idle_ticks, story_of
from orchestrator.store.records import GameRow

if TYPE_CHECKING:
    from orchestrator.store.stored_run import StoredRun

FORFEITS = Fault("forfeits", "it crashed or hung in {} of these games", 0.05)


class Measured(NamedTuple):
    """One side of one game."""

    game_id: str
    map: str
    seed: int
    opponent: str
    score: float
    own: Sequence[Measure]
    opposing: Sequence[Measure]
    side: int = 0
    ticks: int = 0
    story: Story | None = None  # of a loss
    idle: tuple[int, ...] = (0, 0)  # a draw's last ticks without an attack by it, and by the enemy
    holding: str = ""  # at the end of a draw


class Mean(NamedTuple):
    """With its 95% interval, which needs at least two observations."""

    value: float
    low: float | None
    high: float | None


def measure(
    review: Review, row: Result, map_name: str, seed: int, tick_seconds: float
) -> list[Measured]:
    """Side A, and then side B."""
    bots, scores = (row.bot_a, row.bot_b), (row.score_a, 1 - row.score_a)
    measures = []
    for side in (0, 1):
        failed = row.outcome == "forfeit" and scores[side] < 1
        # A game that was cut short says little about how its loser plays.
        play = [] if failed else review.measures(side)
        measures.append([Measure(FORFEITS, failed, row.ticks), *play])
    sides, place = [], (row.game_id, map_name, seed)
    for side, enemy in ((0, 1), (1, 0)):
        faults = measures[side], measures[enemy]
        game = Measured(*place, bots[enemy], scores[side], *faults, side, row.ticks)
        if game.score == 0:
            game = game._replace(story=story_of(review, row, tick_seconds))
        elif game.score < 1 and row.outcome != "forfeit":
            idle = tuple(
                idle_ticks(review, team, row.ticks, tick_seconds) for team in (side, enemy)
            )
            game = game._replace(idle=idle, holding=review.holding(side))
        sides.append(game)
    return sides


def measure_sides(run: StoredRun, wanted: Collection[tuple[str, int]]) -> dict[str, list[Measured]]:
    """Replay those sides of those games. The result is by bot, in the order of the ids."""

    def replay(row: GameRow, commands: bytes) -> list[tuple[str, Measured]]:
        review = review_of(run, row, commands)
        sides = measure(review, row, row.map, row.seed, run.game.tick_seconds)
        named = zip((row.bot_a, row.bot_b), sides, strict=True)
        return [(bot, game) for bot, game in named if (game.game_id, game.side) in wanted]

    by_bot: dict[str, list[Measured]] = {}
    for sides in map_games(replay, run, run.positions_of({game_id for game_id, _ in wanted})):
        for bot, game in sides:
            by_bot.setdefault(bot, []).append(game)
    return {bot: sorted(games, key=lambda game: game.game_id) for bot, games in by_bot.items()}


def mean_of(values: ArrayLike, games: Sequence[Measured], least_spread: float = 0) -> Mean:
    """As in the ratings, an observation is all games on a seed, or with few seeds, a pair's."""
    values = np.asarray(values, float)
    mean = float(values.mean())
    keys: list[object] = [(game.map, game.seed) for game in games]
    if len(set(keys)) < ENOUGH_SEEDS:
        keys = [(game.map, game.seed, game.opponent) for game in games]
    numbers: Mapping[object, int] = {key: n for n, key in enumerate(dict.fromkeys(keys))}
    if (count := len(numbers)) < 2:
        return Mean(mean, None, None)
    deviations = np.bincount([numbers[key] for key in keys], values - mean)
    error = np.sqrt((deviations**2).sum() * count / (count - 1)) / len(values)
    margin = float(stdtrit(count - 1, 0.975) * max(error, least_spread / np.sqrt(count)))
    return Mean(mean, mean - margin, mean + margin)

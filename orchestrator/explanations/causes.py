"""The causes of a bot's losses: each of the game's faults, measured over its games."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import stdtrit

from orchestrator.analysis.results import ENOUGH_SEEDS
from orchestrator.explanations.roots import is_root, weights_of
from orchestrator.replay.review import Fault, Measure
from orchestrator.replay.stored import review_of
from orchestrator.report.wording import percent
from orchestrator.store.records import GameRow

if TYPE_CHECKING:
    from orchestrator.store.stored_run import StoredRun

FORFEITS = Fault("forfeits", "it crashed or hung in {} of these games", 0.05)
# A few games can agree by luck, so their spread is taken to be at least this share of the limit.
LEAST_SPREAD = 0.5


class Measured(NamedTuple):
    """One side of one game."""

    game_id: str
    map: str
    seed: int
    opponent: str
    score: float
    own: Sequence[Measure]
    opposing: Sequence[Measure]


@dataclass(frozen=True)
class Cause:
    cause: str
    size: float  # the mean share in the games that the bot did not win
    low: float | None  # its 95% interval, which needs at least two observations
    high: float | None
    limit: float  # the most that sound play shows
    weight: float  # the size in multiples of the limit, plus that of its effects
    games: int
    in_wins: float | None  # the mean in its wins
    in_opponents: float  # its opponents' mean in the games that it did not win
    game_id: str  # the game and tick that show it best
    tick: int
    text: str
    follows: str | None = None  # a weightier cause that can bring this one about

    @property
    def is_named(self) -> bool:
        return self.size > self.limit and self.low is not None and self.low > self.limit / 2


def measure_sides(run: StoredRun, wanted: Collection[tuple[str, int]]) -> dict[str, list[Measured]]:
    """Replay those sides of those games. The result is by bot, in the order of the ids."""

    def measure(game: tuple[GameRow, bytes]) -> Iterator[tuple[str, Measured]]:
        row, review = game[0], review_of(run, *game)
        bots, scores = (row.bot_a, row.bot_b), (row.score_a, 1 - row.score_a)
        measures = []
        for side in (0, 1):
            failed = row.outcome == "forfeit" and scores[side] < 1
            # A game that was cut short says little about how its loser plays.
            play = [] if failed else review.measures(side)
            measures.append([Measure(FORFEITS, failed, row.ticks), *play])
        place = row.game_id, row.map, row.seed
        return (
            (bots[s], Measured(*place, bots[1 - s], scores[s], measures[s], measures[1 - s]))
            for s in (0, 1)
            if (row.game_id, s) in wanted
        )

    games = _stored(run, {game_id for game_id, _ in wanted})
    by_bot: dict[str, list[Measured]] = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for sides in pool.map(measure, games):
            for bot, measured in sides:
                by_bot.setdefault(bot, []).append(measured)
    return by_bot


def weigh(games: Sequence[Measured]) -> list[Cause]:
    """Every fault: first those that are named as causes, then the others, weightiest first."""
    lost = [game for game in games if game.score < 1]
    faults = dict.fromkeys(measure.fault for game in lost for measure in game.own)
    causes = {fault: _cause(fault, games) for fault in faults}
    weights = weights_of({fault: cause.size for fault, cause in causes.items() if cause.is_named})
    named = []
    for fault, weight in weights.items():
        roots = (root.name for root in weights if is_root(root, causes[root].size, fault))
        named.append(replace(causes[fault], weight=weight, follows=next(roots, None)))
    return named + sorted(
        (c for c in causes.values() if not c.is_named), key=lambda cause: -cause.weight
    )


def _cause(fault: Fault, games: Sequence[Measured]) -> Cause:
    own = [(game, measure) for game in games for measure in game.own if measure.fault is fault]
    lost = [(game, measure) for game, measure in own if game.score < 1]
    in_wins = [measure.size for game, measure in own if game.score == 1]
    opposing = [m.size for game, _ in lost for m in game.opposing if m.fault is fault]
    sizes = np.array([measure.size for _, measure in lost], float)
    size, margin = float(sizes.mean()), _margin(sizes, [game for game, _ in lost], fault.limit)
    example, shown = lost[int(sizes.argmax())]
    return Cause(
        cause=fault.name,
        size=size,
        low=None if margin is None else max(size - margin, 0.0),
        high=None if margin is None else min(size + margin, 1.0),
        limit=fault.limit,
        weight=size / fault.limit,
        games=len(lost),
        in_wins=float(np.mean(in_wins)) if in_wins else None,
        in_opponents=float(np.mean(opposing)) if opposing else 0.0,
        game_id=example.game_id,
        tick=shown.tick,
        text=fault.phrase.format(percent(size)),
    )


def _margin(sizes: np.ndarray, games: Sequence[Measured], limit: float) -> float | None:
    """As in the ratings, an observation is all games on a seed, or with few seeds, a pair's."""
    keys: list[object] = [(game.map, game.seed) for game in games]
    if len(set(keys)) < ENOUGH_SEEDS:
        keys = [(game.map, game.seed, game.opponent) for game in games]
    numbers: Mapping[object, int] = {key: n for n, key in enumerate(dict.fromkeys(keys))}
    if (count := len(numbers)) < 2:
        return None
    deviations = np.bincount([numbers[key] for key in keys], sizes - sizes.mean())
    error = np.sqrt((deviations**2).sum() * count / (count - 1)) / len(sizes)
    return float(stdtrit(count - 1, 0.975) * max(error, LEAST_SPREAD * limit / np.sqrt(count)))


def _stored(run: StoredRun, game_ids: Collection[str]) -> list[tuple[GameRow, bytes]]:
    positions = run.positions_of(game_ids)

    def rows(table: str, *columns: str) -> Iterator[dict[str, object]]:
        for batch in run.batches_at(table, positions, columns or None):
            yield from batch.to_pylist()

    pairs = map(dict.values, rows("commands", "game_id", "commands"))
    commands: dict[object, bytes] = dict(pairs)  # type: ignore[arg-type]
    games = {row["game_id"]: GameRow(**row) for row in rows("games")}  # type: ignore[arg-type]
    return [(row, commands.get(row.game_id, b"")) for row in sorted(games.values())]

"""How a game went: the chance to win, where it turned, and the battles."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from orchestrator.replay.review import Battle, Review

OPENING_SECONDS = 60
SWING = 0.12  # the least change in the chance that is a turning point
SWING_SECONDS = 30  # within which it happens
MAX_TURNING_POINTS = 6


class Result(Protocol):
    """A run's `GameRow`, or the same for a recorded game, whose outcome may be "unfinished"."""

    @property
    def game_id(self) -> str: ...
    @property
    def bot_a(self) -> str: ...
    @property
    def bot_b(self) -> str: ...
    @property
    def score_a(self) -> float: ...
    @property
    def outcome(self) -> str: ...
    @property
    def ticks(self) -> int: ...


@dataclass(frozen=True)
class TurningPoint:
    tick: int
    end: int
    before: float  # side A's chance to win
    after: float
    against: int  # the side whose chance fell
    told: str  # a clause from that side's point of view
    battle: Battle | None  # the fighting within the span that cost that side most


@dataclass(frozen=True)
class Story:
    ticks: Sequence[int]
    chance: Sequence[float]  # side A's, at each of the ticks
    turning_points: Sequence[TurningPoint]
    battles: Sequence[Battle]
    battle_word: str


def story_of(review: Review, row: Result, tick_seconds: float) -> Story:
    ticks, chance = (np.array(values) for values in review.chance())
    greatest = islice(_turning_points(review, ticks, chance, tick_seconds), MAX_TURNING_POINTS)
    points = sorted(greatest, key=lambda point: point.tick)
    battles = review.battles(0, row.ticks)
    if row.outcome not in ("forfeit", "drill", "unfinished"):
        chance[-1] = row.score_a
    return Story(ticks.tolist(), chance.round(3).tolist(), points, battles, review.battle_word)


def _turning_points(
    review: Review, ticks: NDArray[np.int64], chance: NDArray[np.float64], tick_seconds: float
) -> Iterator[TurningPoint]:
    """The swings that came from a fight, or of which half was never undone.

    In the opening the chance moves as it learns how each side plays, so only fights count there.
    """
    for first, last in swings(ticks * tick_seconds, chance):
        tick, end = int(ticks[first]), int(ticks[last])
        before, after = (round(float(chance[at]), 3) for at in (first, last))
        side = int(after > before)
        costly = [battle for battle in review.battles(tick, end) if battle.cost[side]]
        if battle := max(costly, key=lambda battle: battle.cost[side], default=None):
            yield TurningPoint(tick, end, before, after, side, battle.told[side], battle)
        elif tick * tick_seconds < OPENING_SECONDS:
            continue
        elif np.all((chance[last:] > (before + after) / 2) == side):
            told = f"{(end - tick) * tick_seconds:.0f} s later {review.standing(end, side)}"
            yield TurningPoint(tick, end, before, after, side, told, None)


def swings(seconds: NDArray[np.floating], chance: NDArray[np.float64]) -> Iterator[tuple[int, int]]:
    """The first and last index of the greatest changes, which do not overlap, greatest first."""
    starts = np.arange(len(chance))[:, None]
    reach = np.searchsorted(seconds, seconds + SWING_SECONDS, "right")[:, None] - 1
    # A game with few readings may have none within reach, and then the next one counts.
    reach = np.minimum(np.maximum(reach, starts + 1), len(chance) - 1)
    ends = np.minimum(starts + np.arange((reach - starts).max() + 1), reach)
    change = np.abs(chance[ends] - chance[starts])
    # Between two spans with nearly the same change, the shorter one is the better place to look.
    merit = change * (1 - 0.25 * np.minimum((seconds[ends] - seconds[starts]) / SWING_SECONDS, 1))
    merit[change < SWING] = 0
    while True:
        first, length = divmod(int(merit.argmax()), merit.shape[1])
        if not merit[first, length]:
            return
        last = int(ends[first, length])
        yield first, last
        merit[(starts < last) & (ends > first)] = 0

"""Elo by maximum likelihood (Bradley-Terry), marking the gaps that the games do not measure."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components

from orchestrator.analysis.circles import Circle, find_circles
from orchestrator.analysis.logistic import ELO_PER_LOGIT, Design, Pairings, fit
from orchestrator.analysis.results import NO_SEED, Flags, Floats, Ints, Results
from orchestrator.analysis.uncertainty import uncertainty


@dataclass(frozen=True)
class SideAdvantage:
    """What playing as `bot_a` is worth, with its 95% interval."""

    elo: float
    low: float
    high: float


class EloFit:
    """`table` has a row for each bot, best first within each pool.

    A *pool* is a set of bots linked by games. A *group* is a strongly connected component of the
    graph of who took points from whom. The likelihood has a finite maximum only within a group.
    """

    def __init__(self, results: Results, anchor: str | None = None) -> None:
        self.anchor = anchor
        self.maps = results.maps
        self.total_games = int(results.times.sum())
        self._results = results
        self._numbers = {bot: number for number, bot in enumerate(results.bots)}
        self._pairings = pairings = Pairings.of(results)
        self._points = np.zeros((len(results.bots),) * 2)
        self._points[pairings.a, pairings.b] = pairings.points
        self._points[pairings.b, pairings.a] += pairings.games - pairings.points
        np.fill_diagonal(self._points, 0)
        self._scored = sparse.csr_array(self._points)
        self._pool = connected_components(self._scored, connection="weak")[1]
        self._group = connected_components(self._scored, connection="strong")[1]
        self._within_group = self._group[pairings.a] == self._group[pairings.b]

        strength, games = self._fit()
        lead = pairings.design.lead(strength)
        self._uncertainty = uncertainty(
            results, pairings, pairings.design, lead, games, self._within_group
        )
        self._strength = strength
        self.table = self._tabulate()

    @property
    def bots(self) -> list[str]:
        return list(self.table["bot"])

    def chance_better(self, bot: str, other: str) -> float | None:
        """The chance that `bot` is the stronger, or None where the games do not say."""
        first, second = self._numbers[bot], self._numbers[other]
        met = self._points[first, second] + self._points[second, first] > 0
        if first == second or not (met or self._group[first] == self._group[second]):
            return None
        lead = self._strength[first] - self._strength[second]
        return self._uncertainty.chance_above(first, second, lead)

    def margin_of(self, weights: Mapping[str, float]) -> float:
        """Half the 95% interval of a weighted sum of ratings. Each pool's weights must sum to 0."""
        contrast = np.zeros(len(self._numbers))
        contrast[[self._numbers[bot] for bot in weights]] = list(weights.values())
        return ELO_PER_LOGIT * self._uncertainty.margin_of(contrast)

    def points_among(self, bots: Sequence[str]) -> Floats:
        """What the row took from the column. Bots without games may be among them."""
        order = [self._numbers.get(bot, -1) for bot in bots]
        return np.pad(self._points, (0, 1))[np.ix_(order, order)]

    @cached_property
    def better_than_next(self) -> list[float | None]:
        return [*map(self.chance_better, self.bots, self.bots[1:]), None]

    @cached_property
    def meetings(self) -> pd.DataFrame:
        """The number of games between each two bots."""
        return self._ranked(self._points + self._points.T).astype(int)

    @cached_property
    def cross_table(self) -> pd.DataFrame:
        """The row's share of the points against the column; missing where they never met."""
        games = self._points + self._points.T
        return self._ranked(self._points / np.where(games > 0, games, np.nan))

    @cached_property
    def challenger(self) -> str | None:
        """In a gauntlet, the one bot that met the others, who did not meet each other."""
        opponents = (self.meetings > 0).sum(axis=1)
        is_gauntlet = len(opponents) > 2 and opponents.sum() == 2 * opponents.max()
        return str(opponents.idxmax()) if is_gauntlet else None

    def record_of(self, bot: str) -> pd.DataFrame:
        """The bot's `wins`, `draws` and `losses` against each opponent that it met."""
        results = self._results
        won, drawn, lost = (
            self._ranked(results.per_pairing((results.score == score).astype(float)))
            for score in (1, 0.5, 0)
        )
        record = {
            "wins": won.T[bot] + lost[bot],
            "draws": drawn.T[bot] + drawn[bot],
            "losses": lost.T[bot] + won[bot],
        }
        return pd.DataFrame(record).astype(int)[self.meetings[bot] > 0]

    @cached_property
    def by_map(self) -> dict[str, Self]:
        results = self._results
        if len(results.maps) == 1:
            return {results.maps[0]: self}
        parts = {name: results.where(results.map == i) for i, name in enumerate(results.maps)}
        return {
            name: type(self)(part, self.anchor if self.anchor in part.bots else None)
            for name, part in parts.items()
        }

    @cached_property
    def by_side(self) -> pd.DataFrame:
        """Each bot's share of the points as `bot_a` and as `bot_b`."""
        games = self._ranked(self._results.per_pairing(1))
        points = self._ranked(self._results.per_pairing(self._results.score))
        as_a = points.sum(axis=1) / games.sum(axis=1)
        return pd.DataFrame({"a": as_a, "b": 1 - points.sum() / games.sum()})

    @cached_property
    def side_advantage(self) -> SideAdvantage | None:
        """None unless some bots of one group met from both sides."""
        pairings = self._pairings
        telling = self._within_group & ((pairings.swapped >= 0) | (pairings.a == pairings.b))
        if not telling.any():
            return None
        design = replace(pairings.design, side=telling.astype(float))
        draw = telling / telling.sum()  # keeps the answer finite if one side won every game
        games = pairings.games * telling + draw
        fitted = fit(design, pairings.points * telling + draw / 2, games)
        spread = uncertainty(self._results, pairings, design, design.lead(fitted), games, telling)
        margin = spread.margins(np.zeros((len(fitted), len(fitted))))[-1]
        return SideAdvantage(*(ELO_PER_LOGIT * (fitted[-1] + m) for m in (0, -margin, margin)))

    @cached_property
    def circles(self) -> list[Circle]:
        """For each pool whose bots beat each other in a circle, the cycles and the mixture."""
        games_per_observation = 1 if (self._results.seed == NO_SEED).all() else 2
        return find_circles(self.table, self.cross_table, self.meetings / games_per_observation)

    def __repr__(self) -> str:
        return self.table.round(2).to_string(index=False)

    def _fit(self) -> tuple[Floats, Floats]:
        """Return the strengths in logits, and each pairing's games, imaginary draws included."""
        pairings, group, within = self._pairings, self._group.astype(np.int64), self._within_group
        strength = fit(pairings.design, pairings.points * within, pairings.games * within)
        if within.all():
            return strength, pairings.games
        # Between groups, the maximum-likelihood gap is infinite. Add one imaginary draw between
        # each two groups that met, and fit only a shift for each group, so that the differences
        # inside a group stay the same.
        ends = np.sort([group[pairings.a], group[pairings.b]], axis=0)
        link = ends[0] * len(group) + ends[1]
        draw = pairings.games / np.bincount(link, pairings.games)[link] * ~within
        shift = fit(
            Design(group[pairings.a], group[pairings.b], int(group.max()) + 1),
            pairings.points * ~within + draw / 2,
            pairings.games * ~within + draw,
            offset=pairings.design.lead(strength),
        )
        return strength + shift[group], pairings.games + draw

    def _tabulate(self) -> pd.DataFrame:
        results, size = self._results, len(self._pool)
        elo = ELO_PER_LOGIT * self._strength
        reference = np.zeros((size, size))
        bound = np.full(size, "", object)
        for pool in range(self._pool.max() + 1):
            members = self._pool == pool
            anchor = members & [bot == self.anchor for bot in results.bots]
            elo[members] -= elo[anchor if anchor.any() else members].mean()
            # Intervals are relative to the largest group. Otherwise one bot that loses every game
            # would widen the intervals of all the others.
            ranked = self._group[members][np.argsort(-elo[members], kind="stable")]
            largest = self._group == ranked[np.argmax(np.bincount(ranked)[ranked])]
            base = anchor if anchor.any() else largest
            if anchor.any() or base.sum() > 1:
                bound[members] = self._bounds(int(np.argmax(base)))[members]
            else:
                base = members
                scored, conceded = self._points.sum(axis=1) > 0, self._points.sum(axis=0) > 0
                bound[members] = _name_bounds(scored & ~conceded, conceded & ~scored)[members]
            reference[members] = base / base.sum()

        margin = ELO_PER_LOGIT * self._uncertainty.margins(reference)
        elo = elo.round(6) + 0.0  # so that equal bots tie, and no zero is negative
        # A game against itself counts once.
        pairings = self._pairings
        alone = np.bincount(pairings.a, pairings.games * (pairings.a == pairings.b), size)
        games = (self._points + self._points.T).sum(axis=1) + alone
        # Few games end in these ways, so only those rows are summed.
        ended = results.rows((results.forfeit != 0) | (results.tick_limit != 0))
        once = np.where(ended.a == ended.b, 0.5, 1.0)
        forfeit, tick_limit = ended.forfeit * once, ended.tick_limit * once
        table = pd.DataFrame(
            {
                "bot": results.bots,
                "elo": elo,
                "low": elo - margin,
                "high": elo + margin,
                "games": games.astype(int),
                "score": (self._points.sum(axis=1) + alone / 2) / games,
                "forfeits": ended.per_bot(forfeit * (ended.score < 1), forfeit * (ended.score > 0))
                / games,
                "tick_limits": ended.per_bot(tick_limit, tick_limit) / games,
                "pool": self._pool,
                "group": self._group,
                "bound": bound,
            }
        ).sort_values(["pool", "elo", "bot"], ascending=[True, False, True], ignore_index=True)
        return table.assign(pool=table["pool"] + 1, group=pd.factorize(table["group"])[0] + 1)

    def _bounds(self, base: int) -> np.ndarray:
        """Which ends of each bot's interval the games bound, relative to the group of `base`."""
        above, below = np.zeros((2, len(self._group)), bool)
        above[breadth_first_order(self._scored.T, base, return_predecessors=False)] = True
        below[breadth_first_order(self._scored, base, return_predecessors=False)] = True
        return _name_bounds(above, below)

    def _ranked(self, matrix: Floats) -> pd.DataFrame:
        order: Ints = np.array([self._numbers[bot] for bot in self.bots])
        return pd.DataFrame(matrix[np.ix_(order, order)], self.bots, self.bots)


def _name_bounds(low_holds: Flags, high_holds: Flags) -> np.ndarray:
    return np.select(
        [low_holds & high_holds, low_holds, high_holds], ["", "lower", "upper"], "open"
    )

"""The causes of a bot's losses and of its draws: each of the game's faults, over its games."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from orchestrator.explanations.listing import SCORES
from orchestrator.explanations.measuring import Measured, mean_of
from orchestrator.replay.review import Fault
from orchestrator.report.wording import percent

MARKED = 1.5  # times its limit, from which a fault is blamed for what it can lead to
# A few games can agree by luck, so their spread is taken to be at least this share of the limit.
LEAST_SPREAD = 0.5


@dataclass(frozen=True)
class Cause:
    cause: str
    account: str | None  # that it drains
    result: str  # of the games that it was measured in: "loss" or "draw"
    size: float  # the mean share in those games
    low: float | None  # its 95% interval, which needs at least two observations
    high: float | None
    limit: float  # the most that sound play shows
    weight: float  # the size in multiples of the limit, plus that of its effects
    games: int
    in_wins: float | None  # the mean in its wins
    in_opponents: float  # its opponents' mean in those games
    game_id: str  # the game and tick that show it best
    tick: int
    text: str
    follows: str | None = None  # a weightier cause that can bring this one about

    @property
    def is_named(self) -> bool:
        return self.size > self.limit and self.low is not None and self.low > self.limit / 2


def weigh(games: Sequence[Measured]) -> list[Cause]:
    """Every fault, for losses and for draws. Whichever were more common come first."""
    scores = [game.score for game in games]
    results = sorted(("loss", "draw"), key=lambda result: -scores.count(SCORES[result]))
    return [cause for result in results for cause in _weigh(games, result)]


def weights_of(sizes: Mapping[Fault, float]) -> dict[Fault, float]:
    """Each size in multiples of its limit, greatest first.

    A marked fault is also credited with its effects, so that it always outweighs them.
    """
    own = {fault: size / fault.limit for fault, size in sizes.items()}
    weights = {
        root: weight + sum(own[effect] for effect in own if _is_root(root, sizes[root], effect))
        for root, weight in own.items()
    }
    return dict(sorted(weights.items(), key=lambda item: -item[1]))


def _is_root(fault: Fault, size: float, effect: Fault) -> bool:
    return size >= MARKED * fault.limit and effect.name in fault.leads_to


def _weigh(games: Sequence[Measured], result: str) -> list[Cause]:
    """First the faults that are named as causes, then the others, weightiest first."""
    faults = dict.fromkeys(m.fault for g in games if g.score == SCORES[result] for m in g.own)
    causes = {fault: _cause(fault, games, result) for fault in faults}
    weights = weights_of({fault: cause.size for fault, cause in causes.items() if cause.is_named})
    named = []
    for fault, weight in weights.items():
        roots = (root.name for root in weights if _is_root(root, causes[root].size, fault))
        named.append(replace(causes[fault], weight=weight, follows=next(roots, None)))
    return named + sorted(
        (c for c in causes.values() if not c.is_named), key=lambda cause: -cause.weight
    )


def _cause(fault: Fault, games: Sequence[Measured], result: str) -> Cause:
    own = [(game, measure) for game in games for measure in game.own if measure.fault is fault]
    chosen = [(game, measure) for game, measure in own if game.score == SCORES[result]]
    in_wins = [measure.size for game, measure in own if game.score == 1]
    opposing = [m.size for game, _ in chosen for m in game.opposing if m.fault is fault]
    sizes = [measure.size for _, measure in chosen]
    size, low, high = mean_of(sizes, [game for game, _ in chosen], LEAST_SPREAD * fault.limit)
    example, shown = chosen[sizes.index(max(sizes))]
    return Cause(
        cause=fault.name,
        account=fault.account,
        result=result,
        size=size,
        low=None if low is None else max(low, 0.0),
        high=None if high is None else min(high, 1.0),
        limit=fault.limit,
        weight=size / fault.limit,
        games=len(chosen),
        in_wins=fmean(in_wins) if in_wins else None,
        in_opponents=fmean(opposing) if opposing else 0.0,
        game_id=example.game_id,
        tick=shown.tick,
        text=fault.phrase.format(percent(size)),
    )

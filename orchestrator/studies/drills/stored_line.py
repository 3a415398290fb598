"""How a stored game went on from the moment at which a drill takes it over."""

import numpy as np

from orchestrator.replay.review import Review
from orchestrator.replay.story import Result, is_defeat
from orchestrator.text import clock


def until_defeat(review: Review, side: int, tick: int, longest: int) -> int:
    """The ticks to the end of the side's next defeat, if that comes within `longest`.

    A rich side soon replaces an army, so a later score would hide the loss.
    """
    end = min((b.end for b in review.battles() if b.end > tick and is_defeat(b, side)), default=0)
    readings = np.asarray(review.lead()[0])
    return min(int(readings[readings >= end][0]) - tick, longest) if end else longest


def line_of(review: Review, row: Result, side: int, tick: int, ticks: int, seconds: float) -> str:
    """With the drill's default score: the side's share of worth, or 0 or 100 once it is decided."""
    before, after = (
        100 * w[side] / max(sum(w), 1) for w in map(review.worth, (tick, tick + ticks))
    )
    if row.outcome == "decided" and row.ticks <= tick + ticks:
        after = 100 * abs(side - row.score_a)
    return (
        f"The drill lasts {clock(ticks * seconds)}. In the stored game, "
        f"{(row.bot_a, row.bot_b)[side]} went from {before:.0f} to {after:.0f} points in that time."
    )

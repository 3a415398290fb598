"""Shares the time of the confirmation among the finalists."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

from orchestrator.studies.probing.search import Candidate

FEWEST_GAMES, MOST_GAMES = 12, 400  # for one finalist


def share_out(
    finalists: Sequence[Candidate],
    cost: Callable[[Candidate], float],
    seconds: float,
    required: Collection[Candidate] = (),
    hopeless: Collection[Candidate] = (),
) -> dict[Candidate, int]:
    """The number of games for each finalist that there is time for, in the order given.

    Each opponent's best map comes before any opponent's second. The first finalist always plays,
    and so do those that are `required`. The `hopeless` get only the fewest games.
    """
    seen: Counter[int] = Counter()
    places = {}
    for finalist in finalists:
        places[finalist] = seen[finalist.family]
        seen[finalist.family] += 1
    weights: dict[Candidate, int] = {}
    for finalist in sorted(finalists, key=places.__getitem__):
        if (
            (least := FEWEST_GAMES * cost(finalist)) <= seconds
            or not weights
            or finalist in required
        ):
            seconds -= least
            weights[finalist] = 0 if finalist in hopeless else 1 if places[finalist] else 2
    share = max(seconds, 0) / max(sum(weights.values()), 1)
    return {
        finalist: min(FEWEST_GAMES + int(share * weights[finalist] / cost(finalist)), MOST_GAMES)
        for finalist in finalists
        if finalist in weights
    }

"""Puts root causes before their effects."""

from collections.abc import Mapping

from orchestrator.replay.review import Fault

MARKED = 1.5  # times its limit, from which a fault is blamed for what it can lead to


def weights_of(sizes: Mapping[Fault, float]) -> dict[Fault, float]:
    """Each size in multiples of its limit, greatest first.

    A marked fault is also credited with its effects, so that it always outweighs them.
    """
    own = {fault: size / fault.limit for fault, size in sizes.items()}
    weights = {
        root: weight + sum(own[effect] for effect in own if is_root(root, sizes[root], effect))
        for root, weight in own.items()
    }
    return dict(sorted(weights.items(), key=lambda item: -item[1]))


def is_root(fault: Fault, size: float, effect: Fault) -> bool:
    return size >= MARKED * fault.limit and effect.name in fault.leads_to

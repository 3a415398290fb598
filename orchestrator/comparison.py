"""`orchestrate compare` for Python."""

from collections.abc import Sequence
from typing import Any

from orchestrator.studies.comparing.study import Comparison, open_comparison
from orchestrator.tournament.bots.naming import BotName


def compare(
    new: BotName, old: BotName, against: str | Sequence[BotName] = (), **options: Any
) -> Comparison:
    """`options` are those of `orchestrate compare`, by the same names."""
    with open_comparison(new, old, against, **options) as comparison:
        for _ in comparison.play():
            pass
    return comparison

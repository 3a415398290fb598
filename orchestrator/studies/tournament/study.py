"""Plays the games of a tournament that its run lacks."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from orchestrator.errors import ArenaError
from orchestrator.progress import Progress
from orchestrator.studies.options import Options, check_same_conditions
from orchestrator.studies.study import Study
from orchestrator.text import did_you_mean
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.entrant import Entrant
from orchestrator.tournament.bots.naming import BotName, split_names
from orchestrator.tournament.options import DEFAULT_SEEDS
from orchestrator.tournament.plan import FORMATS, Plan


@contextmanager
def open_tournament(
    bots: str | Sequence[BotName],
    options: Options,
    seeds: int = DEFAULT_SEEDS,
    format: str = "round-robin",
) -> Iterator[TournamentStudy]:
    if format not in FORMATS:
        raise ArenaError(f"There is no format {format!r}. {did_you_mean(format, FORMATS)}")
    opponent = options.drill_opponent
    pairing = _against_the_last if opponent else FORMATS[format]
    entrants, plan = options.plan([*split_names(bots), *opponent], seeds, pairing)
    with options.arena("tournament") as arena:
        check_same_conditions(arena, plan.conditions)
        arena.note_plan(request_of(arena, format, entrants, plan))
        options.announce(arena, plan)
        yield TournamentStudy(arena, plan)


def request_of(arena: Arena, format: str, bots: Sequence[Entrant], plan: Plan) -> dict[str, Any]:
    """As the manifest's `plans` hold it."""
    return {
        "format": format,
        "bots": [arena.label(bot) for bot in bots],
        "maps": [source.name for source in plan.maps],
        "seed": plan.seeds.start,
        "seeds": len(plan.seeds),
    }


class TournamentStudy(Study):
    kind = "tournament"

    def __init__(self, arena: Arena, plan: Plan) -> None:
        super().__init__(arena, len(plan))
        self.plan = plan

    def play(self) -> Generator[Progress, None, None]:
        arena, plan = self.arena, self.plan
        self.done = sum(1 for _ in islice(filter(arena.__contains__, plan), len(arena)))
        yield self.progress("Playing")
        for _ in self.results((spec for spec in plan if spec not in arena) if self.done else plan):
            if arena.withdrawn != set(arena.manifest.plans[-1].get("withdrawn", ())):
                arena.note_plan(arena.manifest.plans.pop() | {"withdrawn": sorted(arena.withdrawn)})
            yield self.progress("Playing")


def _against_the_last(bots: Sequence[Entrant]) -> list[tuple[Entrant, Entrant]]:
    return [(bot, bots[-1]) for bot in bots[:-1]]

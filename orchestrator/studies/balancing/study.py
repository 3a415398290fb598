"""Plays a round robin, and the game's staged fights, under each variant of the rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from orchestrator.errors import ArenaError
from orchestrator.game import HasFights, HasMicroFights
from orchestrator.installed import installed_bots, load_game
from orchestrator.progress import Progress
from orchestrator.studies.balancing.notes import Fight, Notes
from orchestrator.studies.balancing.variants import (
    Changes,
    Variants,
    combinations_of,
    conditions_of,
)
from orchestrator.studies.options import Options
from orchestrator.studies.study import Study
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.naming import BotName
from orchestrator.tournament.plan import FORMATS, Plan

MAX_BOTS = 20  # each resample fits their ratings and mixture anew
FIGHT_SEEDS = 100  # at most; a fight varies far less than a game
MICRO_FIGHT_SEEDS = 20  # fewer, since these fights take much longer

Staging = Callable[[str, int], Mapping[tuple[str, str], float]]


@contextmanager
def open_balance(
    changes: Changes,
    options: Options,
    variants: Variants | None,
    bots: str | Sequence[BotName] | None,
    seeds: int,
) -> Iterator[BalanceStudy]:
    game = load_game(options.game)
    if bots is None:
        bots = game.strategies or sorted(installed_bots(game))
    wanted = {**combinations_of(changes), **(variants or {})}
    entrants, plan = options.plan(bots, seeds, FORMATS["round-robin"])
    if len(entrants) > MAX_BOTS:
        raise ArenaError(f"{len(entrants):,} strategies are more than the limit of {MAX_BOTS}.")
    conditions = conditions_of(game, plan.conditions, wanted)
    with options.arena("balance") as arena:
        options.announce(arena, replace(plan, seeds=range(len(conditions) * seeds)))
        yield BalanceStudy(
            arena, {name: replace(plan, conditions=c) for name, c in conditions.items()}
        )


class BalanceStudy(Study):
    kind = "balance"

    def __init__(self, arena: Arena, plans: Mapping[str, Plan]) -> None:
        super().__init__(arena, sum(map(len, plans.values())))
        self._plans = plans

    def play(self) -> Generator[Progress, None, None]:
        arena, plans = self.arena, self._plans
        yield self.progress("Staging fights")
        notes = Notes({name: [] for name in plans})
        if isinstance(arena.game, HasFights):
            notes.fights = self._fights(arena.game.fights, FIGHT_SEEDS)
        if isinstance(arena.game, HasMicroFights):
            notes.micro_fights = self._fights(arena.game.micro_fights, MICRO_FIGHT_SEEDS)
        self.save(notes, plans)
        # In step, so that a run that stops early holds the same seeds of every variant.
        specs = (spec for alike in zip(*plans.values(), strict=True) for spec in alike)
        for _ in self.results(specs):
            yield self.progress(f"Playing {len(plans)} variants")
        if arena.unplayed:
            withdrawn = f" Withdrawn: {', '.join(sorted(arena.withdrawn))}." * bool(arena.withdrawn)
            raise ArenaError(f"{arena.unplayed:,} games were left unplayed.{withdrawn}")

    def _fights(self, stage: Staging, seeds: int) -> dict[str, list[Fight]]:
        fights = {}
        for name, plan in self._plans.items():
            scores: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
            for seed in plan.seeds[:seeds]:
                for pair, score in stage(plan.conditions.rules, seed).items():
                    scores[pair].append(round(score, 4))
            fights[name] = [Fight(*pair, found) for pair, found in scores.items()]
        return fights

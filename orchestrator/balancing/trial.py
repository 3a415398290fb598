"""Plays a round robin, and the game's staged fights, under each variant of the rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import msgspec
from rich.console import Console

from orchestrator.balancing.notes import Fight, Notes
from orchestrator.balancing.variants import Changes, Variants, combinations_of, conditions_of
from orchestrator.errors import ArenaError
from orchestrator.game import HasFights, HasStrategies
from orchestrator.installed import DEFAULT_GAME, installed_bots, load_game
from orchestrator.store.manifest import Study
from orchestrator.studies.folder import earlier_study
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.naming import BotName
from orchestrator.tournament.plan import Plan
from orchestrator.tournament.tournament import Tournament, announce, games_bar

if TYPE_CHECKING:
    from orchestrator.balancing.result import Balance

SEEDS = 100
MAX_BOTS = 20  # each resample fits their ratings and mixture anew
FIGHT_SEEDS = 100  # at most; a fight varies far less than a game


def balance(changes: Changes = (), **options: Any) -> Balance:
    """`changes` holds each rule's values, as `--set` does; `variants` names sets of changes.

    The other `options` are those of `orchestrate balance`, by the same names.
    """
    from orchestrator.balancing.result import Balance

    with open_trial(changes, **options) as trial:
        trial.play(Console(stderr=True))
        return Balance(trial.arena.run())


@contextmanager
def open_trial(
    changes: Changes = (),
    variants: Variants | None = None,
    bots: str | Sequence[BotName] | None = None,
    seeds: int = SEEDS,
    **options: Any,
) -> Iterator[Trial]:
    game = load_game(options.get("game", DEFAULT_GAME))
    if bots is None:
        bots = game.strategies if isinstance(game, HasStrategies) else sorted(installed_bots(game))
    wanted = {**combinations_of(changes), **(variants or {})}
    tournament = Tournament(bots, seeds=seeds, format="round-robin", **options)
    _, entrants, plan = tournament.check()
    if len(entrants) > MAX_BOTS:
        raise ArenaError(f"{len(entrants):,} strategies are more than the limit of {MAX_BOTS}.")
    conditions = conditions_of(game, plan.conditions, wanted)
    with tournament.arena(game) as arena:
        earlier_study(arena, "balance")
        announce(arena, replace(plan, seeds=range(len(conditions) * seeds)), tournament.workers)
        yield Trial(arena, {name: replace(plan, conditions=c) for name, c in conditions.items()})


class Trial:
    def __init__(self, arena: Arena, plans: Mapping[str, Plan]) -> None:
        self.arena, self._plans = arena, plans

    def play(self, console: Console) -> None:
        arena, plans = self.arena, self._plans
        with games_bar(console) as bar:
            task = bar.add_task("Staging fights", total=sum(map(len, plans.values())))
            notes = Notes({name: self._fights(plan) for name, plan in plans.items()})
            subsets = {name: arena.subset(plan) for name, plan in plans.items()}
            arena.note_study(Study("balance", subsets, msgspec.to_builtins(notes)))

            bar.update(task, description=f"Playing {len(plans)} variants")
            # In step, so that a run that stops early holds the same seeds of every variant.
            specs = (spec for alike in zip(*plans.values(), strict=True) for spec in alike)
            with closing(arena.play(specs)) as games:
                for _ in games:
                    bar.advance(task)
        if arena.unplayed:
            withdrawn = f" Withdrawn: {', '.join(sorted(arena.withdrawn))}." * bool(arena.withdrawn)
            raise ArenaError(f"{arena.unplayed:,} games were left unplayed.{withdrawn}")

    def _fights(self, plan: Plan) -> list[Fight]:
        scores: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
        if isinstance(game := self.arena.game, HasFights):
            for seed in plan.seeds[:FIGHT_SEEDS]:
                for pair, score in game.fights(plan.conditions.rules, seed).items():
                    scores[pair].append(round(score, 4))
        return [Fight(*pair, found) for pair, found in scores.items()]

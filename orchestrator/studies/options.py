"""The options that all commands which play games share, and how they are checked."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import cached_property
from os import PathLike
from typing import Any, Self

from orchestrator.errors import ArenaError
from orchestrator.game import Conditions, Setup
from orchestrator.installed import DEFAULT_GAME, load_game
from orchestrator.studies.drills.freezing import FoundDrill, find_drill, sample_of
from orchestrator.studies.drills.naming import DrillName
from orchestrator.studies.drills.rehearsal import rehearse
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.entrant import Entrant
from orchestrator.tournament.bots.naming import BotName
from orchestrator.tournament.bots.registry import find_bots
from orchestrator.tournament.estimate import estimate
from orchestrator.tournament.labels import conditions_hash
from orchestrator.tournament.options import FIRST_SEED, Limits, make_conditions
from orchestrator.tournament.plan import (
    MapNames,
    Pairing,
    Plan,
    check_maps,
    find_maps,
    seed_range,
)

SHARING = {"tournament", "drill", "compare"}  # the kinds that may play into one another's runs


@dataclass
class Options:
    """By their names on the command line."""

    maps: MapNames | None = None
    seed: int = FIRST_SEED
    drill: DrillName | None = None
    game: str = DEFAULT_GAME
    rules: str | PathLike[str] | None = None
    max_ticks: int | None = None
    teams: bool = False
    online: bool = False
    realtime: bool = False
    out: str | PathLike[str] | None = None
    workers: int | None = None
    address: str | None = None
    turn_timeout: float = Limits.turn_timeout
    memory_limit: float = Limits.memory_limit

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        """From a command's arguments, of which it takes those that it knows."""
        return cls(**{f.name: arguments[f.name] for f in fields(cls) if f.name in arguments})

    @property
    def limits(self) -> Limits:
        return Limits(self.turn_timeout, self.memory_limit)

    @cached_property
    def found_drill(self) -> FoundDrill | None:
        if self.drill is None:
            return None
        if self.teams:
            raise ArenaError("--teams cannot go with --drill, whose position settles the players.")
        game = load_game(self.game)
        found = find_drill(
            game, self.drill, self.maps, self.rules, self.max_ticks, self.online, self.realtime
        )
        rehearse(game, Setup(found.maps[0], seed_range(self.seed, 1)[0], found.conditions))
        return found

    @property
    def drill_opponent(self) -> list[str]:
        """The bot that the drill has everybody play against, if it has one."""
        return [drill.opponent] if (drill := self.found_drill) and drill.opponent else []

    def plan(
        self,
        names: str | Sequence[BotName],
        seeds: int,
        pairing: Pairing,
        vet: Callable[[list[Entrant], Plan], object] = lambda bots, plan: None,
    ) -> tuple[list[Entrant], Plan]:
        """Raise any mistake in the options, before Ray starts or a folder is made.

        `vet` raises a study's own, before outside bots are tried out.
        """
        game, limits, chosen = load_game(self.game), self.limits, seed_range(self.seed, seeds)
        if self.found_drill:
            conditions, maps, _ = self.found_drill
        else:
            maps = find_maps(game, self.maps)
            conditions = make_conditions(
                game, self.rules, self.max_ticks, self.teams, self.online, self.realtime
            )
        check_maps(game, maps, conditions)
        sample = sample_of(game, Setup(maps[0], chosen[0], conditions))

        def plan_of(bots: list[Entrant]) -> Plan:
            if len(bots) < 2:
                raise ArenaError(
                    "A tournament needs two bots or more. Name one twice for self-play."
                )
            return Plan(list(pairing(bots)), maps, chosen, conditions)

        bots = find_bots(
            game, names, limits, self.workers == 0, sample, lambda bots: vet(bots, plan_of(bots))
        )
        return bots, plan_of(bots)

    @contextmanager
    def arena(self, kind: str) -> Iterator[Arena]:
        """The run, which is refused if it belongs to another kind."""
        with Arena(
            load_game(self.game), self.out, self.workers, self.address, self.limits
        ) as arena:
            owner = arena.manifest.kind
            # A study may take over a run that has no games, and writes its own record there.
            is_free = kind not in SHARING and not len(arena) and owner != "league"
            if not (owner == kind or {owner, kind} <= SHARING or is_free):
                name = (
                    "a tournament" if owner in ("tournament", "drill") else f"`orchestrate {owner}`"
                )
                raise ArenaError(f"{arena.path} belongs to {name}. Use another --out.")
            yield arena

    def announce(self, arena: Arena, plan: Plan) -> None:
        if not len(arena) and (expectation := estimate(arena.game, plan, self.workers)):
            arena.notify(expectation)


def check_same_conditions(arena: Arena, conditions: Conditions) -> None:
    """Refuse to add games to a run with which they could not be pooled."""
    known = arena.manifest.conditions
    if len(arena) and conditions_hash(arena.game, conditions) not in known:
        before = next(iter(known.values()))
        keys = [option.name for option in fields(conditions)]
        changed = [key for key in keys if getattr(conditions, key) != getattr(before, key)]
        if before.drill and conditions.drill and before.drill.name == conditions.drill.name:
            if before.drill.fingerprint != conditions.drill.fingerprint:
                raise ArenaError(
                    f"The drill {before.drill.name} has changed since {arena.path} was played, "
                    "and the scores of different drills are never pooled. Use another --out."
                )
            changed = [key for key in changed if key != "drill"]
        changed = ["drill"] if "drill" in changed else changed
        what = ", ".join(f"--{key.replace('_', '-')}" for key in changed) or "simulation version"
        raise ArenaError(
            f"{arena.path} was played with a different {what}, and such games are never pooled. "
            "Use the same options, or another --out."
        )

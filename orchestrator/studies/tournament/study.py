"""A whole tournament: check what was asked for, then play what the run lacks."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import islice
from os import PathLike
from typing import Any

from orchestrator.errors import ArenaError
from orchestrator.game import Conditions, Game, Setup
from orchestrator.installed import DEFAULT_GAME, load_game
from orchestrator.progress import Progress
from orchestrator.studies.drills.freezing import FoundDrill, find_drill, sample_of
from orchestrator.studies.drills.naming import DrillName
from orchestrator.studies.drills.rehearsal import rehearse
from orchestrator.text import did_you_mean
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.entrant import Entrant
from orchestrator.tournament.bots.naming import BotName, split_names
from orchestrator.tournament.bots.registry import find_bots
from orchestrator.tournament.estimate import estimate
from orchestrator.tournament.labels import conditions_hash
from orchestrator.tournament.options import DEFAULT_SEEDS, FIRST_SEED, Limits, make_conditions
from orchestrator.tournament.plan import FORMATS, MapNames, Plan, check_maps, find_maps, seed_range


@dataclass
class Tournament:
    """The options of `orchestrate`, by the same names."""

    bots: str | Sequence[BotName]
    maps: MapNames | None = None
    seeds: int = DEFAULT_SEEDS
    seed: int = FIRST_SEED
    out: str | PathLike[str] | None = None
    workers: int | None = None
    address: str | None = None
    format: str = "round-robin"
    game: str = DEFAULT_GAME
    rules: str | PathLike[str] | None = None
    max_ticks: int | None = None
    teams: bool = False
    online: bool = False
    realtime: bool = False
    turn_timeout: float = Limits.turn_timeout
    memory_limit: float = Limits.memory_limit
    drill: DrillName | None = None
    _adds_opponent: bool = field(default=True, init=False, repr=False)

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

    def name_bots(self, bots: Sequence[BotName]) -> None:
        """For a study, which names the opponents itself, even where a drill has one."""
        self.bots, self._adds_opponent = bots, False

    def check(self) -> tuple[Game, list[Entrant], Plan]:
        """Raise any mistake in the options, before Ray starts or a folder is made."""
        game = load_game(self.game)
        if self.format not in FORMATS:
            hint = did_you_mean(self.format, FORMATS)
            raise ArenaError(f"There is no format {self.format!r}. {hint}")
        limits = Limits(self.turn_timeout, self.memory_limit)
        seeds = seed_range(self.seed, self.seeds)
        if self.found_drill:
            conditions, maps, _ = self.found_drill
        else:
            maps = find_maps(game, self.maps)
            conditions = make_conditions(
                game, self.rules, self.max_ticks, self.teams, self.online, self.realtime
            )
        check_maps(game, maps, conditions)
        sample = sample_of(game, Setup(maps[0], seeds[0], conditions))
        opponent = self.drill_opponent if self._adds_opponent else []
        names = [*split_names(self.bots), *opponent]
        bots = find_bots(game, names, limits, self.workers == 0, sample)
        if len(bots) < 2:
            raise ArenaError("A tournament needs two bots or more. Name one twice for self-play.")
        pairs = [(bot, bots[-1]) for bot in bots[:-1]] if opponent else FORMATS[self.format](bots)
        return game, bots, Plan(list(pairs), maps, seeds, conditions)

    def arena(self, game: Game) -> Arena:
        """For a study. One that can use a drill says so by calling `name_bots`."""
        if self.drill is not None and self._adds_opponent:
            raise ArenaError("Only tournaments, compare and tune take a drill.")
        return self._arena(game)

    def _arena(self, game: Game) -> Arena:
        limits = Limits(self.turn_timeout, self.memory_limit)
        return Arena(game, self.out, self.workers, self.address, limits)

    @contextmanager
    def open(self, estimates_time: bool = True) -> Iterator[tuple[Arena, Plan]]:
        game, bots, plan = self.check()
        with self._arena(game) as arena:
            if study := arena.manifest.study:
                raise ArenaError(
                    f"{arena.path} belongs to `orchestrate {study.command}`. Use another --out."
                )
            check_same_conditions(arena, plan.conditions)
            request = {
                "format": self.format,
                "bots": [arena.label(bot) for bot in bots],
                "maps": [source.name for source in plan.maps],
                "seed": int(self.seed),
                "seeds": int(self.seeds),
            }
            note_latest(arena, request)
            if estimates_time:
                announce(arena, plan, self.workers)
            yield arena, plan


def note_latest(arena: Arena, request: dict[str, Any]) -> None:
    """Make it the last of the manifest's plans, even if it was asked for before."""
    if request in arena.manifest.plans:
        arena.manifest.plans.remove(request)
    arena.note_plan(request)


def announce(arena: Arena, plan: Plan, workers: int | None) -> None:
    if not len(arena) and (expectation := estimate(arena.game, plan, workers)):
        arena.notify(expectation)


def play_missing(arena: Arena, plan: Plan) -> Generator[Progress, None, None]:
    stored = sum(1 for _ in islice(filter(arena.__contains__, plan), len(arena)))
    missing = (spec for spec in plan if spec not in arena) if stored else plan
    yield Progress("Playing", stored, total := len(plan))
    with closing(arena.play(missing)) as games:
        for done, _ in enumerate(games, stored + 1):
            yield Progress("Playing", done, total)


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

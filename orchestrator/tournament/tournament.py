"""A whole tournament: check what was asked for, then play what the run lacks."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from itertools import islice
from os import PathLike

from orchestrator.errors import ArenaError
from orchestrator.game import Conditions, Game, Setup
from orchestrator.installed import DEFAULT_GAME, load_game
from orchestrator.progress import Progress
from orchestrator.text import did_you_mean
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.entrant import Entrant
from orchestrator.tournament.bots.naming import BotName
from orchestrator.tournament.bots.registry import find_bots
from orchestrator.tournament.estimate import estimate
from orchestrator.tournament.labels import conditions_hash
from orchestrator.tournament.options import DEFAULT_SEEDS, FIRST_SEED, Limits, make_conditions
from orchestrator.tournament.plan import FORMATS, MapNames, Plan, find_maps, seed_range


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

    def check(self) -> tuple[Game, list[Entrant], Plan]:
        """Raise any mistake in the options, before Ray starts or a folder is made."""
        game = load_game(self.game)
        if self.format not in FORMATS:
            hint = did_you_mean(self.format, FORMATS)
            raise ArenaError(f"There is no format {self.format!r}. {hint}")
        limits = Limits(self.turn_timeout, self.memory_limit)
        maps, seeds = find_maps(game, self.maps), seed_range(self.seed, self.seeds)
        conditions = make_conditions(
            game, self.rules, self.max_ticks, self.teams, self.online, self.realtime
        )
        sample = Setup(maps[0], seeds[0], conditions)
        bots = find_bots(game, self.bots, limits, self.workers == 0, sample)
        if len(bots) < 2:
            raise ArenaError("A tournament needs two bots or more. Name one twice for self-play.")
        return game, bots, Plan(list(FORMATS[self.format](bots)), maps, seeds, conditions)

    def arena(self, game: Game) -> Arena:
        limits = Limits(self.turn_timeout, self.memory_limit)
        return Arena(game, self.out, self.workers, self.address, limits)

    @contextmanager
    def open(self, estimates_time: bool = True) -> Iterator[tuple[Arena, Plan]]:
        game, bots, plan = self.check()
        with self.arena(game) as arena:
            if study := arena.manifest.study:
                raise ArenaError(
                    f"{arena.path} belongs to `orchestrate {study.command}`. Use another --out."
                )
            check_same_conditions(arena, plan.conditions)
            arena.note_plan(
                {
                    "format": self.format,
                    "bots": [arena.label(bot) for bot in bots],
                    "maps": [source.name for source in plan.maps],
                    "seed": int(self.seed),
                    "seeds": int(self.seeds),
                }
            )
            if estimates_time:
                announce(arena, plan, self.workers)
            yield arena, plan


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
        before = asdict(next(iter(known.values())))
        changed = [key for key, value in asdict(conditions).items() if value != before[key]]
        what = ", ".join(f"--{key.replace('_', '-')}" for key in changed) or "simulation version"
        raise ArenaError(
            f"{arena.path} was played with a different {what}, and such games are never pooled. "
            "Use the same options, or another --out."
        )

"""Who plays whom, where and on which seeds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from os import PathLike, fspath
from typing import NamedTuple

from orchestrator.errors import ArenaError
from orchestrator.game import MAX_SEED, ChecksMaps, Conditions, Game, MapSource, Setup
from orchestrator.tournament.bots.entrant import Entrant
from orchestrator.tournament.options import MAX_SEEDS, check_range

MAX_MAPS = 1000

MapNames = str | PathLike[str] | Sequence[str | PathLike[str]]
Pairing = Callable[[Sequence[Entrant]], Iterable[tuple[Entrant, Entrant]]]
FORMATS: dict[str, Pairing] = {
    "round-robin": lambda bots: combinations(bots, 2),
    "gauntlet": lambda bots: ((bots[0], other) for other in bots[1:]),
}


class GameSpec(NamedTuple):
    a: Entrant  # has slot 0
    b: Entrant
    setup: Setup


@dataclass(frozen=True)
class Plan:
    """Yields its games seed by seed, so that a run that stops early is still balanced."""

    pairs: Sequence[tuple[Entrant, Entrant]]
    maps: Sequence[MapSource]
    seeds: range
    conditions: Conditions

    def __post_init__(self) -> None:
        for a, b in self.pairs:
            for bot, other in ((a, b), (b, a)):
                if bot.frozen.port and (
                    self.conditions.teams or bot.frozen.port == other.frozen.port
                ):
                    raise ArenaError(
                        f"{a.name} against {b.name} needs two bots on port {bot.frozen.port} "
                        "at once. In bots.toml, give them other ports, or a command with {port}."
                    )

    def __len__(self) -> int:
        return len(self.sides) * len(self.pairs) * len(self.maps) * len(self.seeds)

    @property
    def sides(self) -> tuple[int, ...]:
        """The sides that the first bot of each pair takes: both, unless a drill has only one."""
        drill = self.conditions.drill
        return (0, 1) if drill is None or drill.side is None else (drill.side,)

    def __iter__(self) -> Iterator[GameSpec]:
        sides = self.sides
        for seed in self.seeds:
            for source in self.maps:
                setup = Setup(source, seed, self.conditions)
                for a, b in self.pairs:
                    for side in sides:
                        yield GameSpec(b, a, setup) if side else GameSpec(a, b, setup)


def map_names(maps: MapNames) -> list[str]:
    if isinstance(maps, str):
        maps = maps.split(",")
    elif isinstance(maps, PathLike):
        maps = [maps]
    return [name for piece in maps if (name := fspath(piece).strip())]


def find_maps(
    game: Game, maps: MapNames | None, find: Callable[[str], MapSource] | None = None
) -> list[MapSource]:
    names = [game.default_map] if maps is None else map_names(maps)
    if not 1 <= len(names) <= MAX_MAPS:
        raise ArenaError(f"A run needs from 1 to {MAX_MAPS:,} maps, not {len(names):,}.")
    found: dict[tuple[str, bytes | None], MapSource] = {}
    for source in map(find or game.find_map, names):
        found.setdefault(source.identity, source)
    return list(found.values())


def check_maps(game: Game, maps: Sequence[MapSource], conditions: Conditions) -> None:
    if isinstance(game, ChecksMaps):
        for source in maps:
            game.check_map(source, conditions)


def seed_range(first: int, seeds: int) -> range:
    check_range("--seeds", seeds, 1, MAX_SEEDS)
    check_range("--seed", first, 0, MAX_SEED - seeds + 1)
    return range(first, first + seeds)

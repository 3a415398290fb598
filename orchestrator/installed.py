"""The games and bots that packages have installed as entry points."""

from functools import cache
from importlib.metadata import EntryPoint, EntryPoints, entry_points, version
from pathlib import Path

import core_ext
from orchestrator.errors import ArenaError
from orchestrator.game import Game
from orchestrator.text import did_you_mean, digest

DEFAULT_GAME = "tinyhold"
GROUP = "tinyhold_arena"


def load_game(name: str) -> Game:
    games = _entry_points().select(group=f"{GROUP}.games")
    if name not in games.names:
        raise ArenaError(f"No game {name!r} is installed. {did_you_mean(name, games.names)}")
    game: Game = games[name].load()
    for attribute in Game.__annotations__.keys() & vars(Game).keys():
        if not hasattr(game, attribute):
            vars(game)[attribute] = getattr(Game, attribute)
    return game


def installed_bots(game: Game) -> dict[str, EntryPoint]:
    return {bot.name: bot for bot in _entry_points().select(group=f"{GROUP}.bots.{game.name}")}


def games_with_bot(name: str) -> list[str]:
    bots = (entry for entry in _entry_points().select(name=name) if ".bots." in entry.group)
    return sorted(entry.group.removeprefix(f"{GROUP}.bots.") for entry in bots)


def is_built_in(bot: EntryPoint) -> bool:
    """Whether the bot was installed by the same distribution as a game."""
    games = _entry_points().select(group=f"{GROUP}.games")
    return any(_distribution(game) == _distribution(bot) for game in games)


def built_in_packages() -> set[str]:
    """The top-level packages that hold built-in bots."""
    bots = (entry for entry in _entry_points() if ".bots." in entry.group and is_built_in(entry))
    return {entry.module.partition(".")[0] for entry in bots}


def arena_packages() -> set[str]:
    """The top-level packages of the arena, its games and their built-in bots."""
    games = _entry_points().select(group=f"{GROUP}.games")
    packages = {game.module.partition(".")[0] for game in games}
    return {"core_ext", "orchestrator", *packages, *built_in_packages()}


@cache
def arena_version(game: str) -> str:
    """The release, the `sim_version` and a hash of the core.

    The hash covers the core's sources, which unlike its binaries are the same on every machine.
    """
    files = Path(core_ext.__file__).parent.rglob("*")
    sources = sorted(file for file in files if file.suffix in (".pyx", ".pxd", ".pxi", ".h"))
    core = digest(*(path.read_text(encoding="utf-8") for path in sources))[:8]
    return f"{version('tinyhold-arena')} (simulation {load_game(game).sim_version}, core {core})"


def game_location(name: str) -> str:
    """The game's object as `module:attribute`."""
    return _entry_points().select(group=f"{GROUP}.games")[name].value


@cache
def _distribution(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else ""


@cache
def _entry_points() -> EntryPoints:
    everything = entry_points()
    groups = [group for group in everything.groups if group.startswith(f"{GROUP}.")]
    return EntryPoints(entry for group in groups for entry in everything.select(group=group))

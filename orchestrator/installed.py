"""The games and bots that packages have installed as entry points."""

from functools import cache
from importlib.metadata import EntryPoint, EntryPoints, entry_points

from orchestrator.errors import ArenaError
from orchestrator.game import Game
from orchestrator.text import did_you_mean

DEFAULT_GAME = "tinyhold"
GROUP = "tinyhold_arena"


def load_game(name: str) -> Game:
    games = _entry_points().select(group=f"{GROUP}.games")
    if name not in games.names:
        raise ArenaError(f"No game {name!r} is installed. {did_you_mean(name, games.names)}")
    game: Game = games[name].load()
    return game


def installed_bots(game: Game) -> dict[str, EntryPoint]:
    return {bot.name: bot for bot in _entry_points().select(group=f"{GROUP}.bots.{game.name}")}


def games_with_bot(name: str) -> list[str]:
    bots = (entry for entry in _entry_points().select(name=name) if ".bots." in entry.group)
    return sorted(entry.group.removeprefix(f"{GROUP}.bots.") for entry in bots)


def arena_packages() -> set[str]:
    """The top-level packages of the arena, its games and their bots."""
    return {"core_ext", "orchestrator"} | {
        entry.module.partition(".")[0] for entry in _entry_points()
    }


@cache
def _entry_points() -> EntryPoints:
    everything = entry_points()
    groups = [group for group in everything.groups if group.startswith(f"{GROUP}.")]
    return EntryPoints(entry for group in groups for entry in everything.select(group=group))

"""What the name of a bot stands for. Nothing is run or frozen to find out."""

import os
import re
from collections.abc import Mapping, Sequence
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import NamedTuple, TypeVar

from orchestrator.bot import BaseBot
from orchestrator.errors import ArenaError
from orchestrator.game import Game, OpenGame
from orchestrator.installed import games_with_bot, installed_bots
from orchestrator.outside.config import BOTS_FILE, check_entry, read_tables
from orchestrator.reading import refuse_archive
from orchestrator.store.league import LEAGUE_FOLDER, is_league, read_league
from orchestrator.store.manifest import MANIFEST, read_manifest
from orchestrator.text import did_you_mean
from orchestrator.tournament.bots.git import Commit, find_commit
from orchestrator.tournament.bots.listing import FOLDER, MAIN_FILE, bot_files_in, listings
from orchestrator.tournament.options import RESULTS

MAX_NAME = 200  # characters, without parameters

BotName = str | os.PathLike[str] | type[BaseBot]
NameT = TypeVar("NameT", bound=BotName)


class PythonFile(NamedTuple):
    path: Path
    is_folder: bool = False  # the bot is the file's whole folder


class TomlEntry(NamedTuple):
    name: str
    folder: Path  # the folder that holds its bots.toml


class StoredVersion(NamedTuple):
    run: Path
    label: str


class Revision(NamedTuple):
    bot: str  # its name in that commit
    text: str  # such as HEAD~2
    commit: Commit


Target = EntryPoint | PythonFile | TomlEntry | StoredVersion | Revision | type[BaseBot]


class Named(NamedTuple):
    base: str  # the name without settings
    target: Target
    settings: Mapping[str, str | float] = {}


def split_names(given: str | Sequence[NameT]) -> Sequence[str | NameT]:
    """Split a string at commas, except within a bot's settings: `a:x=1,y=2,b` is two bots."""
    if not isinstance(given, str):
        return given
    names: list[str] = []
    for piece in filter(None, map(str.strip, given.split(","))):
        if names and ":" in names[-1] and re.match(r"\w+\s*=", piece):
            names[-1] += f",{piece}"
        else:
            names.append(piece)
    return names


def resolve(game: Game, bot: BotName) -> Named:
    named = _resolve(game, bot)
    if len(named.base) > MAX_NAME or not named.base.isprintable():
        raise ArenaError(f"{named.base[:MAX_NAME]!r} is too long or not printable as a name.")
    return named


def _resolve(game: Game, bot: BotName) -> Named:
    if isinstance(bot, type) and issubclass(bot, game.bot_class):
        home = f"{bot.__module__}:{bot.__name__}"
        names = [name for name, entry in installed_bots(game).items() if entry.value == home]
        return Named(names[0] if names else bot.__name__, bot)
    if not isinstance(bot, str | os.PathLike):
        raise ArenaError(f"{bot!r} is not a name, a path or a class of {game.name} bots.")

    text = os.fspath(bot)
    if not isinstance(bot, str) and Path(bot).is_dir():
        text += "/"
    if named := present(game, text):
        return named
    name, at, run = text.partition("@")
    if at and ".py:" not in run and not run.endswith(".py"):
        return _earlier(game, name, run)
    name, settings = split_settings(text)
    if named := present(game, name):
        return named._replace(settings=settings)
    if name.endswith((".py", "/")):
        raise ArenaError(f"There is no {'folder' if name.endswith('/') else 'file'} {name}.")
    if is_league(LEAGUE_FOLDER) and name in (m.name for m in read_league(LEAGUE_FOLDER).members):
        return _stored(game, text, LEAGUE_FOLDER)
    if others := games_with_bot(name):
        raise ArenaError(f"{name!r} is a bot for --game {others[0]}, not for {game.name}.")
    known = [listing.name for listing in listings(game)]
    known += [f"./{path}{'/' * path.is_dir()}" for path in Path().iterdir() if path.stem == name]
    raise ArenaError(f"There is no bot {name!r}. {did_you_mean(name, known)}")


# Here os.path's tests are used, since those of Path raise for overlong names.
def present(game: Game, name: str) -> Named | None:
    """The bot that has this name today, if any."""
    path = Path(name).expanduser() if name.endswith(".py") else FOLDER / f"{name}.py"
    is_file, installed = os.path.isfile(path), installed_bots(game).get(name)
    if isinstance(game, OpenGame) and (table := read_tables().get(name)) is not None:
        if installed:
            raise ArenaError(
                f"{name!r} is both an installed bot and in {BOTS_FILE}. Rename the entry."
            )
        if path.name not in check_entry(name, table).command and is_file:
            raise ArenaError(f"{name!r} is both {path} and in {BOTS_FILE}. Rename one of them.")
        return Named(name, TomlEntry(name, Path()))
    if installed:
        if is_file:
            raise ArenaError(
                f"{name!r} is both an installed bot and {path}. "
                f"Rename the file, or write ./{path} to play it."
            )
        return Named(name, installed)
    if is_file:
        return Named(_short(name), PythonFile(path))
    if "/" in name and os.path.isdir(folder := os.path.expanduser(name)):
        return Named(Path(os.path.abspath(folder)).name, _in_folder(game, Path(folder)))
    if name.strip(".") and os.path.isdir(FOLDER / name):
        return Named(name, _in_folder(game, FOLDER / name))
    return None


def _in_folder(game: Game, folder: Path) -> PythonFile | TomlEntry:
    if isinstance(game, OpenGame) and (tables := read_tables(folder / BOTS_FILE)):
        if len(tables) > 1:
            raise ArenaError(f"{folder / BOTS_FILE} has several bots, but a folder is one bot.")
        return TomlEntry(next(iter(tables)), folder)
    if len(files := bot_files_in(folder)) == 1:
        return PythonFile(files[0], is_folder=True)
    found = f"several bots ({', '.join(path.name for path in files)})" if files else "no Python bot"
    raise ArenaError(
        f"The folder {folder} holds {found}. Call the file that is to play {MAIN_FILE}, or give "
        f"the folder a {BOTS_FILE} with its command."
    )


def _short(name: str) -> str:
    return Path(name).stem if name.endswith(".py") else name


def split_settings(text: str) -> tuple[str, dict[str, str]]:
    name, _, rest = text.partition(":")
    settings: dict[str, str] = {}
    for piece in filter(None, re.split("[,:]", rest)):
        key, equals, value = map(str.strip, piece.partition("="))
        if not equals or key in settings:
            raise ArenaError(f"In {text!r}, write each parameter once, as name=value.")
        settings[key] = value
    return name.strip(), settings


def _earlier(game: Game, label: str, source: str) -> Named:
    """`source` is a run, or else a git revision."""
    paths = [Path(os.path.expanduser(source)), RESULTS / source]
    for path in paths:
        if os.path.isfile(path / MANIFEST):
            return _stored(game, label, path)
    origin, at, holder = source.rpartition("@")
    if at and os.path.isfile(Path(holder, MANIFEST)):  # a run may call a bot `name@RUN` itself
        return _stored(game, f"{label}@{origin}", Path(holder))
    name, settings = split_settings(label)
    place = Path(os.path.abspath(os.path.expanduser(name)))
    try:
        commit = find_commit(place, source)
    except ArenaError as error:
        refuse_archive(paths[0])
        raise ArenaError(
            f"{source} is not a run: it has no {MANIFEST}. Nor is it a git revision; {error}"
        ) from None
    base = _short(name) if name.endswith(".py") or "/" not in name else place.name
    return Named(base, Revision(name, source, commit), settings)


def _stored(game: Game, label: str, path: Path) -> Named:
    manifest = read_manifest(path)
    if manifest.game != game.name:
        raise ArenaError(f"{path} is a run of {manifest.game!r}, another game.")
    name, settings = (label, {}) if label in manifest.bots else split_settings(label)
    if name not in manifest.bots and is_league(path):
        name = _best_version(path, _short(name))
    namesakes = [key for key, bot in manifest.bots.items() if bot.name == _short(name)]
    if name not in manifest.bots and not namesakes:
        raise ArenaError(f"{path} has no bot {name!r}. {did_you_mean(name, manifest.bots)}")
    bot = manifest.bots[label := name if name in manifest.bots else namesakes[0]]
    base = bot.name.partition(":")[0]  # a league's names may hold settings
    return Named(base, StoredVersion(path, label), {**bot.settings, **settings})


def _best_version(league: Path, family: str) -> str:
    record = read_league(league)
    if not record.family(family):
        known = [name for member in record.members for name in (member.family, member.name)]
        raise ArenaError(f"{league} has no bot {family!r}. {did_you_mean(family, known[-40:])}")
    # Imported here, since they are slow.
    from orchestrator.store.stored_run import StoredRun
    from orchestrator.studies.league.standings import Standings

    return Standings.of(StoredRun(league)).best(family)

"""From what a user calls a bot to an entrant: frozen code, settings and a fingerprint."""

from __future__ import annotations

import os
import re
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from orchestrator.bot import BaseBot, Parameter
from orchestrator.errors import ArenaError
from orchestrator.game import Game, Setup
from orchestrator.installed import games_with_bot, installed_bots
from orchestrator.store.manifest import read_archive, read_manifest
from orchestrator.text import did_you_mean, digest, inert
from orchestrator.tournament.bots import python
from orchestrator.tournament.bots.code import KINDS, Code, Settings, kind_named, listings
from orchestrator.tournament.options import FIRST_SEED, RESULTS, Limits, make_conditions
from orchestrator.tournament.workers.pools import inspect_bots

MAX_BOTS = 1000
MAX_NAME = 200  # characters, without parameters

BotName = str | os.PathLike[str] | type[BaseBot]
NameT = TypeVar("NameT", bound=BotName)


@dataclass(frozen=True, eq=False)
class Entrant:
    """One version of a bot, with its settings."""

    base: str  # the name without settings
    code: Code
    parameters: Mapping[str, Parameter]
    settings: Settings
    origin: str = ""  # the run that it was taken from
    copy: int = 1  # which of several identical entrants this is

    @cached_property
    def name(self) -> str:
        settings = ",".join(f"{key}={value}" for key, value in sorted(self.settings.items()))
        name = f"{self.base}:{settings}" if settings else self.base
        return name if self.copy == 1 else f"{name}#{self.copy}"

    @cached_property
    def fingerprint(self) -> str:
        settings = sorted(self.settings.items())
        changed = [(key, value) for key, value in settings if value != self.parameters[key].default]
        return digest(self.code.digest, changed)

    def with_settings(self, settings: Mapping[str, str | float]) -> Entrant:
        checked = {key: self._checked(key, value) for key, value in settings.items()}
        return replace(self, settings={**self.settings, **checked})

    def _checked(self, key: str, value: str | float) -> int | float:
        if key not in self.parameters:
            hint = did_you_mean(key, self.parameters) if self.parameters else "It declares none."
            raise ArenaError(f"The bot {self.base} has no parameter {key!r}. {hint}")
        default, low, high, _ = self.parameters[key]
        whole = isinstance(default, int)
        try:
            number = float(value)
        except ValueError:
            number = float("nan")
        if not low <= number <= high or (whole and not number.is_integer()):
            raise ArenaError(
                f"{key} of the bot {self.base} must be a {'whole ' * whole}number "
                f"from {low} to {high}, not {value!r}."
            )
        return int(number) if whole else number


class _Found(NamedTuple):
    base: str
    code: Code
    settings: Mapping[str, str | float]
    origin: str = ""


def find_bots(
    game: Game,
    bots: str | Sequence[BotName],
    limits: Limits = Limits(),  # noqa: B008 (frozen)
    in_process: bool = False,
    sample: Setup | None = None,
) -> list[Entrant]:
    """Freeze the bots, and check in a process of their own that they can be imported.

    Outside bots are started, tried out, and timed on the game `sample`.
    """
    names = split_names(bots)
    if len(names) > MAX_BOTS:
        raise ArenaError(f"{len(names):,} bots are more than the limit of {MAX_BOTS:,}.")
    try:
        found = [_find(game, name) for name in names]
    except OSError as error:
        raise ArenaError(f"Cannot read {error.filename}: {error.strerror}.") from None
    for bot in found:
        if len(bot.base) > MAX_NAME or not bot.base.isprintable():
            raise ArenaError(f"{bot.base[:MAX_NAME]!r} is too long or not printable as a name.")
    codes = {bot.code.digest: (bot.base, bot.code) for bot in found}
    parameters = inspect_bots(game, list(codes.values()), limits, in_process)
    sample = sample or Setup(game.find_map(game.default_map), FIRST_SEED, make_conditions(game))
    tried = {
        key: kind_named(code.kind).try_out(name, code, game, limits, sample, _tell)
        for key, (name, code) in codes.items()
    }

    entrants = []
    seen: Counter[tuple[str, str]] = Counter()
    for base, code, settings, origin in found:
        entrant = Entrant(base, tried[code.digest], parameters[code.digest], {}, origin)
        entrant = entrant.with_settings(settings)
        seen[identity := (entrant.name, entrant.fingerprint)] += 1
        entrants.append(replace(entrant, copy=seen[identity]))
    return entrants


def _tell(message: str) -> None:
    print(inert(message), file=sys.stderr)


def split_names(given: str | Sequence[NameT]) -> Sequence[str | NameT]:
    """A text is split at commas, but for those in one bot's settings: `a:x=1,y=2,b` is two bots."""
    if not isinstance(given, str):
        return given
    names: list[str] = []
    for piece in filter(None, map(str.strip, given.split(","))):
        if names and ":" in names[-1] and re.match(r"\w+\s*=", piece):
            names[-1] += f",{piece}"
        else:
            names.append(piece)
    return names


def _find(game: Game, bot: BotName) -> _Found:
    if isinstance(bot, type) and issubclass(bot, game.bot_class):
        home = f"{bot.__module__}:{bot.__name__}"
        names = [name for name, entry in installed_bots(game).items() if entry.value == home]
        return _Found(names[0] if names else bot.__name__, python.freeze_class(bot), {})
    if not isinstance(bot, str | os.PathLike):
        raise ArenaError(f"{bot!r} is not a name, a path or a class of {game.name} bots.")

    text = os.fspath(bot)
    if code := _freeze(game, text):
        return _Found(_short(text), code, {})
    name, at, run = text.partition("@")
    if at and not name.endswith("/") and ".py:" not in run and not run.endswith(".py"):
        return _thaw(game, name, run)
    name, settings = _split_settings(text)
    if code := _freeze(game, name):
        return _Found(_short(name), code, settings)
    if name.endswith(".py"):
        raise ArenaError(f"There is no file {name}.")
    if others := games_with_bot(name):
        raise ArenaError(f"{name!r} is a bot for --game {others[0]}, not for {game.name}.")
    known = [listing.name for listing in listings(game)]
    known += [f"./{path}" for path in Path().glob("*.py") if path.stem == name]
    raise ArenaError(f"There is no bot {name!r}. {did_you_mean(name, known)}")


def _freeze(game: Game, name: str) -> Code | None:
    return next(filter(None, (kind_named(kind).freeze(name, game) for kind in KINDS)), None)


def _short(name: str) -> str:
    return Path(name).stem if name.endswith(".py") else name


def _split_settings(text: str) -> tuple[str, dict[str, str]]:
    name, _, rest = text.partition(":")
    settings: dict[str, str] = {}
    for piece in filter(None, re.split("[,:]", rest)):
        key, equals, value = map(str.strip, piece.partition("="))
        if not equals or key in settings:
            raise ArenaError(f"In {text!r}, write each parameter once, as name=value.")
        settings[key] = value
    return name.strip(), settings


def _thaw(game: Game, label: str, run: str) -> _Found:
    path = Path(run).expanduser()
    if not path.is_dir() and (RESULTS / run).is_dir():
        path = RESULTS / run
    manifest = read_manifest(path)
    if manifest.game != game.name:
        raise ArenaError(f"{path} is a run of {manifest.game!r}, another game.")
    name, settings = (label, {}) if label in manifest.bots else _split_settings(label)
    namesakes = [bot for bot in manifest.bots.values() if bot.name == _short(name)]
    if not (bot := manifest.bots.get(name) or next(iter(namesakes), None)):
        raise ArenaError(f"{path} has no bot {name!r}. {did_you_mean(name, manifest.bots)}")
    archive = read_archive(path, bot.code)
    code = Code(bot.kind, bot.code, bot.details, archive, bot.repeatable)
    return _Found(bot.name, code, {**bot.settings, **settings}, path.resolve().name)

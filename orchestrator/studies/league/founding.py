"""Starts a league, or checks that an existing one has the settings that were asked for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path

from orchestrator.errors import ArenaError
from orchestrator.game import LEVEL, Game, Setup
from orchestrator.installed import DEFAULT_GAME, installed_bots, is_built_in, load_game
from orchestrator.store.league import (
    KIND,
    LeagueRecord,
    Member,
    changing_league,
    is_league,
    league_lock,
    read_league,
    write_league,
)
from orchestrator.store.manifest import MANIFEST, FrozenBot, StudyRecord, Subset, read_manifest
from orchestrator.store.roster import Roster
from orchestrator.text import did_you_mean, digest
from orchestrator.tournament.bots.entrant import Entrant
from orchestrator.tournament.bots.naming import BotName, resolve, split_names
from orchestrator.tournament.bots.registry import find_bots
from orchestrator.tournament.bots.seats.built_in import installed_class
from orchestrator.tournament.bots.versions import built_in
from orchestrator.tournament.options import FIRST_SEED, Limits, check_range, make_conditions
from orchestrator.tournament.plan import MapNames, check_maps, find_maps

MIN_GAMES = 1000
MARGIN = 10.0  # Elo
FLAGS = ("teams", "online", "realtime")


@dataclass(kw_only=True, eq=False)
class Settings:
    game: str | None = None
    maps: MapNames | None = None
    rules: str | PathLike[str] | None = None
    max_ticks: int | None = None
    teams: bool = False
    online: bool = False
    realtime: bool = False
    bots: str | Sequence[BotName] | None = None
    anchor: str | None = None
    min_games: int | None = None
    margin: float | None = None


class Charter:
    """A league's game and record. Nothing is written until `establish`."""

    def __init__(self, path: Path, settings: Settings, limits: Limits) -> None:
        self.path, self._settings = path, settings
        if settings.min_games is not None:
            check_range("--min-games", settings.min_games, 2, 10_000_000)
        if settings.margin is not None:
            check_range("--margin", settings.margin, 1.0, 1000)
        self._founders: list[Entrant] = []
        if is_league(path):
            self.game, self.record = load_game(read_manifest(path).game), read_league(path)
            self._check_unchanged()
            return
        if (path / "games").exists() and (path / MANIFEST).exists():
            if read_manifest(path).kind == KIND:
                raise ArenaError(
                    f"{path} has lost its league.json. Restore it, or use another --out."
                )
            raise ArenaError(f"{path} is a run, but not a league. Use another --out.")
        self.game = game = load_game(settings.game or DEFAULT_GAME)
        flags = {flag: getattr(settings, flag) for flag in FLAGS}
        conditions = make_conditions(game, settings.rules, settings.max_ticks, **flags)
        maps = find_maps(game, settings.maps)
        check_maps(game, maps, conditions)
        self.record = LeagueRecord("", maps, conditions, MIN_GAMES, MARGIN)
        self._founders = _founders(game, settings.bots, limits, self.sample)
        names = {bot.name: _first_name(bot) for bot in self._founders}
        self.record.anchor = names[_anchor(game, settings.anchor, list(names))]

    @property
    def sample(self) -> Setup:
        return Setup(self.record.maps[0], FIRST_SEED, self.record.conditions)

    def establish(self) -> Roster:
        """league.json is written last, so a start that was killed is simply made again."""
        roster, settings = Roster(self.path, self.game.name), self._settings
        with league_lock(self.path):
            if is_league(self.path):  # perhaps since a moment ago
                self.record = read_league(self.path)
                self._check_unchanged()
            else:
                roster.manifest.bots.clear()  # of such a start
                roster.manifest.study = StudyRecord(KIND, {KIND: Subset("", [], [], 0, 0)}, {})
                roster.save_manifest()
                for bot in self._founders:
                    store_version(roster, name := _first_name(bot), bot)
                    member = Member(name, bot.name, now(), built_in=True)
                    member.level = _level_of(self.game, bot)
                    self.record.members.append(member)
                write_league(self.path, self.record)
        if settings.min_games or settings.margin:
            with changing_league(self.path) as self.record:
                self.record.min_games = int(settings.min_games or self.record.min_games)
                self.record.margin = float(settings.margin or self.record.margin)
        return roster

    def _check_unchanged(self) -> None:
        given, game, record = self._settings, self.game, self.record
        conditions, founders = record.conditions, {m.family for m in record.members if m.built_in}
        if given.game not in (None, game.name):
            raise ArenaError(f"{self.path} is a league of {game.name!r}. Use another --out.")
        anchor = record.member(record.anchor)
        differs = {
            "--maps": given.maps is not None
            and {source.identity for source in find_maps(game, given.maps)}
            != {source.identity for source in record.maps},
            "--rules": given.rules and make_conditions(game, given.rules).rules != conditions.rules,
            "--max-ticks": given.max_ticks not in (None, conditions.max_ticks),
            "--bots": given.bots is not None
            and sorted(resolve(game, bot).base for bot in split_names(given.bots))
            != sorted(name.partition(":")[0] for name in founders),
            "--anchor": given.anchor not in (None, anchor.name, anchor.family),
            **{f"--{flag}": getattr(given, flag) > getattr(conditions, flag) for flag in FLAGS},
        }
        if changed := [option for option, is_changed in differs.items() if is_changed]:
            raise ArenaError(
                f"{self.path} was started with a different {' and '.join(changed)}, which a league "
                "keeps for good. Leave that out, or start another league with --out."
            )


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def store_version(roster: Roster, name: str, bot: Entrant) -> None:
    frozen, fingerprint = bot.frozen, bot.fingerprint
    identity, settings = digest(name, fingerprint), dict(bot.settings)
    record = FrozenBot(name, fingerprint, identity, settings, frozen.digest, frozen.repeatable)
    roster.add(name, record, frozen.version, frozen.archive)


def check_can_meet_itself(bot: Entrant) -> None:
    if bot.frozen.port:
        raise ArenaError(
            f"{bot.name} has the fixed port {bot.frozen.port}, so its versions could not play each "
            "other. In bots.toml, give it a command with {port}."
        )


def _founders(
    game: Game, names: str | Sequence[BotName] | None, limits: Limits, sample: Setup
) -> list[Entrant]:
    if names is None:
        entries = {name: bot for name, bot in installed_bots(game).items() if is_built_in(bot)}
        bots = [
            Entrant.of(name, built_in.freeze(entry.module, entry.attr))
            for name, entry in sorted(entries.items())
        ]
        for top in [bot for bot in bots if _level_of(game, bot)]:
            bots += [top.with_settings({LEVEL: n}) for n in range(1, _level_of(game, top))]
    else:
        bots = [replace(bot, origin="") for bot in find_bots(game, names, limits, sample=sample)]
    if not bots or len({replace(bot, copy=1).name for bot in bots}) < len(bots):
        raise ArenaError("A league starts with one bot or more, of different names. See --bots.")
    for bot in bots:
        check_can_meet_itself(bot)
    return bots


def _level_of(game: Game, bot: Entrant) -> int:
    """It is 0 for a bot that is no level of the game's."""
    is_level = bot.base == game.levelled_bot and LEVEL in bot.parameters
    if is_level and bot.settings.keys() <= {LEVEL}:
        return int(bot.settings.get(LEVEL, bot.parameters[LEVEL].default))
    return 0


def _first_name(bot: Entrant) -> str:
    """A user's bot is numbered from the start, so that `mine@league` can mean its best version."""
    return bot.name if bot.settings or installed_class(bot.frozen) else f"{bot.name}-1"


def _anchor(game: Game, given: str | None, founders: list[str]) -> str:
    if given is None:
        return game.anchor_bot if game.anchor_bot in founders else founders[0]
    if given not in founders:
        hint = did_you_mean(given, founders)
        raise ArenaError(f"The anchor must be a bot that the league starts with. {hint}")
    return given

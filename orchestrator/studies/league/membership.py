"""Adds and retires versions. Both work while another process plays the league."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import ArenaError
from orchestrator.store.league import (
    MAX_VERSIONS,
    LeagueRecord,
    Member,
    changing_league,
    is_league,
    read_league,
)
from orchestrator.store.roster import Roster
from orchestrator.studies.league.founding import (
    Charter,
    Settings,
    check_can_meet_itself,
    now,
    store_version,
)
from orchestrator.tournament.bots.entrant import Entrant
from orchestrator.tournament.bots.naming import BotName, StoredVersion, resolve
from orchestrator.tournament.bots.registry import find_bots, tell
from orchestrator.tournament.bots.versions import stored
from orchestrator.tournament.bots.versions.first_game import Checker
from orchestrator.tournament.options import Limits

MAX_NOTE = 2000  # characters
FAMILY = re.compile(r"\w[\w.+-]{0,99}")


class Addition(NamedTuple):
    name: str
    message: str


def add_version(
    path: Path, settings: Settings, limits: Limits, bot: BotName, family: str | None, note: str
) -> Addition:
    if family is not None and not FAMILY.fullmatch(family):
        raise ArenaError(f"--as takes up to 100 letters, digits and . _ + -, not {family!r}.")
    if len(note) > MAX_NOTE:
        raise ArenaError(f"A note has at most {MAX_NOTE:,} characters, not {len(note):,}.")
    note = " ".join(note.encode(errors="replace").decode().split())
    charter = Charter(path, settings, limits)
    game = charter.game
    target = resolve(game, bot).target
    [entrant] = find_bots(game, [bot], limits, sample=charter.sample)
    check_can_meet_itself(entrant)
    if family is None and isinstance(target, StoredVersion) and is_league(target.run):
        family = read_league(target.run).member(target.label).family
    with closing(Checker(game, limits, False, tell, charter.sample)) as checker:
        _check_plays(entrant, checker, isinstance(target, StoredVersion))
        roster = charter.establish()
        if entrant.frozen.digest in roster.manifest.versions:
            from orchestrator.store.stored_run import StoredRun  # here, since it is slow to import

            frozen = stored.resumed(entrant.base, entrant.frozen, StoredRun(path), checker)
            entrant = replace(entrant, frozen=frozen)
    with changing_league(path) as record, roster.locked():
        family = family or entrant.base
        for member in record.family(family):
            if roster.manifest.bots[member.name].fingerprint == entrant.fingerprint:
                return _add_again(member, note)
        member = admit(record, roster, entrant, family)
        member.note, member.revision = note, entrant.frozen.revision
    return Addition(member.name, f"Added {member.name}.")


def admit(record: LeagueRecord, roster: Roster, entrant: Entrant, family: str) -> Member:
    """Store the family's next version. The caller is changing the record, and so saves it later."""
    if len(record.members) >= MAX_VERSIONS:
        raise ArenaError(f"A league holds {MAX_VERSIONS:,} versions. Start another with --out.")
    if any(member.name == family != member.family for member in record.members):
        raise ArenaError(f"{family} is the name of a version already. Choose another with --as.")
    with roster.locked():
        # A name may be in the manifest alone, if the process that was adding it was killed.
        taken = {*roster.manifest.bots, *(member.family for member in record.members)}
        names = (f"{family}-{number}" for number in count(len(record.family(family)) + 1))
        name = next(name for name in names if name not in taken)
        store_version(roster, name, entrant)
    record.members.append(member := Member(name, family, now()))
    return member


def retire(path: Path, names: Sequence[str]) -> None:
    with changing_league(path) as record:
        for name in names:
            if name == record.anchor:
                raise ArenaError(f"{name} anchors the ratings, so it cannot be retired.")
            record.member(name).retired = True


def _add_again(member: Member, note: str) -> Addition:
    news = "is in the league already" if member.is_active else "plays again"
    message = f"Nothing has changed since {member.name}, which {news}."
    if note and note != member.note:
        message += f" Its note was {member.note!r}, and is replaced." if member.note else ""
        member.note = note
    member.retired, member.problem = False, ""
    return Addition(member.name, message)


def _check_plays(bot: Entrant, checker: Checker, is_stored: bool) -> None:
    """A stored version had its first game on another run's map, so it plays one here."""
    if is_stored or bot.frozen.version.fails_first_game:
        error = checker.play(bot.name, bot.frozen).error
        if error or not is_stored:
            raise ArenaError(f"{bot.name} fails in its first game, so it is not added.\n{error}")

"""league.json: what a league keeps beside its run's manifest and games."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import msgspec
from filelock import FileLock

from orchestrator.errors import ArenaError
from orchestrator.game import Conditions, MapSource
from orchestrator.reading import read_text
from orchestrator.store.drafts import write_atomically
from orchestrator.text import did_you_mean

LEAGUE = "league.json"
LEAGUE_FOLDER = Path("results", "league")  # by default
MAX_VERSIONS = 1000
KIND = "league"
RATED_COLUMNS = ("bot_a", "bot_b", "score_a", "map", "seed", "outcome", "conditions")
MAX_BYTES = 64 << 20


class Member(msgspec.Struct, omit_defaults=True):
    """A version in a league. Its files and settings are in the manifest, under its name."""

    name: str
    family: str
    added: datetime
    note: str = ""
    revision: str = ""  # the git commit that it was taken from
    built_in: bool = False  # the league started with it
    level: int = 0  # of the game's `levelled_bot`, if the league started with it
    retired: bool = False
    problem: str = ""  # why it is set aside until the league is next started

    @property
    def is_active(self) -> bool:
        return not (self.retired or self.problem)


class LeagueRecord(msgspec.Struct):
    anchor: str  # the member that is held at 0 Elo
    maps: list[MapSource]
    conditions: Conditions
    min_games: int  # that a newcomer plays
    margin: float  # in Elo; a smaller lead at the top need not be found
    members: list[Member] = []  # in the order of adding

    def member(self, name: str) -> Member:
        members = {member.name: member for member in self.members}
        if name not in members:
            raise ArenaError(f"The league has no version {name!r}. {did_you_mean(name, members)}")
        return members[name]

    def family(self, family: str) -> list[Member]:
        return [member for member in self.members if member.family == family]


def is_league(run: Path) -> bool:
    return (run / LEAGUE).is_file()


def league_stamp(run: Path) -> tuple[int, int, int]:
    """It changes whenever the record does."""
    status = (run / LEAGUE).stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def read_league(run: Path) -> LeagueRecord:
    if not is_league(run):
        raise ArenaError(f"There is no league in {run}. Start one with `orchestrate league add`.")
    try:
        record = msgspec.json.decode(read_text(run / LEAGUE, MAX_BYTES), type=LeagueRecord)
        record.member(record.anchor)
    except (ValueError, ArenaError) as error:
        raise ArenaError(f"{run / LEAGUE} is damaged: {error}") from None
    return record


def write_league(run: Path, record: LeagueRecord) -> None:
    """The caller holds `league_lock`."""
    write_atomically(run / LEAGUE, msgspec.json.format(msgspec.json.encode(record)) + b"\n")


def league_lock(run: Path) -> FileLock:
    """Held briefly by whoever changes the record. Readers need no lock."""
    return FileLock(run / ".league.lock")


@contextmanager
def changing_league(run: Path) -> Iterator[LeagueRecord]:
    read_league(run)  # so that no lock is left in a folder that is not a league
    with league_lock(run):
        yield (record := read_league(run))
        write_league(run, record)

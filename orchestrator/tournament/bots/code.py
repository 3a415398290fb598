"""A frozen version of a bot, and the archive that holds its files."""

from __future__ import annotations

import io
import os
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from orchestrator.bot import Parameter
from orchestrator.errors import ArenaError
from orchestrator.store.versions import OutsideVersion, Version

MAX_BYTES = 256 << 20  # of one bot's files
MAX_FILES = 10_000
OURS = ".arena"  # the folder in an archive for everything that is not a file of the user's
LONG_AGO = 10**18  # the modification time, in nanoseconds, of a file that was stored without one

Settings = Mapping[str, int | float]


class TooLarge(ArenaError):
    pass


class Member(NamedTuple):
    content: bytes
    reason: str  # why the file belongs to the bot
    changed_at: int = LONG_AGO  # the modification time, which tools such as `make` depend on


@dataclass(frozen=True)
class Code:
    """All that a worker needs to run a bot, whatever happens to the original files."""

    digest: str  # a hash of everything that decides how the bot plays
    version: Version
    archive: bytes = field(repr=False)  # from `pack`
    repeatable: bool = True
    # These are never stored in a run.
    started_in: str = field(default_factory=os.getcwd)  # the user's working directory
    key: str = field(default="", repr=False)
    revision: str = ""  # the git commit that it was taken from
    realtime: bool = False  # its games must keep the real clock
    seconds_per_tick: float = 0.0  # as timed for an outside bot

    @property
    def origin(self) -> str:
        """The folder that the archive's root stands for."""
        return os.path.normpath(f"{self.started_in.rstrip('/')}/{self.version.origin}")

    @property
    def port(self) -> int | None:
        """The bot's fixed port, if it has one. Such a bot can fill only one seat at a time."""
        return self.version.entry.port if isinstance(self.version, OutsideVersion) else None

    @cached_property
    def names(self) -> frozenset[str]:
        """The names of the archive's members."""
        return frozenset(zipfile.ZipFile(io.BytesIO(self.archive)).namelist())

    def members(self, names: Iterable[str] | None = None) -> dict[str, Member]:
        with zipfile.ZipFile(io.BytesIO(self.archive)) as archive:
            entries = archive.infolist() if names is None else list(map(archive.getinfo, names))
            own = [entry for entry in entries if not entry.filename.startswith(f"{OURS}/")]
            check_size(len(own), sum(entry.file_size for entry in own))
            members = {}
            for entry in entries:
                time, _, reason = entry.comment.decode().partition(" ")
                members[entry.filename] = Member(archive.read(entry), reason, int(time or LONG_AGO))
            return members


class Prepared(NamedTuple):
    """A version that has passed its checks."""

    code: Code
    parameters: Mapping[str, Parameter]


def pack(members: Mapping[str, Member]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, (content, reason, changed_at) in sorted(members.items()):
            if name != name.encode(errors="replace").decode():
                raise ArenaError(f"The name of the file {name!a} is not UTF-8 text. Rename it.")
            entry = zipfile.ZipInfo(name)
            entry.comment = f"{changed_at} {reason}".encode(errors="replace")
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def check_size(files: int, size: int) -> None:
    if files > MAX_FILES or size > MAX_BYTES:
        raise TooLarge(
            f"Its files are more than the {MAX_FILES:,} files "
            f"or {MAX_BYTES >> 20} MB that a bot may have."
        )

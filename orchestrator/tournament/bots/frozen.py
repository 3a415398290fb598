"""A frozen version of a bot, and the archive that holds its files."""

from __future__ import annotations

import io
import os
import stat
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import msgspec

from orchestrator.bot import Parameter
from orchestrator.errors import ArenaError
from orchestrator.store.versions import OutsideVersion, Version
from orchestrator.tournament.bots.originals import TooLarge, fits

OURS = ".arena"  # the folder in an archive for everything that is not a file of the user's
LONG_AGO = 10**18  # the modification time, in nanoseconds, of a file that was stored without one

Settings = Mapping[str, int | float]


class Member(NamedTuple):
    content: bytes
    reason: str  # why the file belongs to the bot
    changed_at: int = LONG_AGO  # the modification time, which tools such as `make` depend on
    mode: int = 0o644


@dataclass(frozen=True)
class FrozenVersion:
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
    def is_program(self) -> bool:
        """Whether the bot speaks over a socket. Python bots and libraries do not."""
        return isinstance(self.version, OutsideVersion) and not self.version.entry.library

    @property
    def port(self) -> int | None:
        """The bot's fixed port, if it has one. Such a bot can fill only one seat at a time."""
        return self.version.entry.port if isinstance(self.version, OutsideVersion) else None

    @cached_property
    def names(self) -> frozenset[str]:
        """The names of the archive's members."""
        return frozenset(zipfile.ZipFile(io.BytesIO(self.archive)).namelist())

    def changed(self, **fields: Any) -> Self:
        """With other values in its `version`."""
        return replace(self, version=msgspec.structs.replace(self.version, **fields))

    def members(self, names: Iterable[str] | None = None) -> dict[str, Member]:
        return unpack(self.archive, names)


class Prepared(NamedTuple):
    frozen: FrozenVersion
    parameters: Mapping[str, Parameter]
    # Any other bot has passed its checks by now. Those of a program are slow and depend on its
    # settings, so they are left to this, which is given each of the settings that it is to have.
    check: Callable[[FrozenVersion, Sequence[Settings]], FrozenVersion] | None = None


def pack(members: Mapping[str, Member]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, (content, reason, changed_at, mode) in sorted(members.items()):
            if name != name.encode(errors="replace").decode():
                raise ArenaError(f"The name of the file {name!a} is not UTF-8 text. Rename it.")
            entry = zipfile.ZipInfo(name)
            entry.comment = f"{changed_at} {reason}".encode(errors="replace")
            entry.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def unpack(content: bytes, names: Iterable[str] | None = None) -> dict[str, Member]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        entries = archive.infolist() if names is None else list(map(archive.getinfo, names))
        own = [entry for entry in entries if not entry.filename.startswith(f"{OURS}/")]
        if not fits(len(own), sum(entry.file_size for entry in own)):
            raise TooLarge(own[-1].filename)
        members = {}
        for entry in entries:
            time, _, reason = entry.comment.decode().partition(" ")
            time_and_mode = int(time or LONG_AGO), stat.S_IMODE(entry.external_attr >> 16)
            members[entry.filename] = Member(archive.read(entry), reason, *time_and_mode)
        return members

"""A version's frozen files as text, and how they differ from another version's."""

from __future__ import annotations

import codecs
import difflib
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Literal, NamedTuple

from markupsafe import Markup

from orchestrator.errors import ArenaError
from orchestrator.store.manifest import archive_path
from orchestrator.store.stored_run import StoredRun
from orchestrator.store.versions import OutsideVersion
from orchestrator.tournament.bots.frozen import OURS
from orchestrator.web.syntax import coloured

MAX_FILE_BYTES = 256 << 10
MAX_LINES = 5000  # of one file
MAX_PAGE_BYTES = 1 << 20  # that are read for one page
MAX_COLOURED_BYTES = 40 << 10  # of one page, since colouring is slow
CONTEXT = 3  # unchanged lines around a change
SETUP = "Parameters, command and libraries"  # is shown like a file
# Any other file is data, which may hold secrets.
SOURCE_CODE = re.compile(
    r"\.(py[ix]?|pxd|[cm]?[jt]sx?|[ch](c|h|pp|xx)?|rs|go|zig|java|kts?|scala|clj|cs|fs|swift|dart"
    r"|rb|lua|php|pl|r|jl|hs|ml|exs?|erl|nim|pas|sh)$|(^|/)(Makefile|CMakeLists\.txt)$",
    re.IGNORECASE,
)


class Line(NamedTuple):
    kind: Literal["same", "removed", "added"]
    old: int | None  # its number in each version
    new: int | None
    html: Markup


class Change(NamedTuple):
    name: str
    state: Literal["added", "removed", "changed", "unchanged"]
    hunks: list[list[Line]]
    remark: str = ""  # why there are no hunks

    @property
    def is_own(self) -> bool:
        """False for what it imports of the built-in bots, and for a notebook's class."""
        return not self.name.startswith(f"{OURS}/")

    def lines_that_are(self, kind: str) -> int:
        return sum(line.kind == kind for hunk in self.hunks for line in hunk)


class NotShown(Exception):
    pass


class Files:
    """Nothing is unpacked to disk, imported or unpickled."""

    def __init__(self, run: StoredRun, bot: str) -> None:
        frozen = run.manifest.bots[bot]
        version = run.manifest.versions[frozen.code]
        self._path = archive_path(run.path, frozen.code)
        if not self._path.resolve().is_relative_to(run.path.resolve()):
            raise ArenaError(f"{self._path} is a link that leads out of the run.")
        try:
            self._archive = zipfile.ZipFile(self._path)
        except (OSError, zipfile.BadZipFile) as error:
            cause = error.strerror if isinstance(error, OSError) else "It is damaged"
            raise ArenaError(f"Cannot read {self._path}: {cause}. Restore that file.") from None
        self.entries = {entry.filename: entry for entry in self._archive.infolist()}
        self.hashed = version.pinned | {name: file.sha256 for name, file in version.hidden.items()}
        self.main = getattr(version, "main", "")  # the file with a Python bot's class
        self.setup = [f"{name} = {value}" for name, value in sorted(frozen.settings.items())]
        if isinstance(version, OutsideVersion):
            lines = {key: getattr(version.entry, key) for key in ("build", "command", "library")}
            self.setup += [f"{key}: {line}" for key, line in lines.items() if line]
        self.setup += [f"library: {library}" for library in version.libraries]

    def close(self) -> None:
        self._archive.close()

    def rename_main(self, name: str) -> None:
        self.entries[name] = self.entries.pop(self.main)

    def checksum(self, name: str) -> tuple[int, int] | None:
        entry = self.entries.get(name)
        return (entry.CRC, entry.file_size) if entry else None

    def size(self, name: str) -> int:
        return self.entries[name].file_size if name in self.entries else 0

    def lines(self, name: str) -> list[str]:
        if name not in self.entries:
            return []
        try:
            with self._archive.open(self.entries[name]) as file:
                content = file.read(MAX_FILE_BYTES)
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise ArenaError(f"{self._path} is damaged: {error}") from None
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            content = content.decode("utf-16", "replace").encode()
        if b"\0" in content:
            raise NotShown("It is not text.")
        if len(lines := content.removeprefix(codecs.BOM_UTF8).splitlines()) > MAX_LINES:
            raise NotShown(f"It has more than {MAX_LINES:,} lines.")
        return [line.decode(errors="backslashreplace") for line in lines]


def changes(old: Files | None, new: Files) -> Iterator[Change]:
    """Each file of either version, the user's own first. With no `old`, each is shown whole."""
    versions = [old, new] if old else [new]
    if (setup := old.setup if old else []) != new.setup:
        yield Change(SETUP, "changed" if old else "added", _hunks(setup, new.setup))
    hashed = old.hashed if old else {}
    for name in sorted({name for name, _ in hashed.items() ^ new.hashed.items()}):
        remark = "It may hold secrets, so the run has only its hash."
        yield Change(name, _state(hashed.get(name), new.hashed.get(name)), [], remark)
    # mine.py and its copy other.py are two versions of one file.
    if (
        old
        and old.main in old.entries.keys() - new.entries
        and new.main in new.entries.keys() - old.entries
    ):
        old.rename_main(new.main)
    names = {name for files in versions for name in files.entries}
    room, colours = MAX_PAGE_BYTES, MAX_COLOURED_BYTES
    for name in sorted(names, key=lambda name: (name.startswith(f"{OURS}/"), name)):
        before, after = old.checksum(name) if old else None, new.checksum(name)
        if before == after:
            yield Change(name, "unchanged", [])
            continue
        state = _state(before, after)
        try:
            if not SOURCE_CODE.search(name):
                raise NotShown("It is not source code, so it is only named.")
            if (size := max(files.size(name) for files in versions)) > MAX_FILE_BYTES:
                raise NotShown(f"It is larger than {MAX_FILE_BYTES >> 10} kB.")
            if size > room:
                raise NotShown("The page is full.")
            room -= size
            colours -= size * (is_coloured := size <= colours)
            hunks = _hunks(old.lines(name) if old else [], new.lines(name), name * is_coloured)
            empty = "Only its line ends or encoding differ." if before and after else "It is empty."
            yield Change(name, state, hunks, "" if hunks else empty)
        except NotShown as reason:
            yield Change(name, state, [], str(reason))


def _state(before: object, after: object) -> Literal["added", "removed", "changed"]:
    return "added" if before is None else "removed" if after is None else "changed"


def _hunks(old: list[str], new: list[str], name: str = "") -> list[list[Line]]:
    """The file's name chooses the colours."""
    groups = list(difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT))
    before, after = coloured(old, name), coloured(new, name)

    def lines(tag: str, start: int, end: int, new_start: int, new_end: int) -> list[Line]:
        if tag == "equal":
            shift = new_start - start
            return [Line("same", n + 1, n + 1 + shift, before[n]) for n in range(start, end)]
        removed = [Line("removed", n + 1, None, before[n]) for n in range(start, end)]
        return removed + [Line("added", None, n + 1, after[n]) for n in range(new_start, new_end)]

    return [[line for step in group for line in lines(*step)] for group in groups]

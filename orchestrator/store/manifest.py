"""manifest.json: what a run's rows refer to."""

import io
import secrets
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import msgspec

from orchestrator.errors import ArenaError
from orchestrator.game import Conditions, FrozenDrill, MapSource
from orchestrator.reading import refuse_archive, refuse_recordings
from orchestrator.store import format_1
from orchestrator.store.versions import Version

FORMAT = 3
MANIFEST = "manifest.json"
ADDITIONS = "bots.jsonl"  # the bots that were added since the manifest was last written
MAX_BYTES = 256 << 20
COMPARISON = "comparison"  # the key under which a plan holds the notes of `compare`

Digest = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{16}\Z")]


class FrozenBot(msgspec.Struct):
    name: str
    fingerprint: str
    identity: str  # of the name, settings and fingerprint together; game ids are made from it
    settings: dict[str, int | float]
    code: Digest  # its files are in bots/<code>.zip
    repeatable: bool


class Addition(msgspec.Struct):
    """A line of bots.jsonl."""

    label: str
    bot: FrozenBot
    version: Version


class Subset(msgspec.Struct):
    """Games that belong in one table of ratings."""

    conditions: str
    bots: list[str]  # empty for every bot
    maps: list[str]
    seed: int
    seeds: int


class StudyRecord(msgspec.Struct):
    """What a command that keeps a run to itself needs, beside the games, to say what it found."""

    command: str
    subsets: dict[str, Subset]  # by name
    notes: dict[str, Any]  # in a form that the command defines


class Manifest(msgspec.Struct):
    format: int
    game: str
    plans: list[dict[str, Any]] = []  # each distinct request, oldest first
    bots: dict[str, FrozenBot] = {}  # by label
    versions: dict[Digest, Version] = {}  # by `FrozenBot.code`
    maps: dict[str, MapSource] = {}  # by label
    conditions: dict[str, Conditions] = {}  # by hash
    study: StudyRecord | None = None
    # The run has at least this many commits, numbered without gaps. Format 1 has 0 here.
    commits: int = 0
    edition: str = ""  # stays the same for as long as games are only added to the run

    @property
    def kind(self) -> str:
        """One of tournament, drill, compare, tune, balance, probe and league.

        It follows from what the manifest holds, in every format.
        """
        if self.study:
            return self.study.command
        if self.comparison is not None:
            return "compare"
        return "drill" if self.drill else "tournament"

    @property
    def comparison(self) -> object:
        """The notes of the latest comparison, whatever was played into the run after it."""
        return next((plan[COMPARISON] for plan in self.plans[::-1] if COMPARISON in plan), None)

    @property
    def withdrawn(self) -> set[str]:
        """The bots that were withdrawn from the latest tournament that they entered."""
        found: set[str] = set()
        for plan in self.plans:
            found = found.difference(plan.get("bots", ())).union(plan.get("withdrawn", ()))
        return found

    @property
    def drill(self) -> FrozenDrill | None:
        """A run holds the games of one drill, or of none."""
        return next(filter(None, (given.drill for given in self.conditions.values())), None)

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


class _Header(msgspec.Struct):
    format: int


def read_manifest(run: Path) -> Manifest:
    path = run / MANIFEST
    if not path.is_file():
        refuse_recordings(run)
        refuse_archive(run)
        raise ArenaError(f"{run} is not a run: it has no {MANIFEST}.")
    # Read these first, since a writer moves them into the manifest and then removes their file.
    additions = _read_additions(run / ADDITIONS)
    _check_size(path)
    try:
        text = path.read_text(encoding="utf-8-sig")
        if (found := msgspec.json.decode(text, type=_Header).format) > FORMAT:
            raise ArenaError(f"{run} has format {found}, which needs a newer tinyhold-arena.")
        if found == 1:
            manifest = msgspec.convert(format_1.migrate(msgspec.json.decode(text)), Manifest)
        else:
            manifest = msgspec.json.decode(text, type=Manifest)
    except (OSError, ValueError, RecursionError, LookupError, TypeError, AttributeError) as error:
        raise ArenaError(f"{path} is damaged: {error}") from None
    for added in additions:
        manifest.bots[added.label], manifest.versions[added.bot.code] = added.bot, added.version
    if unknown := {bot.code for bot in manifest.bots.values()} - manifest.versions.keys():
        raise ArenaError(f"{path} is damaged: it lacks the version {min(unknown)}.")
    return manifest


def _read_additions(path: Path) -> list[Addition]:
    try:
        _check_size(path)
        # A last line without its end is still being written, or its writer was killed.
        lines = path.read_text(encoding="utf-8-sig", errors="replace").rpartition("\n")[0]
        return msgspec.json.Decoder(Addition).decode_lines(lines)
    except FileNotFoundError:
        return []
    except (OSError, ValueError, RecursionError) as error:
        raise ArenaError(f"{path} is damaged: {error}") from None


def _check_size(path: Path) -> None:
    if path.stat().st_size > MAX_BYTES:
        raise ArenaError(f"{path} is larger than {MAX_BYTES >> 20} MB.")


def manifest_stamp(run: Path) -> list[tuple[int, int, int]]:
    """Changes whenever `read_manifest` would give something new."""
    stamp = []
    for name in (ADDITIONS, MANIFEST):
        with suppress(OSError):
            status = (run / name).stat()
            stamp.append((status.st_ino, status.st_size, status.st_mtime_ns))
    return stamp


def new_edition() -> str:
    return secrets.token_hex(8)


def archive_path(run: Path, code: str) -> Path:
    return run / "bots" / f"{code}.zip"


def read_archive(run: Path, code: str) -> bytes:
    try:
        content = (path := archive_path(run, code)).read_bytes()
    except OSError as error:
        raise ArenaError(f"Cannot read {error.filename}: {error.strerror}.") from None
    if not zipfile.is_zipfile(io.BytesIO(content)):
        raise ArenaError(f"{path} is damaged.")
    return content

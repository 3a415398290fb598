"""manifest.json: what a run's rows refer to."""

import io
import zipfile
from pathlib import Path
from typing import Annotated, Any

import msgspec

from orchestrator.errors import ArenaError
from orchestrator.game import Conditions, MapSource
from orchestrator.reading import refuse_archive
from orchestrator.store import format_1
from orchestrator.store.versions import Version

FORMAT = 2
MANIFEST = "manifest.json"
MAX_BYTES = 256 << 20

Digest = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{16}\Z")]


class FrozenBot(msgspec.Struct):
    name: str
    fingerprint: str
    identity: str  # of the name, settings and fingerprint together; game ids are made from it
    settings: dict[str, int | float]
    code: Digest  # its files are in bots/<code>.zip
    repeatable: bool


class Subset(msgspec.Struct):
    """Games that belong in one table of ratings."""

    conditions: str
    bots: list[str]
    maps: list[str]
    seed: int
    seeds: int


class StudyRecord(msgspec.Struct):
    """What `tune` or `balance` needs, beside the games, to say what it found."""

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
    # The run has at least this many parts, numbered without gaps. Format 1 has 0 here.
    parts: int = 0

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


class _Header(msgspec.Struct):
    format: int


def read_manifest(run: Path) -> Manifest:
    path = run / MANIFEST
    if not path.is_file():
        refuse_archive(run)
        raise ArenaError(f"{run} is not a run: it has no {MANIFEST}.")
    if path.stat().st_size > MAX_BYTES:
        raise ArenaError(f"{path} is larger than {MAX_BYTES >> 20} MB.")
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
    if unknown := {bot.code for bot in manifest.bots.values()} - manifest.versions.keys():
        raise ArenaError(f"{path} is damaged: it lacks the version {min(unknown)}.")
    return manifest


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

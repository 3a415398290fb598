"""Reading the files that users name."""

import gzip
import re
import shlex
import zlib
from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path

import msgspec

from orchestrator.errors import ArenaError

ARCHIVES = {".zip", ".tar", ".gz", ".tgz", ".bz2", ".tbz2", ".xz", ".txz", ".zst", ".7z", ".rar"}
_RECORDING = re.compile(rb'\{\s*"type":\s*"recording"')  # the start of its first line


def _is_recording(path: Path) -> bool:
    """By its content, since a recording may be renamed or unpacked."""
    for opener in (gzip.open, open) if path.is_file() else ():
        with suppress(OSError, EOFError, zlib.error), opener(path, "rb") as file:
            return bool(_RECORDING.match(file.read(64).removeprefix(BOM_UTF8)))
    return False


def refuse_recordings(path: Path) -> None:
    """For a place that needs a run or a table of results."""
    if _is_recording(path):
        name = shlex.quote(str(path))
        raise ArenaError(
            f"{path} is a recording of one served game, and not a run or a table of results. "
            f"`orchestrate replay {name}` shows it, and `orchestrate explain {name}` explains it."
        )
    if any(map(_is_recording, path.glob("*.jsonl.gz"))) and not any(path.glob("*.parquet")):
        raise ArenaError(
            f"{path} holds recordings of served games, and is not a run or a table of results. "
            "`orchestrate replay` and `orchestrate explain` take one recording."
        )


def refuse_archive(path: Path) -> None:
    if path.suffix.lower() in ARCHIVES and path.is_file():
        raise ArenaError(f"{path} is an archive. Unpack it, and name the folder or file inside.")


def read_json_text(path: Path, max_bytes: int) -> str:
    """The file's text, known to be well-formed JSON. Raises ValueError with the cause."""
    if not (text := read_text(path, max_bytes)).strip():
        raise ValueError("the file is empty")
    data = text.rstrip().encode()
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except msgspec.DecodeError as error:
        # msgspec counts bytes, and gives no place when the text ends too soon.
        cause, _, byte = str(error).removesuffix(")").partition(" (byte ")
        line = data.count(b"\n", 0, int(byte or len(data))) + 1
        raise ValueError(f"{cause} (line {line})") from None
    return text


def read_text(path: Path, max_bytes: int) -> str:
    """Raises ValueError with the cause."""
    try:
        if path.stat().st_size > max_bytes:
            raise ValueError(f"the file has more than {max_bytes:,} bytes")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ValueError(error.strerror) from None
    except UnicodeDecodeError:
        raise ValueError("the file is not UTF-8 text") from None

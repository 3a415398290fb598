"""Files that a bot reaches by an absolute path. It would never read a copy, so they are watched."""

import hashlib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from orchestrator.errors import ArenaError


def digests(paths: Iterable[Path]) -> dict[str, str]:
    return {str(path): _current(path) for path in sorted(paths)}


def check_unchanged(bot: str, expected: Mapping[str, str]) -> None:
    for name, digest in expected.items():
        path = Path(name)
        if not path.is_file() or _current(path) != digest:
            raise ArenaError(
                f"The bot {bot} uses {path}, which has changed since the bot was frozen, or is "
                "missing. Keep it in the bot's folder, by a relative path, and it is frozen too."
            )


def _current(path: Path) -> str:
    status = path.stat()
    return _digest(path, status.st_size, status.st_ctime_ns)


@lru_cache(10_000)
def _digest(path: Path, *_version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

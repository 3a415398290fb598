"""Writing a file so that a kill leaves it either whole or as it was."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from orchestrator.errors import ArenaError


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    with drafting(path, mode) as file:
        file.write(data)


@contextmanager
def drafting(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    draft = path.with_name(f".{path.name}.draft")
    draft.unlink(missing_ok=True)  # one that a kill has left would keep its permissions
    with open(draft, "wb", opener=partial(os.open, mode=mode)) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def sync_folder(folder: Path) -> None:
    """Make the names in it outlast a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def writing_to(run: Path, comfort: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ArenaError(f"Cannot write to {run}: {error.strerror or error}.{comfort}") from None

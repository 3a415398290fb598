"""Writing a file so that a kill leaves it either whole or as it was."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from orchestrator.errors import ArenaError


def write_draft(draft: Path, data: bytes) -> None:
    with draft.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def write_atomically(path: Path, data: bytes) -> None:
    write_draft(draft := path.with_name(f".{path.name}.draft"), data)
    draft.replace(path)


@contextmanager
def writing_to(run: Path, comfort: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ArenaError(f"Cannot write to {run}: {error.strerror or error}.{comfort}") from None

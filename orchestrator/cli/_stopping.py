"""What a command says and returns when its run stops early."""

from __future__ import annotations

import atexit
import gc
import shlex
import sys
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

from orchestrator.errors import ArenaError, NoVerdict
from orchestrator.progress import Progress

if TYPE_CHECKING:
    from orchestrator.tournament.arena import Arena

INCOMPLETE = 3  # exit statuses
INTERRUPTED = 130


def status_of(
    events: Generator[Progress, None, None], arena: Arena, options: dict[str, Any]
) -> int:
    """Play, and return 0 or INTERRUPTED. If games were stored, an error says how to resume."""
    try:
        import orchestrator.studies.tournament.report  # noqa: F401 (slow, and Ray is still starting)
        from orchestrator.progress_bars import follow

        follow(events)
    except KeyboardInterrupt:
        return INTERRUPTED
    except ArenaError as error:
        if not len(arena) or isinstance(error, NoVerdict):
            raise
        raise ArenaError(f"{error}\n{how_to_resume(arena, options)}") from None
    return 0


def skip_last_collection() -> None:
    """Python takes a third of a second to free the objects of pandas and matplotlib as it exits.

    This is not for commands that run a user's code, whose open files might then not be flushed.
    """
    atexit.register(gc.freeze)


def how_to_resume(arena: Arena, options: dict[str, Any]) -> str:
    out = ["--out", str(arena.path)] if options["out"] is None else []
    return f"To finish the run:\n  {shlex.join(['orchestrate', *sys.argv[1:], *out])}"

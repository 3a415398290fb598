"""Tries a drill before any game, so that its mistakes show at once and are nobody's forfeit."""

import os
import sys
import threading
from functools import cache
from pathlib import Path
from typing import Any

from orchestrator.drill import forget_drills
from orchestrator.errors import ArenaError
from orchestrator.game import Game, Setup
from orchestrator.studies.drills.naming import ONE_FILE, users_files, with_drills

_OPENED: dict[int, list[str]] = {}  # the files that each rehearsing thread has opened


def rehearse(game: Game, setup: Setup) -> None:
    """Both bots of a pair must meet the same position, and an edit must change the fingerprint."""
    drill, is_users = setup.conditions.drill, users_files().is_users
    assert drill
    if drill.file not in map(str, with_drills(game).drills.values()):
        _watch_files()
    opened = _OPENED[threading.get_ident()] = []
    try:
        results = set()
        for _ in range(2):
            forget_drills()
            results.add(with_drills(game).rehearse(setup))
    finally:
        del _OPENED[threading.get_ident()]
    if path := next(filter(is_users, opened), None):
        raise ArenaError(f"The drill {drill.name} opens {path}. {ONE_FILE}")
    if len(results) > 1:
        raise ArenaError(
            f"The drill {drill.name} plays one seed in different ways. "
            "Take every choice from the `random` that `stage` is given."
        )


@cache
def _watch_files() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        opened = _OPENED.get(threading.get_ident()) if event == "open" else None
        if opened is not None and not isinstance(arguments[0], int):
            opened.append(os.path.normpath(Path(os.fsdecode(arguments[0])).absolute()))

    sys.addaudithook(note)

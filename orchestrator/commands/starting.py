"""`orchestrate new`."""

import re
import subprocess
from collections.abc import Callable
from pathlib import Path

from orchestrator.errors import ArenaError
from orchestrator.installed import DEFAULT_GAME, installed_bots, load_game
from orchestrator.outside.config import BOTS_FILE, read_tables
from orchestrator.store.manifest import MANIFEST
from orchestrator.text import say
from orchestrator.tournament.options import RESULTS

IGNORE_FILE = Path(".gitignore")
NOT_IGNORED = 1  # the status of `git check-ignore`; outside a repository it is 128


def new(
    name: str,
    *,
    language: str = "python",
    game: str = DEFAULT_GAME,
    notify: Callable[[str], None] = say,
) -> list[Path]:
    """Write a small working bot under bots/, and return its files."""
    played = load_game(game)
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise ArenaError(f"{name!r} will not do as a name: use up to 64 letters, digits, _ and -.")
    if name in (installed := installed_bots(played)):
        raise ArenaError(f"{name!r} is the name of an installed bot. Choose another.")
    starter = dict(played.starter(name, language))
    entry = starter.pop(BOTS_FILE.name, None)
    files = {Path("bots", path): text for path, text in starter.items()}
    if name in read_tables():
        raise ArenaError(f"{BOTS_FILE} already has a bot {name!r}.")
    if Path("bots", f"{name}.py").exists():
        raise ArenaError(f"bots/{name}.py already exists.")
    if taken := [path for path in files if path.exists()]:
        raise ArenaError(f"{taken[0]} already exists.")
    for path, text in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise ArenaError(f"Cannot write {path}: {error.strerror}.") from None
        notify(f"Wrote {path}")
    if entry:
        with BOTS_FILE.open("a", encoding="utf-8") as file:
            file.write(f"\n{entry}" if file.tell() else entry)
        notify(f"Added {name} to {BOTS_FILE}")
    if _would_track_results():
        _ignore_results()
        notify(f"Added {RESULTS}/ to {IGNORE_FILE}")
    opponent = "random" if "random" in installed else min(installed, default=name)
    choice = "" if game == DEFAULT_GAME else f" --game {game}"
    notify(f"Play it with: orchestrate{choice} --bots {name},{opponent}")
    return list(files)


def _would_track_results() -> bool:
    """Whether this is in a git repository that does not ignore the runs in results/."""
    command = ["git", "check-ignore", "--quiet", f"{RESULTS}/league/{MANIFEST}"]
    try:
        return subprocess.run(command, capture_output=True).returncode == NOT_IGNORED
    except FileNotFoundError:  # there is no git
        return False


def _ignore_results() -> None:
    text = IGNORE_FILE.read_bytes() if IGNORE_FILE.exists() else b""
    newline = b"\r\n" if b"\r\n" in text else b"\n"
    with IGNORE_FILE.open("ab") as file:
        if text and not text.endswith(b"\n"):
            file.write(newline)
        file.write(f"{RESULTS}/".encode() + newline)

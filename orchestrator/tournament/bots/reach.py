"""Stops a run whose bot has reached for a file of the user's that is not in its version."""

import glob
import json
import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from orchestrator.errors import BotError
from orchestrator.store.versions import PythonVersion
from orchestrator.tournament.bots.code import Code
from orchestrator.tournament.bots.files import has_content, is_left_out, matches, sha256_of, shown


def check_pinned(name: str, code: Code) -> None:
    for place, sha256 in code.version.pinned.items():
        if not Path(place).is_file() or sha256_of(Path(place)) != sha256:
            raise BotError(
                f"The bot {name} uses {place}, which has changed since the bot was frozen, or is "
                "missing. Reach it by a relative path, or from `__file__`, and it is frozen too.",
                name,
            )


def check_outside(name: str, code: Code, read: Iterable[str]) -> None:
    """`read` are the files outside its copy that the bot has read."""
    pinned = {os.path.normpath(place) for place in code.version.pinned}
    if strays := set(filter(has_content, read)) - pinned:
        raise _reached_for(name, min(strays), min(strays))


def check_sought(name: str, code: Code, sought: Iterable[str]) -> None:
    """Raise if the bot looked in its copy for a file that exists only among the originals.

    `sought` are the globs that it looked for, as paths of the originals. Only the driver can check
    them, since workers may not have those files.
    """
    for pattern in sought:
        for path in listed_files(pattern):
            if not _was_considered(code, path):
                raise _reached_for(name, shown(path), from_home(code, path))


def listed_files(pattern: str) -> Iterable[Path]:
    """The files that match. For a whole folder, Python source and logs are left out."""
    for path in filter(os.path.isfile, matches(pattern)):
        if not pattern.endswith("/*") or not (path.suffix == ".py" or is_left_out(path)):
            yield path


def from_home(code: Code, path: Path) -> str:
    """The path as it would be written in the bot's `data`."""
    version = code.version
    if isinstance(version, PythonVersion) and version.main:
        return os.path.relpath(path, Path(code.origin, version.main).resolve().parent)
    return os.path.relpath(path, Path(code.origin, version.cwd))


def data_line(names: Iterable[str]) -> str:
    return f"    data = {json.dumps(list(map(glob.escape, names)), ensure_ascii=False)}"


def _reached_for(bot: str, path: str, declared: str) -> BotError:
    return BotError(
        f"The bot {bot} reached for {path}, which is not among the files that were frozen with it. "
        f"To make the file part of its next version, add this line to the bot's class:\n"
        f"{data_line([declared])}",
        bot,
    )


def _was_considered(code: Code, path: Path) -> bool:
    """Whether the file is in the version, or was created after the bot was frozen."""
    stored = os.path.relpath(path.resolve(), code.origin)
    if stored in code.version.hidden or stored in code.names:
        return True
    names = (stored, os.path.relpath(path, code.origin))
    return any(_is_match(name, pattern) for name in names for pattern in code.version.searched)


def _is_match(name: str, pattern: str) -> bool:
    """As for `glob`, where only `**` passes into other folders."""
    if "**" in pattern:
        is_outside = name.startswith("../") and not pattern.startswith("../")
        return not is_outside and fnmatchcase(name, pattern.replace("**/", "**"))
    return name.count("/") == pattern.count("/") and fnmatchcase(name, pattern)

"""Stops a run whose bot has reached for a file of the user's that is not in its version."""

import glob
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path

from orchestrator.errors import BotError
from orchestrator.store.versions import PythonVersion
from orchestrator.tournament.bots.frozen import FrozenVersion
from orchestrator.tournament.bots.originals import (
    MAX_NAMED,
    Originals,
    is_hidden,
    listed,
    sha256_of,
)
from orchestrator.tournament.bots.ownership import ownership_of
from orchestrator.tournament.bots.seats.seat import Aftermath


def check_pinned(name: str, frozen: FrozenVersion) -> None:
    for place, sha256 in frozen.version.pinned.items():
        if not Path(place).is_file() or sha256_of(Path(place)) != sha256:
            raise BotError(
                f"The bot {name} uses {place}, which has changed since the bot was frozen, or is "
                "missing. Reach it by a relative path, or from `__file__`, and it is frozen too.",
                name,
            )


def check_opened(name: str, frozen: FrozenVersion, opened: Iterable[str]) -> None:
    """`opened` are the real paths of the placeholders, and files outside its copy, that it read."""
    for path in sorted(opened):
        if os.path.relpath(path, frozen.origin) in frozen.version.placeholders:
            raise _reached_for(name, [path], [from_home(frozen, Path(path))])
        if has_content(path) and path not in map(os.path.realpath, frozen.version.pinned):
            raise _reached_for(name, [path], [path])


def check_sought(name: str, frozen: FrozenVersion, sought: Iterable[str]) -> None:
    """Raise if the bot looked in its copy for a file that exists only among the originals.

    `sought` are the globs that it looked for, as paths of the originals. Only the driver can check
    them, since workers may not have those files.
    """
    originals = Originals(ownership_of([frozen.origin], []))
    for pattern in sought:
        is_listing = pattern.endswith("/*")
        files = (p for p in originals.matches(pattern) if not (is_listing and p.suffix == ".py"))
        if lacking := [path for path in files if not _was_considered(frozen, path)]:
            raise _reached_for(name, lacking, [from_home(frozen, path) for path in lacking])


def check_game(name: str, frozen: FrozenVersion, after: Aftermath) -> None:
    """All three checks, for a game that was played on the driver's machine."""
    check_pinned(name, frozen)
    check_opened(name, frozen, after.opened)
    check_sought(name, frozen, after.sought)


def has_content(path: Path | str) -> bool:
    """An empty file that is reached by its absolute path is a flag or a lock, and not data."""
    return os.path.isfile(path) and os.stat(path).st_size > 0


def from_home(frozen: FrozenVersion, path: Path) -> str:
    """The path as it would be written in the bot's `data`."""
    version = frozen.version
    if isinstance(version, PythonVersion) and version.main:
        return os.path.relpath(path, Path(frozen.origin, version.main).resolve().parent)
    return os.path.relpath(path, Path(frozen.origin, version.cwd))


def line_to_add(key: str, value: str | list[str]) -> str:
    """In a form that is both Python and TOML."""
    return f"    {key} = {json.dumps(value, ensure_ascii=False)}"


def globs_for(names: Iterable[str]) -> list[str]:
    """Many files of one kind in one folder become one glob."""
    kinds = defaultdict(list)
    for name in names:
        folder = glob.escape(os.path.dirname(name))
        kinds[os.path.join(folder, f"*{Path(name).suffix}")].append(glob.escape(name))
    return [g for kind, own in kinds.items() for g in (own if len(own) <= MAX_NAMED else [kind])]


def _reached_for(bot: str, paths: Sequence[Path | str], names: list[str]) -> BotError:
    return BotError(
        f"The bot {bot} reached for {listed(paths)}, which its version does not hold. For its next "
        f"version, add this line to the bot's class, or these names to its `data`:\n"
        f"{line_to_add('data', globs_for(names))}",
        bot,
    )


def _was_considered(frozen: FrozenVersion, path: Path) -> bool:
    """Whether the file is in the version, or was created after the bot was frozen."""
    version, stored = frozen.version, os.path.relpath(path.resolve(), frozen.origin)
    held = (frozen.names, version.hidden, version.placeholders, version.folders, version.links)
    if any(stored in names for names in held):
        return True
    inside = (Path(frozen.origin, name) for name in chain(*held, [version.cwd]))
    if path.is_dir() and any(place.is_relative_to(path.resolve()) for place in inside):
        return True
    names = (stored, os.path.relpath(path, frozen.origin))
    return any(_is_match(name, pattern) for name in names for pattern in version.searched)


def _is_match(name: str, pattern: str) -> bool:
    """As for `glob`, where only `**` passes into other folders, and into none that is hidden."""
    if "**" in pattern:
        is_outside = name.startswith("../") and not pattern.startswith("../")
        is_passed_over = is_outside or (is_hidden(name) and not is_hidden(pattern))
        return not is_passed_over and fnmatchcase(name, pattern.replace("**/", "**"))
    return name.count("/") == pattern.count("/") and fnmatchcase(name, pattern)

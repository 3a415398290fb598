"""Which files are the user's: all that are not installed, the system's, or in the home cache."""

import os
import sys
import sysconfig
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from orchestrator.system.folders import cache_folders, system_folders


class Ownership(NamedTuple):
    """The deepest listed folder that contains a path decides whether the path is the user's."""

    folders: tuple[tuple[str, bool], ...]  # longest first, and whether each is the user's
    system: tuple[str, ...]

    def is_users(self, path: str) -> bool:
        """`path` is absolute and normalised."""
        if not path.startswith("/"):
            return False
        path += "/"
        is_users = next(owner for folder, owner in self.folders if path.startswith(folder))
        return is_users and "/__pycache__/" not in path

    def is_linked(self, path: Path) -> bool:
        """Whether a copy links to it: an environment or a part of the system, with no bot in it."""
        is_system = f"{path}/".startswith(self.system) and not self.is_users(str(path))
        if not (is_system or is_environment(path)):
            return False
        return not any(owner and folder.startswith(f"{path}/") for folder, owner in self.folders)


def ownership_of(own: Iterable[str], packages: Iterable[str]) -> Ownership:
    """`own` are folders known to be the user's, and `packages` are those of the arena."""
    system = [*system_folders(), *map(sysconfig.get_path, ("stdlib", "platstdlib"))]
    installed = [*system, *cache_folders()]
    # A worker may have started before PYTHONPATH was set, but its bots' processes have not.
    searched = [*sys.path, *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    installed += [path for path in searched if path.endswith(("site-packages", "dist-packages"))]
    for spec in filter(None, map(find_spec, packages)):
        installed += spec.submodule_search_locations or [spec.origin or ""]
    owners = dict.fromkeys(["/", "/dev/shm", *own], True)
    owners |= dict.fromkeys([*installed, *map(os.path.realpath, installed)], False)
    folders = [(f"{folder.rstrip('/')}/", is_users) for folder, is_users in owners.items()]
    folders.sort(key=lambda entry: -len(entry[0]))
    return Ownership(tuple(folders), tuple(f"{folder}/" for folder in system))


def is_environment(path: Path) -> bool:
    return os.path.exists(f"{path}/pyvenv.cfg") or os.path.exists(f"{path}/conda-meta")

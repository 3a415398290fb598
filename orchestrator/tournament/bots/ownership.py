"""Which files are the user's: all that are not installed, the system's, or in the home cache."""

import os
import sys
import sysconfig
from collections.abc import Iterable
from importlib.util import find_spec
from typing import NamedTuple

from orchestrator.system.folders import system_folders


class Ownership(NamedTuple):
    """The deepest listed folder that contains a path decides whether the path is the user's."""

    folders: tuple[tuple[str, bool], ...]  # longest first, and whether each is the user's

    def is_users(self, path: str) -> bool:
        """`path` is absolute and normalised."""
        if not path.startswith("/"):
            return False
        path += "/"
        is_users = next(owner for folder, owner in self.folders if path.startswith(folder))
        return is_users and "/__pycache__/" not in path


def ownership_of(own: Iterable[str], packages: Iterable[str]) -> Ownership:
    """`own` are folders known to be the user's, and `packages` are those of the arena."""
    installed = [*system_folders(), *map(sysconfig.get_path, ("stdlib", "platstdlib"))]
    installed += [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    for spec in filter(None, map(find_spec, packages)):
        installed += spec.submodule_search_locations or [spec.origin or ""]
    owners = dict.fromkeys(["/", "/dev/shm", *own], True)
    owners |= dict.fromkeys([*installed, *map(os.path.realpath, installed)], False)
    folders = [(f"{folder.rstrip('/')}/", is_users) for folder, is_users in owners.items()]
    return Ownership(tuple(sorted(folders, key=lambda entry: -len(entry[0]))))

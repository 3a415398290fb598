"""Asks git about a repository. Nothing in it is changed, its .git folder included."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import ArenaError

SUBMODULE = "160000"  # the mode of its entry in a tree
# A large file that cannot be fetched stays a pointer, which matters only to a bot that uses it.
LENIENT_LFS = ("-c", "lfs.skipdownloaderrors=true", "-c", "filter.lfs.required=false")


class Commit(NamedTuple):
    repository: Path  # the top of the working tree
    hash: str


def find_repository(within: Path) -> Path:
    """The top of the working tree. `within` need not exist."""
    folder = next(filter(os.path.isdir, (within, *within.parents)))
    return Path(_git(folder, "rev-parse", "--show-toplevel").removesuffix("\n"))


def find_commit(within: Path, revision: str) -> Commit:
    top, name = find_repository(within), f"{revision}^{{commit}}"
    return Commit(top, _git(top, "rev-parse", "--verify", "--end-of-options", name).strip())


def ignored(repository: Path, paths: Iterable[Path]) -> set[Path]:
    """None of the paths may lie in a submodule, or behind a link."""
    names = "".join(f"./{path.relative_to(repository)}\0" for path in paths)
    found = _git(repository, "check-ignore", "--stdin", "-z", given=names, highest_status=1)
    return {repository / name for name in found.split("\0") if name}


def tracked_files(repository: Path) -> set[Path]:
    names = _git(repository, "ls-files", "-z", "--recurse-submodules").split("\0")
    return {repository / name for name in names if name}


def export(commit: Commit, top: str) -> list[Path]:
    """Write the commit's files as a checkout would, with those of its submodules.

    `top` stands for "/". Returns the submodules whose commit is not at hand.
    """
    own = _git(commit.repository, "rev-parse", "--absolute-git-dir").removesuffix("\n")
    return list(_export(Path(own), commit, top))


def _export(git_folder: Path, commit: Commit, top: str) -> Iterator[Path]:
    (folder := Path(f"{top}{commit.repository}")).mkdir(parents=True, exist_ok=True)
    # With this working tree, the commit's own .gitattributes say how its files are written.
    there = (f"--git-dir={git_folder}", f"--work-tree={folder}", "-c", "core.splitIndex=false")
    index = Path(f"{top}.index")
    _git(folder, *there, "read-tree", "--no-sparse-checkout", commit.hash, index=index)
    _git(folder, *there, *LENIENT_LFS, "checkout-index", "--all", "--force", index=index)
    index.unlink(missing_ok=True)
    for entry in _git(folder, *there, "ls-tree", "-rz", commit.hash).split("\0"):
        facts, _, name = entry.partition("\t")
        if facts.startswith(SUBMODULE):
            inner = Commit(commit.repository / name, facts.split()[2])
            if holder := _holder_of(inner, git_folder):
                yield from _export(holder, inner, top)
            else:
                yield inner.repository


def _holder_of(commit: Commit, parent: Path) -> Path | None:
    """A submodule's repository stays under its parent's, even if it has been moved or removed."""
    candidates = [commit.repository / ".git"]
    for folder, folders, files in os.walk(parent / "modules"):
        if "HEAD" in files:
            candidates.append(Path(folder))
            folders.clear()
    for candidate in candidates:
        with suppress(ArenaError):
            there = (f"--git-dir={candidate}", "--work-tree=.")
            _git(parent, *there, "cat-file", "-e", commit.hash)
            return Path(_git(parent, *there, "rev-parse", "--absolute-git-dir").removesuffix("\n"))
    return None


def _git(
    folder: Path,
    *arguments: str,
    index: Path | None = None,
    given: str = "",
    highest_status: int = 0,
) -> str:
    # A git hook that runs the arena sets variables which would point git at another repository.
    own = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    variables = {name: value for name, value in os.environ.items() if name not in own}
    if index:
        variables["GIT_INDEX_FILE"] = str(index)
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    try:
        done = subprocess.run(
            command, cwd=folder, env=variables, input=os.fsencode(given), capture_output=True
        )
    except (OSError, ValueError) as error:
        raise ArenaError(f"git cannot be run: {error}") from None
    if not 0 <= done.returncode <= highest_status:
        cause = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise ArenaError(f"git says: {cause}")
    return os.fsdecode(done.stdout)

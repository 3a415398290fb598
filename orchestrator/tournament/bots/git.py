"""Reads commits out of a git repository. Neither its working tree nor its index is changed."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import ArenaError

SUBMODULE = "160000"  # the mode of its entry in a tree


class Commit(NamedTuple):
    repository: Path  # the top of the working tree
    hash: str


def find_commit(within: Path, revision: str) -> Commit:
    top = Path(_git(within, "rev-parse", "--show-toplevel").removesuffix("\n"))
    name = f"{revision}^{{commit}}"
    return Commit(top, _git(top, "rev-parse", "--verify", "--end-of-options", name).strip())


def export(commit: Commit, folder: Path) -> None:
    """Write the commit's files as a checkout would, with those of its submodules."""
    repository = commit.repository
    folder.mkdir(parents=True, exist_ok=True)
    index = folder.with_name(f".{folder.name}.index")
    _git(repository, "read-tree", "--no-sparse-checkout", commit.hash, index=index)
    _git(repository, "checkout-index", "--all", "--force", f"--prefix={folder}/", index=index)
    index.unlink(missing_ok=True)
    for entry in _git(repository, "ls-tree", "-rz", commit.hash).split("\0"):
        facts, _, path = entry.partition("\t")
        if facts.startswith(SUBMODULE) and (repository / path / ".git").exists():
            export(Commit(repository / path, facts.split()[2]), folder / path)


def tracked_files(repository: Path) -> set[Path]:
    names = _git(repository, "ls-files", "-z", "--recurse-submodules").split("\0")
    return {repository / name for name in names if name}


def private_folder(repository: Path) -> Path:
    """A folder for the arena within .git, which git leaves alone."""
    common = _git(repository, "rev-parse", "--git-common-dir").removesuffix("\n")
    return (repository / common / "tinyhold-arena").resolve()


def _git(folder: Path, *arguments: str, index: Path | None = None) -> str:
    # A git hook that runs the arena sets variables which would point git at another repository.
    own = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    variables = {name: value for name, value in os.environ.items() if name not in own}
    if index:
        variables["GIT_INDEX_FILE"] = str(index)
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, env=variables, capture_output=True)
    except (OSError, ValueError) as error:
        raise ArenaError(f"git cannot be run: {error}") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise ArenaError(f"git says: {cause}")
    return os.fsdecode(done.stdout)

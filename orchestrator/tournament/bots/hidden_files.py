"""A version's hidden files. They may hold secrets, so a run has only their hashes."""

import shutil
from pathlib import Path

from orchestrator.errors import ArenaError
from orchestrator.store.drafts import writing_to
from orchestrator.store.versions import HiddenFile
from orchestrator.system.folders import cache_folder
from orchestrator.tournament.bots.files import sha256_of, shown


def find(file: HiddenFile) -> Path:
    """The original if it is unchanged, or else the copy that `keep` made."""
    for place in (Path(file.place), _copy_of(file)):
        if place.is_file() and sha256_of(place) == file.sha256:
            return place
    raise ArenaError(
        f"Its hidden file {shown(file.place)} has changed since the bot was frozen, or is "
        "missing. Hidden files may hold secrets, so a run never stores them."
    )


def keep(file: HiddenFile) -> None:
    """Copy it to where only this user can read it, so that the original may be edited."""
    if (place := find(file)) != (copy := _copy_of(file)):
        with writing_to(copy.parent):
            copy.parent.mkdir(0o700, parents=True, exist_ok=True)
            shutil.copyfile(place, copy)


def _copy_of(file: HiddenFile) -> Path:
    return cache_folder() / "hidden" / file.sha256

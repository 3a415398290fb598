"""A scratch folder that stands for "/", into which originals are copied as they are needed."""

import glob
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from orchestrator.tournament.bots.originals import Originals, TooLarge, fits
from orchestrator.tournament.bots.source_text import (
    literal_data,
    parse_file,
    paths_among,
    strings_in,
)


class Mirror:
    """A file first appears as a *stand-in*, which has its size and time but not its bytes.

    So listing a folder copies nothing. Each path is brought once, and is then the bot's to change.
    """

    def __init__(self, top: str, originals: Originals) -> None:
        self._top, self._originals = top, originals
        self._brought = {
            Path(folder.removeprefix(top) or "/", name)
            for folder, folders, files in os.walk(top)
            for name in (".", *folders, *files)
        }
        self._stand_ins: dict[Path, os.stat_result] = {}  # as each was made
        self._kept_bytes = 0

    def bring(self, path: Path) -> None:
        """Make the path, and the folders and links on the way to it, appear."""
        for place in self._originals.route(path):
            if place not in self._brought:
                self._brought.add(place)
                copy = Path(f"{self._top}{place}")
                # Nothing may be made through a link that leads out, as to an environment.
                if os.path.realpath(copy.parent) == str(copy.parent):
                    with suppress(FileExistsError, FileNotFoundError, NotADirectoryError):
                        self._create(place, copy)

    def before_reading(self, place: Path, copy: str, cwd: Path) -> None:
        """`copy` is where the bot has the file by now. A module brings the files that it names."""
        source = parse_file(self._keep(place))
        self._fill(place, copy)
        self.provide(strings_in(source), literal_data(source), {place.parent, cwd})

    def copy(self, paths: Iterable[Path]) -> None:
        """Bring files whole, for readers that cannot be watched. Those past the limit are left."""
        for path in paths:
            with suppress(PermissionError):
                if fits(1, self._originals.size(path)):
                    self.bring(path)
                    place = self._originals.resolve(path)
                    self._fill(place, f"{self._top}{place}")

    def provide(self, strings: Iterable[str], globs: Iterable[str], folders: set[Path]) -> None:
        """Copy the files that a bot's code names or declares, as seen from each of the folders."""
        named = [text for text in paths_among(strings) if not text.startswith("/")]
        declared = [text for text in paths_among(globs) if not text.startswith("/")]
        for folder in folders:
            self.copy(filter(self._originals.is_file, (folder / text for text in named)))
            for pattern in declared:
                self.copy(self._originals.contents(f"{glob.escape(str(folder))}/{pattern}"))

    def _fill(self, place: Path, copy: str) -> None:
        """Give a stand-in its bytes."""
        if (made := self._stand_ins.get(place)) is None:
            return
        with suppress(FileNotFoundError), self._originals.source(place).open("rb") as original:
            if not os.path.samestat(made, found := Path(copy).stat()):
                return  # the bot has replaced it, perhaps with a link to a file of the user's
            with Path(copy).open("r+b") as file:
                file.seek(self._stand_ins.pop(place).st_size)
                appended = file.read()
                file.seek(0)
                shutil.copyfileobj(original, file)
                file.write(appended)
                file.truncate()
            os.utime(copy, ns=(0, found.st_mtime_ns))

    def _keep(self, place: Path) -> Path:
        """Save the original as it is now, so that a later edit changes no game and no version."""
        source, kept = self._originals.source(place), Path(f"{self._originals.kept}{place}")
        if source != kept and os.path.isfile(source):
            self._kept_bytes += source.stat().st_size
            if not fits(1, self._kept_bytes):
                raise TooLarge(place)
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, kept)
        return kept

    def _create(self, place: Path, copy: Path) -> None:
        source = self._originals.source(place)
        if self._originals.ownership.is_linked(place):
            copy.symlink_to(place)
        elif os.path.islink(source):
            copy.symlink_to(os.path.relpath(self._originals.resolve(place), place.parent))
        elif os.path.isdir(source):
            copy.mkdir()
        elif os.path.isfile(source):
            status = source.stat()
            copy.touch(status.st_mode & 0o700 | 0o600, exist_ok=False)
            os.truncate(copy, status.st_size)
            os.utime(copy, ns=(0, status.st_mtime_ns))
            self._stand_ins[place] = copy.stat()

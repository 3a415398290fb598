"""Decides which files are a Python bot's version, from what it did in its first game."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from orchestrator.tournament.bots.originals import Originals, is_left_out
from orchestrator.tournament.bots.seats.process.file_log import FOUND, LISTED, OPENED, TESTED, WROTE
from orchestrator.tournament.bots.source_text import parse_file, paths_among, strings_in
from orchestrator.tournament.bots.versions.files import BotFiles
from orchestrator.tournament.bots.versions.python_sources import Source
from orchestrator.tournament.bots.versions.watching import Watched


class PythonFiles(BotFiles):
    def __init__(self, source: Source, originals: Originals, watched: Watched) -> None:
        super().__init__(source.home, originals)
        self._source, self._watched, self._cwd = source, watched, Path(source.launch.cwd)
        opened, tested, found, written = (
            self._existing(map(Path, watched.touched.get(kind, ())))
            for kind in (OPENED, TESTED, FOUND, WROTE)
        )
        self.searched.update(watched.touched.get(LISTED, ()))
        for name in filter(None, [source.launch.main, *watched.imported.sources]):
            self.add(Path(name), "the bot's file" if name == source.launch.main else "imported")
        self._add_declared(watched.imported.data or [])
        for path in opened:
            self.add(path, "read in its first game")
        for name in watched.opened_outside:
            self.pin(Path(os.path.normpath(name)))

        named = dict(self._named())
        looked_at = dict.fromkeys(tested, "tested for in its first game")
        looked_at |= dict.fromkeys(found, "listed in its first game")
        output = set(map(originals.resolve, written))
        reasons = {
            path: why for path, why in named.items() if originals.resolve(path) not in output
        }
        reasons |= looked_at
        reasons = {path: why for path, why in reasons.items() if self._may_count(path)}
        if source.is_folder:
            reasons = self.in_folder(source.home, "in the bot's folder") | reasons
        left_out = self.add_unless_guarded(reasons)
        for path in (*left_out, *named, *looked_at, *written):
            self.add_placeholder(path)
        # The bot might need these, and they are guarded. What it only overwrites is no question.
        self.undecided = [place for place in left_out if place not in output]
        # A bot may choose among these by their times, which no fingerprint covers.
        places = {self.follow(path) for path in looked_at if self._may_count(path)}
        places -= set(map(originals.resolve, opened))
        self.passed_over = sorted(self.seen(p) for p in places if p and not self.is_hidden(p))

    def _existing(self, paths: Iterable[Path]) -> list[Path]:
        """Any file that later appears in place of one of the others is known to be new."""
        existing = []
        for path in paths:
            if self.follow(path):
                existing.append(path)
            elif not self.originals.is_folder(path):
                self.searched.add(glob.escape(os.path.normpath(path)))
        return existing

    def _may_count(self, path: Path) -> bool:
        """Not a log, nor a module that merely lies in a folder which the bot has listed."""
        is_neighbour = (
            path.suffix == ".py" and f"{glob.escape(str(path.parent))}/*" in self.searched
        )
        return not (is_neighbour or is_left_out(path))

    def _add_declared(self, globs: list[str]) -> None:
        for given in (os.path.expanduser(os.path.expandvars(text)) for text in globs):
            if given.startswith("/"):
                for path in self.sweep(self.originals.contents(given)):
                    self.pin(path)
            else:
                for folder in sorted({self.home, self._cwd}):
                    self.add_matches(f"{glob.escape(str(folder))}/{given}", "declared in `data`")

    def _named(self) -> Iterator[tuple[Path, str]]:
        """The files whose exact name is a string in the bot's code, beside it or in its `cwd`."""
        strings = {self.home / "its code": set(self._source.strings)}
        for place in self.members:
            if place.suffix == ".py":
                strings[place] = strings_in(parse_file(self.originals.source(place)))
        for module, texts in strings.items():
            for text in paths_among(texts):
                if text.startswith("/"):
                    is_input = text not in self._watched.written_outside and not is_left_out(
                        Path(text)
                    )
                    if is_input and self.originals.ownership.is_users(os.path.normpath(text)):
                        self.pin(Path(text))
                    continue
                for path in {module.parent / text, self._cwd / text}:
                    if self.originals.is_file(path):
                        yield path, f"named in {module.name}"
                    elif self.originals.is_folder(path):
                        self.follow(path)  # it is there, and empty
                    elif path.suffix[1:].isalnum():
                        self.searched.add(glob.escape(os.path.normpath(path)))

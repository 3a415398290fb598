"""Fills the mirror of a first game from the bot's process. Paths are as the bot sees them."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from orchestrator.tournament.bots.mirror import Mirror
from orchestrator.tournament.bots.originals import Originals
from orchestrator.tournament.bots.source_text import literal_data, parse_file, strings_in


class FirstTouch:
    def __init__(self, top: str, originals: Originals, cwd: str) -> None:
        self._top, self._originals, self._cwd = top, originals, Path(cwd.removeprefix(top))
        self._mirror = Mirror(top, originals)

    def bring(self, path: str) -> None:
        if original := self._original(path):
            self._mirror.bring(original)

    def fill(self, origin: str, path: str) -> None:
        """The bot is about to read the file that it first found at `origin`."""
        if original := self._original(origin):
            kept = self._mirror.keep(original)
            self._mirror.fill(original, path)
            source = parse_file(kept)
            folders = {original.parent, self._cwd}
            self._mirror.provide(strings_in(source), literal_data(source), folders)

    def matches(self, pattern: str) -> Iterator[str]:
        if (original := pattern.removeprefix(glob.escape(self._top))) != pattern:
            for match in self._originals.matches(original, as_listed=True):
                yield f"{self._top}{match}"

    def _original(self, path: str) -> Path | None:
        is_inside = os.path.normpath(path).startswith(f"{self._top}/")
        return Path(path.removeprefix(self._top)) if is_inside else None

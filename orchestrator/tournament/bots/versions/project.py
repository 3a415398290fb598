"""The *project* that holds a bot: its git repository, or else the working directory."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from orchestrator.errors import ArenaError
from orchestrator.tournament.bots import git
from orchestrator.tournament.bots.originals import Originals


class Project:
    def __init__(self, home: Path, originals: Originals) -> None:
        self.originals = originals
        self.top, self.has_git = Path.cwd(), False
        with suppress(ArenaError):
            self.top, self.has_git = git.find_repository(home), True

    def guarded(self, places: Iterable[Path]) -> set[Path]:
        """Those that git ignores or that lie outside the project. Without git, all are guarded."""
        guarded, by_repository = set(), defaultdict(list)
        for place in places:
            if self.originals.is_committed(place):
                continue
            if self.has_git and self.top in place.parents:
                inner = (up for up in place.parents if os.path.exists(up / ".git"))
                by_repository[next(inner, self.top)].append(place)
            else:
                guarded.add(place)
        for repository, inside in by_repository.items():
            is_ignored = repository != self.top and self.guarded([repository])
            guarded.update(inside if is_ignored else git.ignored(repository, inside))
        return guarded

    def why_guarded(self) -> str:
        """It follows the names of guarded files."""
        if self.has_git:
            return "A file that git ignores, or that lies outside the repository, may be a secret"
        return "Outside a git repository, any file may be a secret"

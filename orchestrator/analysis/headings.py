"""Which heading of a results file stands for which column."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence

from orchestrator.analysis.results import OPTIONAL, REQUIRED
from orchestrator.errors import ArenaError
from orchestrator.text import did_you_mean

COLUMNS = (*REQUIRED, "score_b", *OPTIONAL)
MAX_LISTED = 40


def plain(word: str) -> str:
    """Normalise a word, so that case, spacing and punctuation do not matter."""
    word = unicodedata.normalize("NFC", word).strip().lower()
    return re.sub(r"[\W_]", "", word) or word


class Headings:
    """Each column is found under its own name, unless `given` has another heading for it.

    An empty heading means that the column is not read.
    """

    def __init__(self, given: Mapping[str, str] | None = None) -> None:
        self.given = dict(given or {})
        self._columns: dict[str, str] = {}  # by plain heading
        for name, heading in self.given.items():
            if name not in COLUMNS:
                raise ArenaError(f"--columns has no column {name!r}. {did_you_mean(name, COLUMNS)}")
            if not heading and name in REQUIRED:
                raise ArenaError(f"--columns needs a heading after {name}=.")
            if heading and (first := self._columns.setdefault(plain(heading), name)) != name:
                raise ArenaError(f"--columns gives {heading!r} to both {first} and {name}.")
        self._needed = list(dict.fromkeys([*REQUIRED, *self._columns.values()]))
        # If score_a is read from another heading, the file's score_b does not belong with it.
        taken = {*self.given, "score_b"} if "score_a" in self.given else self.given.keys()
        self._columns = {plain(name): name for name in COLUMNS if name not in taken} | self._columns

    @classmethod
    def parse(cls, text: str) -> Headings:
        """From `bot_a=home,bot_b=away`."""
        given: dict[str, str] = {}
        for pair in filter(str.strip, text.split(",")):
            name, equals, heading = map(str.strip, pair.partition("="))
            if not equals:
                raise ArenaError(
                    f"Cannot read {name!r} in --columns. Write COLUMN=HEADING, such as "
                    "bot_a=home_team, and leave out any comma in a heading."
                )
            if given.setdefault(name, heading) != heading:
                raise ArenaError(f"--columns gives {name} two headings.")
        return cls(given)

    def missing(self, header: Sequence[str]) -> list[str]:
        found = {self._columns.get(plain(heading)) for heading in header}
        return [name for name in self._needed if name not in found]

    def places(self, header: Sequence[str]) -> dict[str, int]:
        """Where in the header each column is."""
        if missing := self.missing(header):
            raise ArenaError(self._refusal(missing, header))
        places: dict[str, int] = {}
        for place, heading in enumerate(header):
            name = self._columns.get(plain(heading))
            if name and places.setdefault(name, place) != place:
                raise ArenaError(f"There are two columns named {self.given.get(name, name)}.")
        return places

    def _refusal(self, missing: Sequence[str], header: Sequence[str]) -> str:
        absent = f"There is no column {' or '.join(self.given.get(n, n) for n in missing)}."
        found = [repr(heading.strip()[:60]) for heading in header if heading.strip()]
        if not found:
            return f"{absent} The file has no headings."
        more = f" and {len(found) - MAX_LISTED:,} more" if len(found) > MAX_LISTED else ""
        pairs = ",".join(f"{name}=HEADING" for name in missing)
        two_scores = " If each side has a score and the higher wins, add score_b=HEADING."
        return (
            f"{absent} The headings are {', '.join(found[:MAX_LISTED])}{more}. "
            f"Say which to use with --columns {pairs}."
            + (two_scores if "score_a" in missing and "score_b" not in self.given else "")
        )

"""From the rows of a comparison's games to its verdict."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import chain
from typing import TYPE_CHECKING

import msgspec

from orchestrator.analysis.score_test import ScoreTest
from orchestrator.analysis.sequential import Estimate, PairedTest, SequentialTest
from orchestrator.errors import ArenaError
from orchestrator.progress import Evidence
from orchestrator.replay.parting import end_alike
from orchestrator.store.manifest import Manifest
from orchestrator.store.records import GameRow
from orchestrator.studies.forfeits import cause_of, forfeits_text
from orchestrator.text import counted

if TYPE_CHECKING:
    from orchestrator.store.stored_run import StoredRun


class Notes(msgspec.Struct):
    """What a comparison keeps in its run, beside the games. Bots and maps are given by label."""

    new: str
    old: str
    against: list[str]
    maps: list[str]
    seed: int
    max_pairs: int
    margin: float
    error_rate: float
    drill: str = ""
    sides: int = 2  # the games of two bots in a pair
    # If the old bot always fails, the new bot may forfeit only because it failed first.
    old_fails: bool = False
    are_identical: bool = False
    files: dict[str, str] = {}  # of identical versions, each with the reason why it counts
    withdrawn: list[str] = []


def notes_of(manifest: Manifest) -> Notes:
    try:
        return msgspec.convert(manifest.comparison, Notes)
    except msgspec.ValidationError as error:
        raise ArenaError(f"The manifest's record of the comparison is damaged: {error}") from None


def make_test(
    margin: float, error_rate: float, opponents: int, is_drill: bool, sides: int = 2
) -> PairedTest:
    if is_drill:
        return ScoreTest(margin, error_rate, opponents, sides)
    return SequentialTest(margin, error_rate, opponents)


class Tally:
    """A *pair* is one seed on one map, played from both sides.

    Against opponents, it is that seed for each of the two bots against each opponent. `run` gives
    the games so far, and is called only to find the cause of a forfeit.
    """

    def __init__(self, notes: Notes, run: Callable[[], StoredRun]) -> None:
        self.notes, self._run = notes, run
        self.new, self.old, self.against = notes.new, notes.old, notes.against
        self.max_pairs = notes.max_pairs
        self.test = make_test(
            notes.margin, notes.error_rate, len(notes.against), bool(notes.drill), notes.sides
        )
        self.test.maps, self.test.are_identical = len(notes.maps), notes.are_identical
        meetings = [(bot, other) for other in notes.against for bot in (notes.new, notes.old)]
        self._meetings = {frozenset(bots) for bots in meetings or [(notes.new, notes.old)]}
        self.games_per_pair = notes.sides * len(self._meetings)
        self.history: list[tuple[float, float]] = []  # the test's `standing` after each pair
        self.differing = 0  # games that went otherwise with the other bot in the same seat
        self.first_twins: list[GameRow] = []  # the first two of those, the new bot's first
        self.scores: Counter[tuple[str, float]] = Counter()  # games, by bot and score
        self.forfeits: Counter[str] = Counter()
        self.causes: dict[str, str] = {}  # of each bot's first forfeit
        self._maps = {label: number for number, label in enumerate(notes.maps)}
        self._waiting: defaultdict[int, dict[str, GameRow]] = defaultdict(dict)

    @property
    def games(self) -> int:
        return self.test.pairs * self.games_per_pair

    @property
    def is_over(self) -> bool:
        """Whether no further game can count."""
        test = self.test
        return test.verdict != "undecided" or test.is_blocked or test.pairs == self.max_pairs

    @property
    def is_blocked(self) -> bool:
        """Whether other bots' crashes prevent a verdict."""
        test = self.test
        only_crashes = test.pairs > 0 and not test.sound_pairs
        has_crashes = test.is_blocked or only_crashes or bool(self.notes.withdrawn)
        return test.verdict == "undecided" and has_crashes

    @property
    def more_games(self) -> int | None:
        """About how many it would take to decide. None if none are wanted, or none would help."""
        if self.test.verdict != "undecided" or self.is_blocked or not self.test.pairs:
            return None
        return int(float(f"{self.test.pairs_to_decide() * self.games_per_pair:.2g}"))

    @property
    def evidence(self) -> Evidence:
        return Evidence(*self.test.standing, self.test.lower, self.test.upper, self.lead)

    def pair_of(self, row: GameRow) -> int | None:
        """The number of the game's pair, from 0; None for a game that is not the comparison's."""
        if row.map not in self._maps or frozenset((row.bot_a, row.bot_b)) not in self._meetings:
            return None
        pair = (row.seed - self.notes.seed) * len(self._maps) + self._maps[row.map]
        return pair if 0 <= pair < self.max_pairs else None

    def add(self, row: GameRow) -> None:
        """Take any row of the run, in any order."""
        for _ in self.count(row):
            pass

    def count(self, row: GameRow) -> Iterator[None]:
        """As `add`, but yields after each pair that is counted."""
        if self.is_over or (pair := self.pair_of(row)) is None or pair < self.test.pairs:
            return
        self._waiting[pair][row.game_id] = row
        # Count pairs in seed order. In order of arrival, short games would count first and bias the
        # test.
        while not self.is_over and len(self._waiting[self.test.pairs]) == self.games_per_pair:
            self._count_pair(sorted(self._waiting.pop(self.test.pairs).values()))
            yield

    def note_unfinished(self) -> None:
        """If a bot was withdrawn, the forfeits that explain it are in the unfinished pairs."""
        for row in chain.from_iterable(games.values() for games in self._waiting.values()):
            self._note_forfeits(row)
        self._waiting.clear()

    def sentence(self) -> str:
        test, new, old = self.test, self.new, self.old
        field = f" against {', '.join(self.against)}" if self.against else ""
        field += f" in the drill {self.notes.drill}" if self.notes.drill else ""
        if test.are_identical:
            return f"{new} and {old} do not differ{field}: they are identical versions."
        forfeits = forfeits_text(self.forfeits, self.causes)
        if self.is_blocked:
            causes = forfeits or f"{min(self.notes.withdrawn)} hangs or crashes"
            return f"There is no verdict on whether {new} is better than {old}{field}: {causes}."
        finding = {
            "better": f"{new} is better than {old}{field}",
            "worse": f"{new} is worse than {old}{field}",
            "within-margin": f"{new} and {old} do not differ{field}, to within {test.margin_text}",
            "undecided": f"It is undecided whether {new} is better than {old}{field}",
        }[test.verdict]
        lead = test.estimate()
        if test.verdict == "undecided" or not self.differing:  # an interval would only puzzle
            lead = Estimate(lead.value, None, None)
        so_far = "the lead so far is " * (test.verdict == "undecided")
        text = f"{finding}: {so_far}{lead.text(test.unit, test.digits)} after {self.games:,} games"
        text += f"; {forfeits}." if forfeits else "."
        if 0 < self.differing < self.games:
            text += f" They played {self.differing:,} of the games differently."
        elif self.games:
            text += f" They played every game {'differently' if self.differing else 'alike'}."
        if more := self.more_games:
            text += f" About {counted(more, 'more game')} would decide it."
        return text

    def lead(self) -> str:
        return self.test.estimate().text(self.test.unit, self.test.digits)

    def summary(self) -> dict[str, object]:
        test, drill = self.test, self.notes.drill
        return {
            "verdict": test.verdict,
            "sentence": self.sentence(),
            "new": self.new,
            "old": self.old,
            "against": self.against,
            "unit": "points" if self.against or drill else "elo",
            **asdict(test.estimate()),
            "pairs": test.pairs,
            "games": self.games,
            **({"counts": test.counts} if isinstance(test, SequentialTest) else {"drill": drill}),
            "differing_games": self.differing,
            "more_games": self.more_games,
            **test.weights._asdict(),
            "llr_bounds": [test.lower, test.upper],
            "forfeits": dict(self.forfeits),
            "causes": self.causes,
            "blocked": self.is_blocked,
            "identical": test.are_identical,
        }

    def _count_pair(self, rows: list[GameRow]) -> None:
        lowest = highest = 0.0
        doubts_new = self.notes.old_fails and not self.against
        for row in rows:
            self._note_forfeits(row)
            is_in_doubt = any(bot != self.new or doubts_new for bot in _forfeiters(row))
            self.scores.update(_sides(row))
            for bot, score in _sides(row):
                least, most = (0.0, 1.0) if is_in_doubt else (score, score)
                if bot == self.new:
                    lowest, highest = lowest + least, highest + most
                elif bot == self.old and self.against:
                    lowest, highest = lowest - most, highest - least
        self.test.add(lowest, highest)
        self.history.append(self.test.standing)
        self._note_differences(rows)

    def _note_differences(self, rows: list[GameRow]) -> None:
        """Two games are *twins* if they differ only in which of the two bots has which seat."""
        twins = defaultdict(list)
        for row in sorted(rows, key=lambda row: (row.bot_a != self.new, row.bot_b != self.new)):
            twins[tuple(bot in self.against and bot for bot, _ in _sides(row))].append(row)
        for games in twins.values():
            if not end_alike(*games):
                self.differing += len(games)
                self.first_twins = self.first_twins or games

    def _note_forfeits(self, row: GameRow) -> None:
        for label in _forfeiters(row):
            self.forfeits[label] += 1
            if label not in self.causes:
                self.causes[label] = cause_of(self._run(), row.game_id, label)


def _sides(row: GameRow) -> tuple[tuple[str, float], ...]:
    return (row.bot_a, row.score_a), (row.bot_b, 1 - row.score_a)


def _forfeiters(row: GameRow) -> list[str]:
    return [bot for bot, score in _sides(row) if row.outcome == "forfeit" and score < 1]

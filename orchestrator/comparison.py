"""Play two bots until a sequential test can tell whether one is better."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from itertools import chain, islice, takewhile
from typing import Any

from orchestrator.analysis.forfeits import cause_of, forfeits_text
from orchestrator.analysis.sequential import SequentialTest, score_of
from orchestrator.progress import Evidence, Progress
from orchestrator.store.records import GameRow
from orchestrator.studies.study import Study
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.contents import contents
from orchestrator.tournament.bots.naming import BotName, split_names
from orchestrator.tournament.options import MAX_SEEDS, check_range
from orchestrator.tournament.plan import GameSpec, Plan
from orchestrator.tournament.tournament import Tournament, announce

MARGIN = 10.0  # Elo
ERROR_RATE = 0.05
MAX_PAIRS = 20_000
USUAL_PAIRS = 100  # the time estimate assumes this many pairs


def compare(
    new: BotName, old: BotName, against: str | Sequence[BotName] = (), **options: Any
) -> Comparison:
    """`options` are those of `orchestrate compare`, by the same names."""
    with open_comparison(new, old, against, **options) as comparison:
        for _ in comparison.play():
            pass
    return comparison


@contextmanager
def open_comparison(
    new: BotName,
    old: BotName,
    against: str | Sequence[BotName] = (),
    margin: float = MARGIN,
    error_rate: float = ERROR_RATE,
    max_pairs: int = MAX_PAIRS,
    **options: Any,
) -> Iterator[Comparison]:
    against = split_names(against)
    test = SequentialTest(margin, error_rate, len(against))
    check_range("--max-pairs", max_pairs, 1, MAX_SEEDS)
    gauntlet = Tournament([new, old, *against], seeds=max_pairs, format="gauntlet", **options)
    with gauntlet.open(estimates_time=False) as (arena, plan):
        comparison = Comparison(arena, plan, test)
        if not test.are_identical:
            announce(arena, replace(plan, seeds=plan.seeds[:USUAL_PAIRS]), gauntlet.workers)
        yield comparison


class Comparison(Study):
    """A *pair* is one seed on one map, played from both sides.

    Against opponents, it is that seed for each of the two bots against each opponent.
    """

    command = "compare"

    def __init__(self, arena: Arena, gauntlet: Plan, test: SequentialTest) -> None:
        (self._new, self._old), *others = gauntlet.pairs
        field = [opponent for _, opponent in others]
        meetings = [(bot, opponent) for opponent in field for bot in (self._new, self._old)]
        self._plan = replace(gauntlet, pairs=meetings) if field else gauntlet
        self._games_per_pair = 2 * len(self._plan.pairs)
        test.maps = len(gauntlet.maps)
        self.test, self.max_pairs = test, len(gauntlet.seeds)
        super().__init__(arena, self.max_pairs * self._games_per_pair)
        self.new, self.old = arena.label(self._new), arena.label(self._old)
        self.against = [arena.label(opponent) for opponent in field]
        self.forfeits: Counter[str] = Counter()
        self.causes: dict[str, str] = {}  # of each bot's first forfeit
        arena.never_withdrawn.add(self.new)  # its forfeits are losses, however many there are
        # If the old bot always fails, the new bot may forfeit only because it failed first.
        self._old_fails = self._old.code.version.fails_first_game
        test.are_identical = self._new.fingerprint == self._old.fingerprint and not self._old_fails

    @property
    def games(self) -> int:
        return self.test.pairs * self._games_per_pair

    @property
    def is_blocked(self) -> bool:
        """Whether other bots' crashes prevent a verdict."""
        test = self.test
        only_crashes = test.pairs > 0 and not any(test.counts)
        has_crashes = test.is_blocked or only_crashes or bool(self.arena.withdrawn)
        return test.verdict == "undecided" and has_crashes

    @property
    def files(self) -> dict[str, str]:
        """The new bot's files, each with the reason why it is part of the version."""
        return contents(self._new.code)

    def play(self) -> Generator[Progress, None, None]:
        """Yields after each pair that is counted, until the verdict or the cap."""
        plan, test = self._plan, self.test
        if test.are_identical:
            return
        specs = islice(plan, self.total)
        # No pair after an unplayable game can count.
        playable = takewhile(lambda _: not self.arena.unplayed, specs)
        map_numbers = {source: number for number, source in enumerate(plan.maps)}
        waiting: defaultdict[int, list[tuple[GameSpec, GameRow]]] = defaultdict(list)
        for spec, row in self.results(playable):
            pair = plan.seeds.index(row.seed) * len(plan.maps) + map_numbers[spec.setup.map]
            waiting[pair].append((spec, row))
            # Count pairs in seed order. In order of arrival, short games would count first and bias
            # the test.
            while len(waiting[test.pairs]) == self._games_per_pair:
                self._count(waiting.pop(test.pairs))
                weights = test.evidence_better, test.evidence_worse, test.lower, test.upper
                yield Progress(
                    "Comparing", test.pairs, self.max_pairs, Evidence(*weights, self.lead)
                )
                if test.verdict != "undecided" or test.is_blocked:
                    return
        # If a bot was withdrawn, the forfeits that explain it are in the unfinished pairs.
        for _, row in chain.from_iterable(waiting.values()):
            self._note_forfeits(row)

    def sentence(self) -> str:
        test, new, old = self.test, self.new, self.old
        field = f" against {', '.join(self.against)}" if self.against else ""
        if test.are_identical:
            return f"{new} and {old} do not differ{field}: they are identical versions."
        forfeits = forfeits_text(self.forfeits, self.causes)
        if self.is_blocked:
            causes = forfeits or f"{min(self.arena.withdrawn)} hangs or crashes"
            return f"There is no verdict on whether {new} is better than {old}{field}: {causes}."
        margin = f"{test.margin:g} Elo"
        if self.against:
            margin = f"{100 * (score_of(test.margin) - 0.5):.2g} points of score"
        finding = {
            "better": f"{new} is better than {old}{field}",
            "worse": f"{new} is worse than {old}{field}",
            "within-margin": f"{new} and {old} do not differ{field}, to within {margin}",
            "undecided": f"It is undecided whether {new} is better than {old}{field}",
        }[test.verdict]
        return f"{finding}: {self.lead()} after {self.games:,} games{forfeits and '; '}{forfeits}."

    def lead(self) -> str:
        lead = self.test.estimate()
        return lead.text("points of score", 1) if self.against else lead.text("Elo")

    def summary(self) -> dict[str, object]:
        test = self.test
        return {
            "verdict": test.verdict,
            "sentence": self.sentence(),
            "new": self.new,
            "old": self.old,
            "against": self.against,
            "unit": "points" if self.against else "elo",
            **asdict(test.estimate()),
            "pairs": test.pairs,
            "games": self.games,
            "counts": test.counts,
            "llr_better": test.llr_better,
            "llr_worse": test.llr_worse,
            "evidence_better": test.evidence_better,
            "evidence_worse": test.evidence_worse,
            "llr_bounds": [test.lower, test.upper],
            "forfeits": dict(self.forfeits),
            "causes": self.causes,
            "blocked": self.is_blocked,
            "identical": test.are_identical,
            **({"files": self.files} if test.are_identical else {}),
            "run": str(self.arena.path),
        }

    def __repr__(self) -> str:
        return self.sentence()

    def _count(self, games: list[tuple[GameSpec, GameRow]]) -> None:
        lowest = highest = 0.0
        for spec, row in games:
            sides = ((spec.a, row.score_a), (spec.b, 1 - row.score_a))
            is_in_doubt = False
            for bot, score in sides:
                if row.outcome == "forfeit" and score < 1:
                    is_in_doubt |= bot is not self._new or (self._old_fails and not self.against)
            self._note_forfeits(row)
            for bot, score in sides:
                least, most = (0.0, 1.0) if is_in_doubt else (score, score)
                if bot is self._new:
                    lowest, highest = lowest + least, highest + most
                elif bot is self._old and self.against:
                    lowest, highest = lowest - most, highest - least
        self.test.add(lowest, highest)

    def _note_forfeits(self, row: GameRow) -> None:
        for label, score in ((row.bot_a, row.score_a), (row.bot_b, 1 - row.score_a)):
            if row.outcome == "forfeit" and score < 1:
                self.forfeits[label] += 1
                if label not in self.causes:
                    self.causes[label] = cause_of(self.arena.run(), row.game_id, label)

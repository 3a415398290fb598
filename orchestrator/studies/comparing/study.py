"""Play two bots until a sequential test can tell whether one is better."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice, takewhile
from typing import Any

import msgspec

from orchestrator.progress import Progress
from orchestrator.store.manifest import COMPARISON
from orchestrator.studies.comparing.tally import Notes, Tally, make_test
from orchestrator.studies.options import Options, check_same_conditions
from orchestrator.studies.study import Study
from orchestrator.studies.tournament.study import request_of
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.naming import BotName, split_names
from orchestrator.tournament.bots.versions.contents import contents
from orchestrator.tournament.options import MAX_SEEDS, check_range
from orchestrator.tournament.plan import FORMATS, Plan

MARGIN = 10.0  # Elo
DRILL_MARGIN = 2.0  # points of score
USUAL_PAIRS = 100  # the time estimate assumes this many pairs


@contextmanager
def open_comparison(
    new: BotName,
    old: BotName,
    options: Options,
    against: str | Sequence[BotName],
    margin: float | None,
    error_rate: float,
    max_pairs: int,
) -> Iterator[ComparisonStudy]:
    is_drill = options.drill is not None
    margin = (DRILL_MARGIN if is_drill else MARGIN) if margin is None else margin
    make_test(margin, error_rate, 0, is_drill)  # refuses bad values before anything starts
    check_range("--max-pairs", max_pairs, 1, MAX_SEEDS)
    names = [new, old, *(split_names(against) or options.drill_opponent)]
    bots, plan = options.plan(names, max_pairs, FORMATS["gauntlet"])
    with options.arena("compare") as arena:
        check_same_conditions(arena, plan.conditions)
        request = request_of(arena, "gauntlet", bots, plan)
        study = ComparisonStudy(arena, plan, request, margin, error_rate)
        if not study.test.are_identical:
            options.announce(arena, replace(plan, seeds=plan.seeds[:USUAL_PAIRS]))
        yield study


class ComparisonStudy(Tally, Study):
    """A tally that plays the games which it needs."""

    kind = "compare"

    def __init__(
        self,
        arena: Arena,
        gauntlet: Plan,
        request: dict[str, Any],
        margin: float,
        error_rate: float,
    ) -> None:
        (new, old), *others = gauntlet.pairs
        meetings = [(bot, opponent) for _, opponent in others for bot in (new, old)]
        self._request = request
        self._plan = replace(gauntlet, pairs=meetings) if meetings else gauntlet
        drill, old_fails = gauntlet.conditions.drill, old.frozen.version.fails_first_game
        notes = Notes(
            arena.label(new),
            arena.label(old),
            [arena.label(opponent) for _, opponent in others],
            arena.subset(gauntlet).maps,
            gauntlet.seeds.start,
            len(gauntlet.seeds),
            float(margin),
            float(error_rate),
            drill.name if drill else "",
            len(gauntlet.sides),
            old_fails,
            are_identical=new.fingerprint == old.fingerprint and not old_fails,
        )
        if notes.are_identical:
            notes.files = contents(new.frozen)
        Tally.__init__(self, notes, arena.run)
        Study.__init__(self, arena, self.max_pairs * self.games_per_pair)
        arena.never_withdrawn.add(self.new)  # its forfeits are losses, however many there are
        self._save_notes()

    def play(self) -> Generator[Progress, None, None]:
        """Yields after each pair that is counted, until the verdict or the cap."""
        if self.test.are_identical:
            return
        # No pair after an unplayable game can count.
        playable = takewhile(lambda _: not self.arena.unplayed, islice(self._plan, self.total))
        for _, row in self.results(playable):
            for _ in self.count(row):
                yield Progress("Comparing", self.test.pairs, self.max_pairs, self.evidence)
            if self.is_over:
                return
        self.arena.manifest.plans.pop()  # the same notes, from before any withdrawal
        self.notes.withdrawn = sorted(self.arena.withdrawn)
        self._save_notes()

    def _save_notes(self) -> None:
        self.arena.note_plan(self._request | {COMPARISON: msgspec.to_builtins(self.notes)})

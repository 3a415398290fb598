"""Play two bots until a sequential test can tell whether one is better."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice, takewhile
from typing import Any

import msgspec

from orchestrator.progress import Progress
from orchestrator.studies.comparing.tally import NOTES, Notes, Tally, make_test
from orchestrator.studies.study import Study
from orchestrator.studies.tournament.study import Tournament, announce, note_latest
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.contents import contents
from orchestrator.tournament.bots.naming import BotName, split_names
from orchestrator.tournament.options import MAX_SEEDS, check_range
from orchestrator.tournament.plan import Plan

MARGIN = 10.0  # Elo
DRILL_MARGIN = 2.0  # points of score
ERROR_RATE = 0.05
MAX_PAIRS = 20_000
USUAL_PAIRS = 100  # the time estimate assumes this many pairs


@contextmanager
def open_comparison(
    new: BotName,
    old: BotName,
    against: str | Sequence[BotName] = (),
    margin: float | None = None,
    error_rate: float = ERROR_RATE,
    max_pairs: int = MAX_PAIRS,
    **options: Any,
) -> Iterator[Comparison]:
    is_drill = options.get("drill") is not None
    margin = (DRILL_MARGIN if is_drill else MARGIN) if margin is None else margin
    make_test(margin, error_rate, 0, is_drill)  # refuses bad values before anything starts
    check_range("--max-pairs", max_pairs, 1, MAX_SEEDS)
    gauntlet = Tournament([], seeds=max_pairs, format="gauntlet", **options)
    gauntlet.name_bots([new, old, *(split_names(against) or gauntlet.drill_opponent)])
    with gauntlet.open(estimates_time=False) as (arena, plan):
        comparison = Comparison(arena, plan, margin, error_rate)
        if not comparison.test.are_identical:
            announce(arena, replace(plan, seeds=plan.seeds[:USUAL_PAIRS]), gauntlet.workers)
        yield comparison


class Comparison(Tally, Study):
    """A tally that plays the games which it needs."""

    command = "compare"

    def __init__(self, arena: Arena, gauntlet: Plan, margin: float, error_rate: float) -> None:
        (new, old), *others = gauntlet.pairs
        meetings = [(bot, opponent) for _, opponent in others for bot in (new, old)]
        self._code = new.code
        self._plan = replace(gauntlet, pairs=meetings) if meetings else gauntlet
        drill, old_fails = gauntlet.conditions.drill, old.code.version.fails_first_game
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
        Tally.__init__(self, notes, arena.run)
        Study.__init__(self, arena, self.max_pairs * self.games_per_pair)
        arena.never_withdrawn.add(self.new)  # its forfeits are losses, however many there are
        self._save_notes()

    @property
    def files(self) -> dict[str, str]:
        """The new bot's files, each with the reason why it is part of the version."""
        return contents(self._code)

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
        self.note_unfinished()
        self.notes.withdrawn = sorted(self.arena.withdrawn)
        self._save_notes()

    def summary(self) -> dict[str, object]:
        files = {"files": self.files} if self.test.are_identical else {}
        return super().summary() | files | {"run": str(self.arena.path)}

    def __repr__(self) -> str:
        return self.sentence()

    def _save_notes(self) -> None:
        request = self.arena.manifest.plans.pop()
        note_latest(self.arena, request | {NOTES: msgspec.to_builtins(self.notes)})

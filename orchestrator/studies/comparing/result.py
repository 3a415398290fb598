"""A comparison, read again from its run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from orchestrator.errors import ArenaError
from orchestrator.replay.parting import parting_tick
from orchestrator.report.figures import canvas
from orchestrator.report.figures.canvas import BLUE, GREY, ORANGE
from orchestrator.report.parts import Item
from orchestrator.report.wording import Sheet
from orchestrator.store.records import GameRow
from orchestrator.store.stored_run import StoredRun
from orchestrator.studies.comparing.tally import Tally, notes_of
from orchestrator.studies.findings import Findings, Section
from orchestrator.studies.kinds import GAMES_PAGE, tournament_findings
from orchestrator.text import counted, printable

MAX_POINTS = 400  # of a curve


class Comparison(Tally, Findings):
    """A run's latest comparison, finished or not. `test` has the verdict and the evidence."""

    def __init__(self, run: StoredRun) -> None:
        super().__init__(notes_of(run.manifest), lambda: run)
        self.run = run
        for batch in takewhile(lambda _: not self.is_over, run.batches("games")):
            for row in batch.to_pylist():
                self.add(GameRow(**row))
        if self.notes.withdrawn:
            self.note_unfinished()

    @cached_property
    def parting(self) -> int | None:
        """The tick at which the `first_twins` part, if there are any and they can be replayed."""
        with suppress(ArenaError):
            return parting_tick(self.run, *self.first_twins) if self.first_twins else None
        return None

    def summary(self) -> dict[str, object]:
        files = {"files": self.notes.files} if self.test.are_identical else {}
        parting = {"tick": self.parting, "game_ids": [row.game_id for row in self.first_twins]}
        more = {"parting": parting if self.first_twins else None, "run": str(self.run.path)}
        return super().summary() | files | more

    def sections(self) -> Iterator[Section]:
        test = self.test
        drill = self.run.manifest.drill
        stored = (drill.stored_line,) if drill and drill.stored_line else ()
        yield Section("Verdict", sentences=(self.sentence(), *stored))
        if not self.history:
            return
        yield Section(
            "Lead and margin",
            sentences=(
                f"The lead of {self.new} is {self.lead()}, over {counted(test.pairs, 'pair')}.",
                *(() if drill else map(self._record, [self.new, self.old])),
                f"The margin is {test.margin_text}: a smaller lead may be called no difference. "
                f"Equal bots are told apart in at most {100 * test.error_rate:g}% of comparisons.",
            ),
        )
        rule = (
            f"Evidence of {test.upper:+.2f} settles a question as yes, and {test.lower:+.2f} as "
            "no. The comparison ends at one yes, or at no to both."
        )
        yield Section("Evidence", self._sheet(), (rule,), figures=("evidence",))
        yield Section("Where they first part", items=tuple(self.partings()))

    def partings(self) -> Iterator[Item]:
        for row in self.first_twins if self.parting is not None else ():
            game = f"{row.bot_a} against {row.bot_b} on {row.map}, seed {row.seed}"
            yield Item(f"Tick {self.parting:,} of {game}.", row.game_id, self.parting or 0)

    def figures(self) -> Iterator[tuple[str, Figure]]:
        if self.history:
            yield "evidence", evidence_figure(self)

    @cached_property
    def other_pages(self) -> Mapping[str, str]:
        stored = sum(map(len, self.run.batches("games", ["game_id"])))
        text = "The games in detail, with replays"
        if extra := stored - self.games:
            text += f", and {extra:,} more in this run that the verdict does not count"
        return {GAMES_PAGE: text} if stored else {}

    def write_report(self) -> Path:
        if self.other_pages:
            tournament_findings(self.run).write_report()
        return super().write_report()

    def __repr__(self) -> str:
        return self.sentence()

    def _record(self, bot: str) -> str:
        wins, draws, losses = (self.scores[bot, score] for score in (1, 0.5, 0))
        if not draws and not wins * losses:
            return f"{bot} {'won' if wins else 'lost'} all {wins + losses:,} of its games."
        return f"{bot} won {counted(wins, 'game')}, drew {draws:,} and lost {losses:,}."

    def _sheet(self) -> Sheet:
        """After a yes, the other question no longer matters."""
        test, rows = self.test, list[list[str]]()
        for question, weight in zip(("better", "worse"), test.standing, strict=True):
            answer = "yes" if weight >= test.upper else "no" if weight <= test.lower else "open"
            if answer == "yes" or max(test.standing) < test.upper:
                cells = [printable(f"Is {self.new} {question}?"), answer, f"{weight:+.2f}"]
                rows.append([str(len(rows) + 1), *cells])
        return Sheet(["#", "Question", "Answer", "Evidence"], [rows])


def evidence_figure(tally: Tally) -> Figure:
    test, history = tally.test, np.array([(0.0, 0.0), *tally.history])
    figure, axes = canvas.plot(
        f"The evidence over {counted(test.pairs, 'pair')}",
        "It stops when one curve reaches yes, or both are at no.",
        2.8,
    )
    pairs = np.unique(np.linspace(0, test.pairs, MAX_POINTS).round().astype(int))
    for bound, answer in ((test.upper, "yes"), (test.lower, "no")):
        axes.axhline(bound, color=GREY, linestyle="dashed", linewidth=1)
        axes.text(1.01, bound, answer, va="center", transform=axes.get_yaxis_transform())
    floor = 1.5 * test.lower
    for curve, color in zip(history[pairs].T, (BLUE, ORANGE), strict=True):
        axes.plot(pairs, curve.clip(floor), color=color, linewidth=2)
    axes.set(xlabel="Pairs", ylabel="Evidence", xlim=(0, test.pairs))
    axes.set_ylim(1.05 * floor, 1.3 * test.upper)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    canvas.key(figure, [("━━", BLUE, "Is it better?"), ("━━", ORANGE, "Is it worse?")])
    return figure

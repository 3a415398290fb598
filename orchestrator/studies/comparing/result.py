"""A comparison, read again from its run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import takewhile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from orchestrator.report.figures import canvas
from orchestrator.report.figures.canvas import BLUE, GREY, ORANGE
from orchestrator.report.wording import Sheet
from orchestrator.store.records import GameRow
from orchestrator.store.stored_run import StoredRun
from orchestrator.studies.comparing.tally import Tally, notes_of
from orchestrator.studies.findings import Findings, Section
from orchestrator.studies.kinds import GAMES_PAGE, has_games, tournament_findings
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

    def summary(self) -> dict[str, object]:
        files = {"files": self.notes.files} if self.test.are_identical else {}
        return super().summary() | files | {"run": str(self.run.path)}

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
                f"The margin is {test.margin_text}: a smaller lead may be called no difference. "
                f"Equal bots are told apart in at most {100 * test.error_rate:g}% of comparisons.",
            ),
        )
        bounds = f"{test.upper:+.2f} settles a question as yes, and {test.lower:+.2f} as no"
        yield Section("Evidence", self._sheet(), (f"Evidence of {bounds}.",), figures=("evidence",))

    def figures(self) -> Iterator[tuple[str, Figure]]:
        if self.history:
            yield "evidence", evidence_figure(self)

    @cached_property
    def other_pages(self) -> Mapping[str, str]:
        return {GAMES_PAGE: "The games in detail, with replays"} if has_games(self.run) else {}

    def write_report(self) -> Path:
        if self.other_pages:
            tournament_findings(self.run).write_report()
        return super().write_report()

    def __repr__(self) -> str:
        return self.sentence()

    def _sheet(self) -> Sheet:
        test = self.test
        rows: list[list[str]] = []
        for question, weight in zip(("better", "worse"), test.standing, strict=True):
            answer = "yes" if weight >= test.upper else "no" if weight <= test.lower else "open"
            answer = "no" if test.verdict == "within-margin" else answer
            answer = "no" if test.verdict in ("better", "worse") and answer == "open" else answer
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

"""A comparison, read again from its run."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from orchestrator.errors import ArenaError
from orchestrator.report.figures import canvas
from orchestrator.report.figures.canvas import BLUE, BOTTOM, GREY, ORANGE, TOP
from orchestrator.report.wording import Sheet
from orchestrator.store.records import GameRow
from orchestrator.store.stored_run import StoredRun
from orchestrator.studies.comparing.tally import Tally, notes_of
from orchestrator.studies.drills.result import Drilling
from orchestrator.studies.findings import Findings, Section
from orchestrator.text import counted, printable

MAX_POINTS = 400  # of a curve
GAMES_PAGE = "games.html"  # the report that a tournament of the same games would get


class StoredComparison(Findings):
    """The run's latest comparison, finished or not. `tally` has the verdict and the evidence."""

    page = "comparison.html"

    def __init__(self, run: StoredRun) -> None:
        if (notes := notes_of(run.manifest)) is None:
            raise ArenaError(f"{run.path} is not a run of `orchestrate compare`.")
        self.run, self.tally = run, Tally(notes, lambda: self.run)
        for batch in run.batches("games"):
            for row in batch.to_pylist():
                self.tally.add(GameRow(**row))
        if notes.withdrawn:
            self.tally.note_unfinished()

    @property
    def is_blocked(self) -> bool:
        return self.tally.is_blocked

    def summary(self) -> dict[str, object]:
        return self.tally.summary() | {"run": str(self.run.path)}

    def sections(self) -> Iterator[Section]:
        return sections_of(self.tally)

    def figures(self) -> Iterator[tuple[str, Figure]]:
        if self.tally.history:
            yield "evidence", evidence_figure(self.tally)

    def write_report(self) -> Path:
        """The verdict comes first, and links to a page about the games."""
        from orchestrator.studies.tournament.report import write_report

        if not self.tally.history and not self.tally.forfeits:
            self.page = Findings.page
        elif self.tally.notes.drill:
            Drilling(self.run).write_report().replace(self.run.path / GAMES_PAGE)
        else:
            write_report(self.run).replace(self.run.path / GAMES_PAGE)
        return super().write_report()


def sections_of(tally: Tally) -> Iterator[Section]:
    test = tally.test
    yield Section("Verdict", sentences=(tally.sentence(),))
    if not tally.history:
        return
    yield Section(
        "Lead and margin",
        sentences=(
            f"The lead of {tally.new} is {tally.lead()}, over {counted(test.pairs, 'pair')}.",
            f"The margin is {test.margin_text}: a smaller lead may be called no difference. "
            f"Equal bots are told apart in at most {100 * test.error_rate:g}% of comparisons.",
        ),
    )
    rows: list[list[str]] = []
    for question, weight in zip(("better", "worse"), test.standing, strict=True):
        answer = "yes" if weight >= test.upper else "no" if weight <= test.lower else "open"
        answer = "no" if test.verdict == "within-margin" else answer
        answer = "no" if test.verdict in ("better", "worse") and answer == "open" else answer
        cells = [printable(f"Is {tally.new} {question}?"), answer, f"{weight:+.2f}"]
        rows.append([str(len(rows) + 1), *cells])
    yield Section(
        "Evidence",
        Sheet(["#", "Question", "Answer", "Evidence"], [rows]),
        (f"Evidence of {test.upper:+.2f} settles a question as yes, and {test.lower:+.2f} as no.",),
        figures=("evidence",),
    )


def evidence_figure(tally: Tally) -> Figure:
    test, history = tally.test, np.array([(0.0, 0.0), *tally.history])
    figure = canvas.page(
        f"The evidence over {counted(test.pairs, 'pair')}",
        "It stops when one curve reaches yes, or both are at no.",
        3.6,
    )
    axes = canvas.place(figure, 0.95, canvas.page_width() - 1.6, BOTTOM, 3.4 - TOP - BOTTOM)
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

"""Draws `Progress` events, in a terminal or a notebook."""

import sys
import time
from collections import deque
from collections.abc import Generator
from contextlib import closing
from importlib.util import find_spec
from itertools import chain

from rich import progress as bars
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from orchestrator.progress import Evidence, Progress

REDRAWS_PER_SECOND = 4


def follow(events: Generator[Progress, None, None]) -> None:
    """Draw the events. Consuming them is what makes the games get played."""
    with closing(events):
        if (first := next(events, None)) is not None:
            draw = _draw_evidence if first.evidence else _draw_count
            draw(first, events, Console(stderr=True))


def _cannot_draw(console: Console) -> bool:
    return console.is_jupyter and not find_spec("ipywidgets")  # rich would only warn


def _draw_count(first: Progress, rest: Generator[Progress, None, None], console: Console) -> None:
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TextColumn("games,"),
        bars.TimeElapsedColumn(),
        bars.TextColumn("gone,"),
        bars.TimeRemainingColumn(),
        bars.TextColumn("left"),
        console=console,
        refresh_per_second=REDRAWS_PER_SECOND,
        disable=_cannot_draw(console),
        redirect_stdout=console.is_terminal and sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(first.stage, total=first.total, completed=first.done)
        for event in rest:
            bar.update(task, description=event.stage, completed=event.done, total=event.total)


def _draw_evidence(
    first: Progress, rest: Generator[Progress, None, None], console: Console
) -> None:
    if _cannot_draw(console):
        deque(rest, maxlen=0)
        return
    drawn = 0.0
    with Live(console=console, transient=True, redirect_stdout=False) as live:
        for event in chain([first], rest):
            if event.evidence and time.monotonic() - drawn > 1 / REDRAWS_PER_SECOND:
                live.update(_evidence_bars(event, event.evidence), refresh=True)
                drawn = time.monotonic()


def _evidence_bars(event: Progress, evidence: Evidence) -> RenderableType:
    better, worse, lower, upper, _ = evidence
    grid = Table.grid(padding=(0, 1))
    for question, weight in (("Better?", better), ("Worse?", worse)):
        bar = ProgressBar(upper - lower, weight - lower, width=30)
        grid.add_row(question, "no", bar, "yes", f" {weight:+.2f} ({lower:+.2f}, {upper:+.2f})")
    return Group(Text(f"{event.done:,} of at most {event.total:,} pairs: {evidence.lead()}"), grid)

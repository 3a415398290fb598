"""`orchestrate compare`."""

from __future__ import annotations

import json
import time
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from orchestrator.cli import _options
from orchestrator.cli._stopping import INCOMPLETE, INTERRUPTED, how_to_resume, status_of
from orchestrator.text import inert

if TYPE_CHECKING:
    from rich.console import RenderableType

    from orchestrator.comparison import Comparison

STATUS = {"better": 0, "worse": 4, "within-margin": 5, "undecided": 6}
REDRAW_SECONDS = 0.25


@click.command()
@click.argument("new")
@click.argument("old")
@_options.list_option("--against", "Compare their scores against these bots instead.")
@click.option("--margin", type=float, metavar="ELO", help="Less is no difference.  [default: 10]")
@click.option("--error-rate", type=float, metavar="P", help="Of a verdict.  [default: 0.05]")
@click.option("--max-pairs", type=int, metavar="N", help="Then give up.  [default: 20000]")
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as JSON.")
@_options.playing_options
@click.pass_context
def compare(ctx: click.Context, /, as_json: bool, **options: Any) -> None:
    """Play until it is clear whether NEW is better than OLD.

    \b
        orchestrate compare mine mine@results/yesterday

    The exit status is 0 for better, 4 for worse, 5 for within the margin, 6 for undecided,
    and 3 if other bots' crashes leave no verdict.
    """
    from orchestrator.comparison import open_comparison
    from orchestrator.tournament.bots.contents import contents_text

    with open_comparison(**_options.given(options)) as comparison:
        arena = comparison.arena
        stopped = status_of(lambda: _watch(comparison), arena, options)

    verdict = comparison.test.verdict
    notes = []
    if comparison.test.are_identical:
        notes.append(f"Both consist of:\n{contents_text(comparison.files)}")
    if verdict == "undecided" and comparison.test.pairs < comparison.max_pairs:
        stopped = stopped or INCOMPLETE
    if len(arena) and stopped != INTERRUPTED:
        from orchestrator.analysis.report import write_report
        from orchestrator.store.run import Run

        notes.append(f"Report: {write_report(Run(arena.path))}")
    if comparison.is_blocked:
        stopped = stopped or INCOMPLETE
    elif stopped:
        notes.append(how_to_resume(arena, options))
    for note in notes:
        click.echo(inert(note), err=True)
    click.echo(json.dumps(comparison.summary(), indent=2) if as_json else inert(str(comparison)))
    ctx.exit(stopped or STATUS[verdict])


def _watch(comparison: Comparison) -> None:
    from rich.console import Console
    from rich.live import Live

    import_module("orchestrator.analysis.report")  # slow, and Ray is still starting
    console, drawn = Console(stderr=True), 0.0
    live = Live(_progress(comparison), console=console, transient=True, redirect_stdout=False)
    with live:
        for _ in comparison.play():
            if time.monotonic() - drawn > REDRAW_SECONDS:
                live.update(_progress(comparison))
                drawn = time.monotonic()


def _progress(comparison: Comparison) -> RenderableType:
    from rich.console import Group
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    test = comparison.test
    evidence = Table.grid(padding=(0, 1))
    for question, llr in (("Better?", test.evidence_better), ("Worse?", test.evidence_worse)):
        bar = ProgressBar(test.upper - test.lower, llr - test.lower, width=30)
        evidence.add_row(
            question, "no", bar, "yes", f" {llr:+.2f} ({test.lower:+.2f}, {test.upper:+.2f})"
        )
    state = f"{test.pairs:,} of at most {comparison.max_pairs:,} pairs: {comparison.lead()}"
    return Group(Text(state), evidence)

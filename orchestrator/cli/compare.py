"""`orchestrate compare`."""

from __future__ import annotations

import json
from typing import Any

import click

from orchestrator.cli import _options
from orchestrator.cli._stopping import INCOMPLETE, INTERRUPTED, how_to_resume, status_of
from orchestrator.text import inert

STATUS = {"better": 0, "worse": 4, "within-margin": 5, "undecided": 6}


@click.command()
@click.argument("new")
@click.argument("old")
@_options.list_option("--against", "Compare their scores against these bots instead.")
@click.option(
    "--margin",
    type=float,
    metavar="ELO",
    help="Less is no difference.  [default: 10; in a drill, 2 points of score]",
)
@click.option("--error-rate", type=float, metavar="P", help="Of a verdict.  [default: 0.05]")
@click.option("--max-pairs", type=int, metavar="N", help="Then give up.  [default: 20000]")
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as JSON.")
@_options.drill_option
@_options.playing_options
@click.pass_context
def compare(ctx: click.Context, /, as_json: bool, **options: Any) -> None:
    """Play until it is clear whether NEW is better than OLD.

    \b
        orchestrate compare mine mine@results/yesterday

    The exit status is 0 for better, 4 for worse, 5 for within the margin, 6 for undecided,
    and 3 if other bots' crashes leave no verdict.
    """
    from orchestrator.studies.comparing.study import open_comparison
    from orchestrator.tournament.bots.contents import contents_text

    with open_comparison(**_options.given(options)) as comparison:
        arena = comparison.arena
        stopped = status_of(comparison.play(), arena, options)

    verdict = comparison.test.verdict
    notes = []
    if comparison.test.are_identical:
        notes.append(f"Both consist of:\n{contents_text(comparison.files)}")
    if verdict == "undecided" and comparison.test.pairs < comparison.max_pairs:
        stopped = stopped or INCOMPLETE
    if len(arena) and stopped != INTERRUPTED:
        from orchestrator.runs import Run
        from orchestrator.studies.comparing.result import StoredComparison

        notes.append(f"Report: {StoredComparison(Run(arena.path)).write_report()}")
    if comparison.is_blocked:
        stopped = stopped or INCOMPLETE
    elif stopped:
        notes.append(how_to_resume(arena, options))
    for note in notes:
        click.echo(inert(note), err=True)
    click.echo(json.dumps(comparison.summary(), indent=2) if as_json else inert(str(comparison)))
    ctx.exit(stopped or STATUS[verdict])

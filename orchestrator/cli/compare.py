"""`orchestrate compare`."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import click

import orchestrator
from orchestrator.cli import _options
from orchestrator.cli._playing import INCOMPLETE, how_to_resume, resumable
from orchestrator.text import inert

if TYPE_CHECKING:
    from orchestrator.studies.findings import Findings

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
    from orchestrator.studies.kinds import has_games
    from orchestrator.tournament.bots.versions.contents import contents_text

    def show(found: Findings) -> None:
        click.echo(json.dumps(found.summary(), indent=2) if as_json else inert(str(found)))

    with resumable(options, lambda path: show(orchestrator.load(path).findings())):
        found = orchestrator.compare(**_options.given(options))
    test, notes = found.test, []
    is_cut_short = test.verdict == "undecided" and test.pairs < found.max_pairs
    if test.are_identical:
        notes.append(f"Both consist of:\n{contents_text(found.notes.files)}")
    if has_games(found.run):
        notes.append(f"Report: {found.write_report()}")
    for item in found.partings():
        page = found.links.replay(item.game_id)
        notes.append(f"First difference: {item.text}" + f" {page}#tick={item.tick}" * bool(page))
    if is_cut_short and not found.is_blocked:
        notes.append(how_to_resume(found.run.path, options))
    elif found.more_games:
        notes.append(f"To play on, give --out {found.run.path} and a higher --max-pairs.")
    for note in notes:
        click.echo(inert(note), err=True)
    show(found)
    ctx.exit(INCOMPLETE if is_cut_short or found.is_blocked else STATUS[test.verdict])

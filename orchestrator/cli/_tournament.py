"""`orchestrate` without a subcommand."""

from pathlib import Path
from typing import Any

import click

from orchestrator.cli import _options
from orchestrator.cli._stopping import (
    INCOMPLETE,
    INTERRUPTED,
    how_to_resume,
    skip_last_collection,
    status_of,
)
from orchestrator.text import inert
from orchestrator.tournament.options import DEFAULT_SEEDS

tournament_options = _options.together(
    _options.list_option(
        "--bots", "Names (see `orchestrate bots`), files, name:parameter=value or name@RUN."
    ),
    _options.maps_option,
    click.option(
        "--seeds",
        default=DEFAULT_SEEDS,
        metavar="N",
        show_default=True,
        help="Seeds per map; each pair plays each from both sides.",
    ),
    _options.seed_option,
    click.option(
        "--format",
        type=click.Choice(["round-robin", "gauntlet"]),
        default="round-robin",
        help="A gauntlet plays the first bot against the rest.",
    ),
    _options.drill_option,
    _options.game_option,
    _options.condition_options,
    _options.arena_options,
)


def play(ctx: click.Context, options: dict[str, Any]) -> None:
    if options["bots"] is None:
        ctx.fail("Name the bots with --bots; `orchestrate bots` lists them.")
    from orchestrator.studies.tournament.study import Tournament, play_missing

    if options["workers"] != 0:
        skip_last_collection()
    with Tournament(**options).open() as (arena, plan):
        status = status_of(play_missing(arena, plan), arena, options)

    if len(arena):
        show_results(arena.path, with_report=status != INTERRUPTED)
    if arena.unplayed or arena.withdrawn:
        withdrawn = f" Withdrawn: {', '.join(sorted(arena.withdrawn))}." * bool(arena.withdrawn)
        click.echo(inert(f"{arena.unplayed:,} games were left unplayed.{withdrawn}"), err=True)
        status = status or INCOMPLETE
    if status:
        click.echo(inert(how_to_resume(arena, options)), err=True)
    ctx.exit(status)


def show_results(path: Path, with_report: bool) -> None:
    from rich.console import Console

    from orchestrator.analysis.summaries import condensed_games
    from orchestrator.report.terminal import show_standings
    from orchestrator.runs import Run
    from orchestrator.studies.drills.result import Drilling, drill_of
    from orchestrator.studies.tournament.report import write_report

    run = Run(path)
    drilled = Drilling(run) if drill_of(run) else None
    if drilled:
        drilled.show(Console())
        click.echo()
    else:
        show_standings(condensed_games(run), Console())
    click.echo(inert(f"Results: {path}"))
    if with_report:
        click.echo(inert(f"Report:  {drilled.write_report() if drilled else write_report(run)}"))

"""`orchestrate` without a subcommand."""

from pathlib import Path
from typing import Any

import click

import orchestrator
from orchestrator.cli import _options, _playing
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
    _playing.json_option,
    _options.game_option,
    _options.condition_options,
    _options.arena_options,
)


def play(ctx: click.Context, as_json: bool, **options: Any) -> None:
    if options["bots"] is None:
        ctx.fail("Name the bots with --bots; `orchestrate bots` lists them.")
    from orchestrator.studies.kinds import has_games, tournament_findings

    def show_so_far(path: Path) -> None:
        _playing.show(tournament_findings(orchestrator.load(path)), as_json)
        click.echo(inert(f"\nResults: {path}"), err=as_json)

    if options["workers"] != 0 or not options["drill"]:  # users' bots have their own processes
        _playing.skip_last_collection()
    with _playing.resumable(options, show_so_far):
        run = orchestrator.run(**options)
    if not has_games(run):
        show_so_far(run.path)
    else:
        _playing.conclude(tournament_findings(run), as_json)
    if run.unplayed or run.withdrawn:
        withdrawn = f" Withdrawn: {', '.join(run.withdrawn)}." * bool(run.withdrawn)
        click.echo(inert(f"{run.unplayed:,} games were left unplayed.{withdrawn}"), err=True)
        click.echo(inert(_playing.how_to_resume(run.path, options)), err=True)
        ctx.exit(_playing.INCOMPLETE)

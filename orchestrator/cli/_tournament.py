"""`orchestrate` without a subcommand."""

import shlex
import signal
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from orchestrator.cli import _options
from orchestrator.errors import ArenaError
from orchestrator.text import inert
from orchestrator.tournament.options import DEFAULT_SEEDS

INCOMPLETE = 3  # exit statuses
INTERRUPTED = 130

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
    _options.game_option,
    _options.condition_options,
    _options.arena_options,
)


def play(ctx: click.Context, options: dict[str, Any]) -> None:
    if options["bots"] is None:
        ctx.fail("Name the bots with --bots; `orchestrate bots` lists them.")
    from rich.console import Console

    from orchestrator.tournament.tournament import Tournament, play_missing

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = 0
    with Tournament(**options).open() as (arena, plan):
        try:
            import_module("orchestrator.analysis.report")  # slow, and Ray is still starting
            play_missing(arena, plan, Console(stderr=True))
        except KeyboardInterrupt:
            status = INTERRUPTED
        except ArenaError as error:
            raise ArenaError(f"{error}\n{_how_to_resume(options, arena.path)}") from None

    if len(arena):
        show_results(arena.path, with_report=status != INTERRUPTED)
    if arena.unplayed or arena.withdrawn:
        withdrawn = f" Withdrawn: {', '.join(sorted(arena.withdrawn))}." * bool(arena.withdrawn)
        click.echo(inert(f"{arena.unplayed:,} games were left unplayed.{withdrawn}"), err=True)
        status = status or INCOMPLETE
    if status:
        click.echo(inert(_how_to_resume(options, arena.path)), err=True)
    ctx.exit(status)


def show_results(path: Path, with_report: bool) -> None:
    from rich.console import Console

    from orchestrator.analysis.digest import condensed_games
    from orchestrator.analysis.report import write_report
    from orchestrator.analysis.terminal import show_standings
    from orchestrator.store.run import Run

    run = Run(path)
    show_standings(condensed_games(run), Console())
    click.echo(inert(f"Results: {path}"))
    if with_report:
        click.echo(inert(f"Report:  {write_report(run)}"))


def _how_to_resume(options: dict[str, Any], run: Path) -> str:
    out = ["--out", str(run)] if options["out"] is None else []
    return f"To finish the run:\n  {shlex.join(['orchestrate', *sys.argv[1:], *out])}"

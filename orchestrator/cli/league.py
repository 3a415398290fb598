"""`orchestrate league`."""

from __future__ import annotations

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from orchestrator.cli import _options
from orchestrator.cli._stopping import INCOMPLETE, INTERRUPTED, skip_last_collection
from orchestrator.store.league import LEAGUE_FOLDER, RATED_COLUMNS, read_league
from orchestrator.text import inert

if TYPE_CHECKING:
    from orchestrator.studies.league.founding import Settings
    from orchestrator.studies.league.result import LeagueFindings

out_option = click.option(
    "--out",
    default=LEAGUE_FOLDER,
    metavar="DIR",
    show_default=True,
    help="The league.",
    callback=lambda _context, _option, path: Path(path).expanduser(),
)
league_options = _options.together(
    out_option,
    click.option("--min-games", type=int, metavar="N", help="For a newcomer.  [default: 1000]"),
    click.option("--margin", type=float, metavar="ELO", help="Less is a tie.  [default: 10]"),
    click.option("--turn-timeout", type=float, metavar="SECONDS", help="[default: 10]"),
    click.option("--memory-limit", type=float, metavar="GB", help="Of a bot.  [default: 2]"),
    click.option("--game", metavar="NAME", help="This and the options below are for a new league."),
    _options.list_option("--bots", "The bots to start with.  [default: the built-in bots]"),
    click.option("--anchor", metavar="BOT", help="The one of them that is held at 0."),
    _options.maps_option,
    _options.condition_options,
)


@click.group()
def league() -> None:
    """Keep every version of a bot in one lasting run, and find the best.

    \b
        orchestrate league add mine --note "kiting"
        orchestrate league run
        orchestrate compare mine mine@league
    """


@league.command()
@click.argument("bot")
@click.option("--as", "family", metavar="NAME", help="Name it NAME-1, NAME-2 and so on.")
@click.option("--note", default="", metavar="TEXT", help="What is new in this version.")
@league_options
def add(out: Path, bot: str, **options: Any) -> None:
    """Freeze BOT as its next version. The league may be running."""
    from orchestrator.studies.league.membership import add_version

    settings = _take_settings(options)
    click.echo(inert(add_version(out, settings, bot, **_options.given(options)).message))


@league.command()
@click.option("--until-settled", is_flag=True, help="End when the top is settled, and do not wait.")
@click.option("--minutes", type=float, metavar="N", help="End then, or after this time.")
@click.option("--games", type=int, metavar="N", help="End then, or after this many games.")
@click.option("--workers", type=int, metavar="N", help="0 plays in this process.  [default: all]")
@click.option("--address", metavar="ADDR", help="An existing Ray cluster.")
@league_options
@click.pass_context
def run(ctx: click.Context, /, out: Path, **options: Any) -> None:
    """Play the games that tell most. Once the top is settled, wait for a newcomer.

    With --until-settled, the exit status is 3 if --minutes or --games ended it first.
    """
    from orchestrator.progress_bars import follow
    from orchestrator.studies.league.opening import open_league

    settings, status = _take_settings(options), 0
    with open_league(out, settings, **_options.given(options)) as study:
        try:
            follow(study.play())
        except KeyboardInterrupt:
            status = INTERRUPTED
    is_settled = _show(out).standings.is_settled
    ctx.exit(status or (INCOMPLETE if options["until_settled"] and not is_settled else 0))


@league.command()
@click.option("--all", "shows_all", is_flag=True, help="List every version.")
@click.option("--json", "as_json", is_flag=True, help="Print the ratings as JSON.")
@out_option
def show(out: Path, shows_all: bool, as_json: bool) -> None:
    """Show the standings, the leaders' losing match-ups, and any cycles."""
    skip_last_collection()
    if as_json:
        click.echo(json.dumps(_findings(out).summary(), indent=2))
    else:
        _show(out, shows_all)


@league.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@out_option
def retire(out: Path, names: tuple[str, ...]) -> None:
    """Give a version no more games. It keeps its games and its rating."""
    from orchestrator.studies.league import membership

    membership.retire(out, names)
    for name in names:
        click.echo(inert(f"Retired {name}."))


def _take_settings(options: dict[str, Any]) -> Settings:
    from orchestrator.studies.league.founding import Settings

    return Settings(**{field.name: options.pop(field.name) for field in fields(Settings)})


def _findings(out: Path, shows_all: bool = False) -> LeagueFindings:
    read_league(out)
    from orchestrator.store.stored_run import StoredRun

    run = StoredRun(out)
    with ThreadPoolExecutor() as pool:  # the run keeps what is read during the slow import
        pool.submit(run.game_columns, RATED_COLUMNS)
        from orchestrator.studies.league.result import LeagueFindings

    return LeagueFindings(run, shows_all)


def _show(out: Path, shows_all: bool = False) -> LeagueFindings:
    from rich.console import Console

    (findings := _findings(out, shows_all)).show(Console())
    return findings

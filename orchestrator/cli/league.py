"""`orchestrate league`."""

from __future__ import annotations

from typing import Any

import click

import orchestrator
from orchestrator.cli import _options, _playing
from orchestrator.errors import Interrupted
from orchestrator.store.league import LEAGUE_FOLDER
from orchestrator.text import inert, say

out_option = click.option(
    "--out",
    default=str(LEAGUE_FOLDER),
    metavar="DIR",
    show_default=True,
    help="The league.",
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
def add(bot: str, family: str | None, note: str, **options: Any) -> None:
    """Freeze BOT as its next version. The league may be running."""
    limits = _take(options, "turn_timeout", "memory_limit")
    orchestrator.League(**options).add(bot, family, note, notify=say, **limits)


@league.command()
@click.option("--until-settled", is_flag=True, help="End when the top is settled, and do not wait.")
@click.option("--minutes", type=float, metavar="N", help="End then, or after this time.")
@click.option("--games", type=int, metavar="N", help="End then, or after this many games.")
@click.option("--workers", type=int, metavar="N", help="0 plays in this process.  [default: all]")
@click.option("--address", metavar="ADDR", help="An existing Ray cluster.")
@league_options
@click.pass_context
def run(ctx: click.Context, /, until_settled: bool, **options: Any) -> None:
    """Play the games that tell most. Once the top is settled, wait for a newcomer.

    With --until-settled, the exit status is 3 if --minutes or --games ended it first.
    """
    playing = _take(
        options, "minutes", "games", "workers", "address", "turn_timeout", "memory_limit"
    )
    league, status = orchestrator.League(**options), 0
    try:
        league.run(until_settled, **playing)
    except Interrupted:
        status = _playing.INTERRUPTED
    _playing.show(found := league.findings(), as_json=False)
    is_short = until_settled and not found.standings.is_settled
    ctx.exit(status or (_playing.INCOMPLETE if is_short else 0))


@league.command()
@click.option("--all", "shows_all", is_flag=True, help="List every version.")
@click.option("--json", "as_json", is_flag=True, help="Print the ratings as JSON.")
@out_option
def show(out: str, shows_all: bool, as_json: bool) -> None:
    """Show the standings, the leaders' losing match-ups, and any cycles."""
    _playing.skip_last_collection()
    _playing.show(orchestrator.League(out).findings(shows_all), as_json)


@league.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@out_option
def retire(out: str, names: tuple[str, ...]) -> None:
    """Give a version no more games. It keeps its games and its rating."""
    for name in orchestrator.League(out).retire(*names):
        click.echo(inert(f"Retired {name}."))


def _take(options: dict[str, Any], *names: str) -> dict[str, Any]:
    return _options.given({name: options.pop(name) for name in names})

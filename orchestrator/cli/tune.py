"""`orchestrate tune`."""

from typing import Any

import click

import orchestrator
from orchestrator.cli import _options, _playing


@click.command()
@click.argument("bot")
@_options.list_option("--against", "The opponents.  [default: the bot, or the drill's]")
@_options.list_option("--params", "Tune only these.  [default: all that it declares]")
@click.option("--games", type=int, metavar="N", help="To search with.  [default: 12000]")
@click.option(
    "--test-games", type=int, metavar="N", help="For the final test.  [default: a third as many]"
)
@click.option("--write", is_flag=True, help="Keep values that prove better as the bot's defaults.")
@_playing.json_option
@_options.drill_option
@_options.playing_options
def tune(as_json: bool, **options: Any) -> None:
    """Optimise BOT's parameters, and test them on fresh seeds.

    \b
        orchestrate tune rush --against economy,archers,spears
    """
    _playing.play_study(orchestrator.tune, options, as_json)

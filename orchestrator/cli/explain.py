"""`orchestrate explain`."""

from typing import Any

import click

import orchestrator
from orchestrator.cli._playing import show


@click.command()
@click.argument("run")
@click.argument("game", required=False)
@click.option("--bot", metavar="BOT", help="Explain this bot's losses over the whole run.")
@click.option("--against", metavar="BOT", help="With --bot: only its games against this opponent.")
@click.option("--map", metavar="MAP", help="With --bot: only its games on this map.")
@click.option("--variant", metavar="A", help="Of the rules, in a run of `orchestrate balance`.")
@click.option("--timeline", is_flag=True, help="With GAME: show both sides over time.")
@click.option("--json", "as_json", is_flag=True, help="Print the explanation as JSON.")
def explain(as_json: bool, **options: Any) -> None:
    """Say why a game was lost, or why a bot loses.

    GAME is a game_id, or the start of one. A recording of `serve` stands for both RUN and GAME.
    No bot's code is executed.

    \b
        orchestrate explain results/today --bot mine
        orchestrate explain results/today 4b9198 --timeline
    """
    show(orchestrator.explain(**options), as_json)

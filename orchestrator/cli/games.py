"""`orchestrate games`."""

import json
from typing import Any

import click

import orchestrator
from orchestrator.text import printable


@click.command()
@click.argument("run")
@click.option("--bot", metavar="BOT", help="Only this bot's games.")
@click.option("--against", metavar="BOT", help="Only those against this opponent.")
@click.option("--map", metavar="MAP", help="Only those on this map.")
@click.option("--result", type=click.Choice(["win", "draw", "loss"]), help="For --bot.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the newest N.")
@click.option("--json", "as_json", is_flag=True, help="Print the list as JSON.")
def games(as_json: bool, **options: Any) -> None:
    """List games with their ids and how each was lost.

    The newest come first. Each is replayed from its stored commands; no bot's code is executed.

    \b
        orchestrate games results/today --bot mine --result loss
    """
    listed = orchestrator.games(**options)
    if as_json:
        click.echo(json.dumps([game._asdict() for game in listed], indent=2))
        return
    game = None
    for game in listed:
        place = f"{game.map}, seed {game.seed}"
        click.echo(printable(f"{game.game_id}  {game.bot_a} vs {game.bot_b} on {place}"))
        told = f"{game.loser}: {game.sentence}" if game.loser else game.sentence
        click.echo(printable(f"  {game.verdict}. {told}".rstrip()))
    if game is None:
        click.echo("No game matches.", err=True)

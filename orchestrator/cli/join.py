from typing import Any

import click

import orchestrator
from orchestrator.cli._options import seed_option


@click.command()
@click.argument("server", metavar="HOST:PORT")
@click.argument("bot")
@click.option("--name", help="The player's name.  [default: the bot's]")
@click.option("--map", metavar="FILE", help="The server's arena.  [default: download it]")
@click.option("--seconds", type=click.FloatRange(0), metavar="S", help="Leave after this long.")
@seed_option
def join(**options: Any) -> None:
    """Let a Python bot play on a Tuxánci server."""
    click.echo(f"Left with a score of {orchestrator.join(**options)}.")

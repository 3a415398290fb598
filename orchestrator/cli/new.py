import click

import orchestrator
from orchestrator.cli._options import game_option


@click.command()
@click.argument("name")
@click.option(
    "--language",
    default="python",
    metavar="NAME",
    help="python, js, ts, cpp or rust.",
    show_default=True,
)
@game_option
def new(name: str, language: str, game: str) -> None:
    """Write a small working bot to start from, under bots/."""
    orchestrator.new(name, language=language, game=game)

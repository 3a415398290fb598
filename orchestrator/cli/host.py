from pathlib import Path
from typing import Any

import click

import orchestrator
from orchestrator.cli._options import seed_option


@click.command()
@click.option("--map", default="random-walls", metavar="NAME|FILE", show_default=True)
@click.option("--bots", default="hunter", metavar="A,B", show_default=True, help='"" for none.')
@click.option("--port", default=6800, type=click.IntRange(0, 65535), show_default=True)
@click.option(
    "--bind",
    default="127.0.0.1",
    metavar="ADDRESS",
    show_default=True,
    help="0.0.0.0 lets in other machines.",
)
@click.option(
    "--max-players",
    default=32,
    type=click.IntRange(1, 32),
    show_default=True,
    help="With the bots.",
)
@click.option("--name", default="tinyhold-arena", show_default=True, help="The server's name.")
@click.option("--rules", type=click.Path(path_type=Path), metavar="FILE", help="Numbers of items.")
@click.option("--master", metavar="HOST:PORT", help="A master server to be listed on.")
@seed_option
def host(**options: Any) -> None:
    """Run a Tuxánci server in real time, with bots as opponents."""
    orchestrator.host(**options)

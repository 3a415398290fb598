"""`orchestrate drills`."""

import click

import orchestrator
from orchestrator.cli import _options
from orchestrator.text import inert


@click.command()
@_options.game_option
def drills(game: str) -> None:
    """List the drills that --drill takes by name. No drill's code is executed."""
    found = orchestrator.drills(game=game)
    for name, about in found.items():
        click.echo(inert(f"{name:{max(map(len, found))}}  {about}"))
    click.echo("\nA file in drills/ adds one, and GAME:tick=N@RUN starts from a stored moment.")

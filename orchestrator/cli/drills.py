"""`orchestrate drills`."""

import click

from orchestrator.cli import _options
from orchestrator.text import inert


@click.command()
@_options.game_option
def drills(game: str) -> None:
    """List the drills that --drill takes by name. No drill's code is executed."""
    import ast

    from orchestrator.installed import load_game
    from orchestrator.studies.drills.naming import drill_files
    from orchestrator.tournament.bots.source_text import parse_file

    files = drill_files(load_game(game))
    for name, path in files.items():
        classes = [node for node in parse_file(path).body if isinstance(node, ast.ClassDef)]
        about = next(filter(None, map(ast.get_docstring, reversed(classes))), str(path))
        click.echo(inert(f"{name:{max(map(len, files))}}  {about.splitlines()[0]}"))
    click.echo("\nA file in drills/ adds one, and GAME:tick=N@RUN starts from a stored moment.")

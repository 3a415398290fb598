import re
from pathlib import Path

import click

from orchestrator.cli._options import game_option
from orchestrator.errors import ArenaError
from orchestrator.installed import DEFAULT_GAME, installed_bots, load_game


@click.command()
@click.argument("name")
@click.option(
    "--language", default="python", metavar="NAME", help="python or js.", show_default=True
)
@game_option
def new(name: str, language: str, game: str) -> None:
    """Write a small working bot to start from, under bots/."""
    from orchestrator.outside.config import BOTS_FILE, read_tables

    played = load_game(game)
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise ArenaError(f"{name!r} will not do as a name: use up to 64 letters, digits, _ and -.")
    if name in (installed := installed_bots(played)):
        raise ArenaError(f"{name!r} is the name of an installed bot. Choose another.")
    starter = dict(played.starter(name, language))
    entry = starter.pop(BOTS_FILE.name, None)
    files = {Path("bots", path): text for path, text in starter.items()}
    if name in read_tables():
        raise ArenaError(f"{BOTS_FILE} already has a bot {name!r}.")
    if Path("bots", f"{name}.py").exists():
        raise ArenaError(f"bots/{name}.py already exists.")
    if taken := [path for path in files if path.exists()]:
        raise ArenaError(f"{taken[0]} already exists.")
    for path, text in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise ArenaError(f"Cannot write {path}: {error.strerror}.") from None
        click.echo(f"Wrote {path}")
    if entry:
        with BOTS_FILE.open("a", encoding="utf-8") as file:
            file.write(f"\n{entry}" if file.tell() else entry)
        click.echo(f"Added {name} to {BOTS_FILE}")
    opponent = "random" if "random" in installed else min(installed, default=name)
    choice = "" if game == DEFAULT_GAME else f" --game {game}"
    click.echo(f"Play it with: orchestrate{choice} --bots {name},{opponent}")

from pathlib import Path

import click

from orchestrator.cli._options import game_option, teams_option
from orchestrator.errors import ArenaError
from orchestrator.game import Setup, check_seed
from orchestrator.installed import load_game
from orchestrator.text import inert
from orchestrator.tournament.options import FIRST_SEED, make_conditions


@click.command()
@click.argument("name", required=False)
@click.option("--seed", default=FIRST_SEED, metavar="S", show_default=True, help="The one to draw.")
@teams_option
@click.option("--out", metavar="FILE", help="[default: NAME-SEED.png]")
@game_option
def maps(name: str | None, seed: int, teams: bool, out: str | None, game: str) -> None:
    """List the maps, or draw the one called NAME."""
    played = load_game(game)
    if name is None:
        page = click.HelpFormatter(max_width=100)
        page.write_dl(list(played.maps.items()))
        click.echo(page.getvalue(), nl=False)
        return
    check_seed(seed)
    source = played.find_map(name)
    figure = played.draw_map(Setup(source, seed, make_conditions(played, teams=teams)))
    path = Path(out or f"{Path(source.name).stem}-{seed}.png")
    try:
        figure.savefig(path)
    except (OSError, ValueError) as error:
        raise ArenaError(f"Cannot write {path}: {error}") from None
    click.echo(inert(str(path)))

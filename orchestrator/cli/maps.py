import click

import orchestrator
from orchestrator.cli._options import game_option, teams_option
from orchestrator.text import inert
from orchestrator.tournament.options import FIRST_SEED


@click.command()
@click.argument("name", required=False)
@click.option("--seed", default=FIRST_SEED, metavar="S", show_default=True, help="The one to draw.")
@teams_option
@click.option("--out", metavar="FILE", help="[default: NAME-SEED.png]")
@game_option
def maps(name: str | None, seed: int, teams: bool, out: str | None, game: str) -> None:
    """List the maps, or draw the one called NAME."""
    if name is None:
        page = click.HelpFormatter(max_width=100)
        page.write_dl(list(orchestrator.maps(game=game).items()))
        click.echo(page.getvalue(), nl=False)
    else:
        path = orchestrator.draw_map(name, seed=seed, teams=teams, out=out, game=game)
        click.echo(inert(str(path)))

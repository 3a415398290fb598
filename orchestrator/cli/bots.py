import click

from orchestrator.cli._options import game_option
from orchestrator.installed import load_game
from orchestrator.text import inert


@click.command()
@game_option
def bots(game: str) -> None:
    """List the bots that have a name here, with their parameters."""
    from orchestrator.tournament.bots.code import listings

    rows = []
    for name, summary, parameters in listings(load_game(game)):
        rows.append((inert(name), inert(summary)))
        if parameters:
            rows.append(
                ("", inert(", ".join(f"{key}={value}" for key, value in parameters.items())))
            )
    page = click.HelpFormatter(max_width=100)
    page.write_dl(rows or [("", "There are none.")])
    click.echo(page.getvalue(), nl=False)

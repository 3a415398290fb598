import click

from orchestrator.cli._options import game_option
from orchestrator.installed import load_game
from orchestrator.text import inert


@click.command()
@click.argument("bot", required=False)
@game_option
def bots(bot: str | None, game: str) -> None:
    """List the bots that have a name here, or the files of BOT.

    For BOT it plays the first game, as a run does, and says why each file is part of its version.
    """
    if bot is not None:
        from orchestrator.tournament.bots.contents import contents, contents_text
        from orchestrator.tournament.bots.registry import find_bots

        [entrant] = find_bots(load_game(game), [bot])
        click.echo(inert(f"{entrant.name} has the fingerprint {entrant.fingerprint}."))
        click.echo(inert(contents_text(contents(entrant.code))))
        return

    from orchestrator.tournament.bots.listing import listings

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

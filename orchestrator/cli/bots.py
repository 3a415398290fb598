import click

import orchestrator
from orchestrator.cli._options import game_option
from orchestrator.text import inert


@click.command()
@click.argument("bot", required=False)
@game_option
def bots(bot: str | None, game: str) -> None:
    """List the bots that have a name here, or the files of BOT.

    For BOT it plays the first game, as a run does, and says why each file is part of its version.
    """
    if bot is not None:
        from orchestrator.tournament.bots.versions.contents import contents_text

        name, fingerprint, files = orchestrator.bot_files(bot, game=game)
        click.echo(inert(f"{name} has the fingerprint {fingerprint}.\n{contents_text(files)}"))
        return

    rows = []
    for name, summary, parameters in orchestrator.bots(game=game):
        rows.append((inert(name), inert(summary)))
        if parameters:
            rows.append(
                ("", inert(", ".join(f"{key}={value}" for key, value in parameters.items())))
            )
    page = click.HelpFormatter(max_width=100)
    page.write_dl(rows or [("", "There are none.")])
    click.echo(page.getvalue(), nl=False)

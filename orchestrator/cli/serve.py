import re
from contextlib import suppress
from pathlib import Path

import click

from orchestrator.errors import ArenaError
from orchestrator.text import inert


@click.command()
@click.argument("bot")
@click.option("--port", default=7777, type=click.IntRange(0, 65535), show_default=True)
@click.option("--key", help="16 to 128 letters, digits, _ and -.  [default: a new one]")
@click.option(
    "--save",
    default="captured",
    type=click.Path(file_okay=False, path_type=Path),
    show_default=True,
    help="Where the game's rules and maps are saved.",
)
def serve(bot: str, port: int, key: str | None, save: Path) -> None:
    """Let a Python bot play the real TinyHold in your browser."""
    from orchestrator.outside.config import KEY
    from orchestrator.outside.process import fresh_key
    from orchestrator.tinyhold.game import GAME
    from orchestrator.tinyhold.wire import ORIGIN
    from orchestrator.tinyhold.wire.server import BotServer
    from orchestrator.tournament.bots.single import python_bot

    key = fresh_key() if key is None else key
    if not re.fullmatch(KEY, key):
        raise ArenaError("--key must be 16 to 128 letters, digits, _ and -.")
    with python_bot(GAME, bot) as make_bot:
        make_bot(0)  # now, and not when the user has opened a game
        server = BotServer(make_bot, key, save.absolute(), lambda text: click.echo(inert(text)))
        with server.listen(port) as listener, suppress(KeyboardInterrupt):
            address = f"ws://127.0.0.1:{listener.socket.getsockname()[1]}"
            click.echo("Open this link, and start a game that is not ranked. Ctrl-C stops the bot.")
            click.echo(f"  {ORIGIN}/hrat/?bot={address}&botklic={key}")
            listener.serve_forever()

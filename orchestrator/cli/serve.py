import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from orchestrator.errors import ArenaError
from orchestrator.text import inert

if TYPE_CHECKING:
    from orchestrator.tinyhold.wire.serve.server import ServedBot

DEFAULT_PORT = 7777


@click.command()
@click.argument("bot")
@click.option("--port", type=click.IntRange(0, 65535), help=f"[default: {DEFAULT_PORT}]")
@click.option("--key", help="16 to 128 letters, digits, _ and -.  [default: a new one]")
@click.option(
    "--save",
    default="captured",
    type=click.Path(file_okay=False, path_type=Path),
    show_default=True,
    help="Where the game's rules and maps are saved.",
)
@click.option("--no-record", is_flag=True, help="Do not keep the games in results/recordings.")
def serve(bot: str, port: int | None, key: str | None, save: Path, no_record: bool) -> None:
    """Let a bot play the real TinyHold in your browser."""
    from orchestrator.outside.config import KEY
    from orchestrator.tinyhold.recordings.recorder import Recorder
    from orchestrator.tinyhold.wire import ORIGIN
    from orchestrator.tinyhold.wire.serve.server import BotServer
    from orchestrator.tournament.options import RESULTS

    if key is not None and not re.fullmatch(KEY, key):
        raise ArenaError("--key must be 16 to 128 letters, digits, _ and -.")
    with _started(bot, key) as (served, own_key, own_port), suppress(KeyboardInterrupt):
        if port is None:
            port = DEFAULT_PORT + (own_port == DEFAULT_PORT)
        elif port == own_port:
            raise ArenaError(f"{bot} itself has port {port}. Give another --port.")
        server = BotServer(served, key or own_key, save.absolute(), _report)
        if not no_record:
            server.record = Recorder((RESULTS / "recordings").absolute(), bot, _report).connection
        with server.listen(port) as listener:
            address = f"ws://127.0.0.1:{listener.socket.getsockname()[1]}"
            click.echo("Open this link, and start a game that is not ranked. Ctrl-C stops the bot.")
            click.echo(f"  {ORIGIN}/hrat/?bot={address}&botklic={server.key}")
            listener.serve_forever()


@contextmanager
def _started(name: str, key: str | None) -> Iterator[tuple["ServedBot", str, int | None]]:
    """The bot, its key, and the port on which it listens if it is a program of its own."""
    from orchestrator.outside.config import BOTS_FILE, check_entry, read_tables
    from orchestrator.outside.process import fresh_key
    from orchestrator.program import Program
    from orchestrator.tinyhold.game import GAME
    from orchestrator.tinyhold.wire.serve.conversation import PythonBot
    from orchestrator.tinyhold.wire.serve.relay import relayed
    from orchestrator.tournament.bots.entrant import checked_settings
    from orchestrator.tournament.bots.naming import TomlEntry, resolve
    from orchestrator.tournament.bots.single import python_bot
    from orchestrator.tournament.options import Limits

    base, target, given = resolve(GAME, name)
    if not isinstance(target, TomlEntry):
        with python_bot(GAME, name) as make_bot:
            make_bot(0)  # now, and not when the user has opened a game
            yield PythonBot(make_bot), fresh_key(), None
        return
    entry = check_entry(target.name, read_tables(target.folder / BOTS_FILE)[target.name])
    if not entry.key and (entry.url or "key" in entry.placeholders()):
        entry.key = key or fresh_key()
    folder = (target.folder / Path(entry.cwd).expanduser()).absolute()
    if not folder.is_dir():
        raise ArenaError(f"In {BOTS_FILE}, [{target.name}]: there is no folder {entry.cwd}.")
    program = Program(entry, folder, Limits().turn_timeout, Limits().import_timeout)
    with relayed(program, checked_settings(base, entry.declared(), given), _report) as bot:
        yield bot, bot.link.key, bot.link.port


def _report(text: str) -> None:
    click.echo(inert(text))

"""The commands that meet the real TinyHold."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.errors import ArenaError
from orchestrator.text import digest, say
from orchestrator.tournament.options import RESULTS

if TYPE_CHECKING:
    from orchestrator.tinyhold.recordings.fidelity.report import Fidelity
    from orchestrator.tinyhold.wire.serve.server import ServedBot

PORT = 7777
RECORDINGS = RESULTS / "recordings"


def fidelity(
    *recordings: str | PathLike[str],
    rules: str | Path | None = None,
    out: str | PathLike[str] = RESULTS / "fidelity",
    notify: Callable[[str], None] = say,
) -> Fidelity:
    """Hold the simulation against recordings, and write the report and any fitted rules."""
    from orchestrator.tinyhold.recordings.fidelity.report import Fidelity

    found, folder = Fidelity(recordings or RECORDINGS, rules), Path(out)
    folder.mkdir(parents=True, exist_ok=True)
    (report := folder / "report.txt").write_text(f"{found!r}\n", encoding="utf-8")
    notify(f"The report holds no personal data: {report}")
    if fitted := found.fitted_rules():
        text = json.dumps(fitted, indent=2) + "\n"
        (path := folder / f"rules-{digest(text)[:8]}.json").write_text(text, encoding="utf-8")
        notify(f"To play with the fitted numbers, add --rules {path}")
    return found


def serve(
    bot: str,
    *,
    port: int | None = None,
    key: str | None = None,
    save: str | PathLike[str] = "captured",
    record: bool = True,
    notify: Callable[[str], None] = say,
) -> None:
    """Let a bot play the real game in a browser, until Ctrl-C. `notify` is given the link."""
    from orchestrator.outside.config import KEY
    from orchestrator.tinyhold.recordings.recorder import Recorder
    from orchestrator.tinyhold.wire import ORIGIN
    from orchestrator.tinyhold.wire.serve.server import BotServer

    if key is not None and not re.fullmatch(KEY, key):
        raise ArenaError("--key must be 16 to 128 letters, digits, _ and -.")
    with _started(bot, key, notify) as (served, own_key, own_port), suppress(KeyboardInterrupt):
        if port is None:
            port = PORT + (own_port == PORT)
        elif port == own_port:
            raise ArenaError(f"{bot} itself has port {port}. Give another --port.")
        server = BotServer(served, key or own_key, Path(save).absolute(), notify)
        if record:
            server.record = Recorder(RECORDINGS.absolute(), bot, notify).connection
        with server.listen(port) as listener:
            address = f"ws://127.0.0.1:{listener.socket.getsockname()[1]}"
            notify("Open this link, and start a game that is not ranked. Ctrl-C stops the bot.")
            notify(f"  {ORIGIN}/hrat/?bot={address}&botklic={server.key}")
            listener.serve_forever()


@contextmanager
def _started(
    name: str, key: str | None, notify: Callable[[str], None]
) -> Iterator[tuple[ServedBot, str, int | None]]:
    """The bot, its key, and the port on which it listens if it is a program of its own."""
    from orchestrator.outside.config import BOTS_FILE, read_entry
    from orchestrator.outside.process import fresh_key
    from orchestrator.program import Program
    from orchestrator.store.versions import OutsideVersion
    from orchestrator.system.scratch import Scratch
    from orchestrator.tinyhold.game import GAME
    from orchestrator.tinyhold.wire.serve.conversation import PythonBot
    from orchestrator.tinyhold.wire.serve.relay import relayed
    from orchestrator.tournament.bots.entrant import checked_settings
    from orchestrator.tournament.bots.naming import TomlEntry, resolve
    from orchestrator.tournament.bots.seats.working_copy import WorkingCopy
    from orchestrator.tournament.bots.standalone import python_bot
    from orchestrator.tournament.bots.versions.outside import freeze_unchecked
    from orchestrator.tournament.options import Limits

    base, target, given = resolve(GAME, name)
    if not isinstance(target, TomlEntry) or (entry := read_entry(*target)).library:
        with python_bot(GAME, name) as make_bot:
            make_bot(0)  # now, and not when the user has opened a game
            yield PythonBot(make_bot), fresh_key(), None
        return
    folder = (target.folder / Path(entry.cwd).expanduser()).absolute()
    if not folder.is_dir():
        raise ArenaError(f"In {BOTS_FILE}, [{target.name}]: there is no folder {entry.cwd}.")
    with closing(Scratch()) as scratch:
        if entry.build:  # what it makes is not among the user's files
            frozen = freeze_unchecked(target.name, entry, target.folder)
            assert isinstance(frozen.version, OutsideVersion)
            folder, entry = WorkingCopy(frozen, scratch.path).cwd, frozen.version.entry
            entry.key = frozen.key
        if not entry.key and (entry.url or "key" in entry.placeholders()):
            entry.key = key or fresh_key()
        program = Program(entry, folder, Limits().turn_timeout, Limits().import_timeout)
        with relayed(program, checked_settings(base, entry.declared(), given), notify) as bot:
            yield bot, bot.link.key, bot.link.port

import shlex
import sys
import threading
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from orchestrator.game import MapSource, Setup
from orchestrator.installed import installed_bots
from orchestrator.outside.config import check_entry
from orchestrator.program import Program
from orchestrator.tinyhold.game import GAME
from orchestrator.tinyhold.wire.serve.conversation import PythonBot
from orchestrator.tinyhold.wire.serve.server import BotServer
from orchestrator.tournament.options import make_conditions

PROGRAMS = Path(__file__).parent / "programs"
PYTHON = shlex.quote(sys.executable)
KEY = "0123456789abcdef"


def plain(style="asyncio", quirk="", port="{port}", key="{key}"):
    if style == "node":
        return f"node {shlex.quote(str(PROGRAMS / 'plain.mjs'))} {port} {key}"
    return f"{PYTHON} plain.py {port} {key} {style} {quirk}"


def built_in(name):
    return installed_bots(GAME)[name].load()


def setup_of(map="random-open-48", seed=1, max_ticks=400, **conditions):
    source = map if isinstance(map, MapSource) else GAME.find_map(map)
    return Setup(source, seed, make_conditions(GAME, max_ticks=max_ticks, **conditions))


def outsider(timeout=10.0, **table):
    program = Program(check_entry("bot", table), Path.cwd(), timeout, 3 * timeout + 5)
    return closing(GAME.outsider(program))


def play(setup, *players):
    """Players are classes of bots, or what `outsider` gives."""
    makers = [partial(p.seat, {}, False) if hasattr(p, "seat") else p for p in players]
    return GAME.play(setup, makers, memoryview(bytearray(32)).cast("q"))


@contextmanager
def served(make_bot):
    """Gives the port, and the list of what the server reports."""
    with serving(PythonBot(lambda seed: make_bot()), []) as given:
        yield given


@contextmanager
def serving(bot, reports, **options):
    server = BotServer(bot, KEY, Path.cwd() / "captured", reports.append, **options)
    with server.listen(0) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        yield listener.socket.getsockname()[1], reports

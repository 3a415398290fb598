"""The cost of the WebSocket protocol, compared with Node's time to parse the same messages."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks.row import Row
from orchestrator.game import Played, Setup
from orchestrator.program import Entry, Program
from orchestrator.tinyhold import Match
from orchestrator.tinyhold.game import GAME
from orchestrator.tinyhold.wire import EXTENSIONS
from orchestrator.tinyhold.wire.host import session
from orchestrator.tinyhold.wire.host.broadcast import Broadcast
from orchestrator.tournament.options import make_conditions
from tinyhold_bots.economy import Economy

MAP = "random-forest-96"
SEED = 1
TICKS = 6000
PARSE = """
const text = require("node:fs").readFileSync(0, "utf8");
for (let i = 0; i < 20; i++) JSON.parse(text);
const began = performance.now();
for (let i = 0; i < 200; i++) JSON.parse(text);
console.log((performance.now() - began) / 200 / 1000);
"""


def measure() -> Iterator[Row]:
    with timed_turns() as cpu_seconds:
        plain, plain_seconds = starter_game(())
    extended, extended_seconds = starter_game(EXTENSIONS)
    if plain.state_hash != extended.state_hash or plain.outcome == "forfeit":
        raise RuntimeError(f"the games differ or failed: {plain.seats}, {extended.seats}")

    sending, parsing = sum(cpu_seconds) / len(cpu_seconds), parse_seconds()
    yield Row(
        "The arena's CPU to encode and send a turn, against JSON.parse",
        sending / parsing,
        "×",
        at_most=0.1,
        detail=f"{sending * 1e3:.2f} against {parsing * 1e3:.2f} ms",
    )
    turns = plain.ticks / 4
    yield Row(
        "The JS starter with turnDone and deltas, against plain v1",
        plain_seconds / extended_seconds,
        "× faster",
        at_least=20,
        detail=f"{extended_seconds / turns * 1e3:.2f} against {plain_seconds / turns * 1e3:.2f} ms "
        "a turn, to the same hash",
    )


@contextmanager
def timed_turns() -> Iterator[list[float]]:
    """Collects each turn's CPU seconds (user and system), from encoding to the last byte sent."""
    seconds: list[float] = []
    show_turn = session.Session.show_turn

    def timed(self: session.Session) -> bool:
        began = time.thread_time()
        shown = show_turn(self)
        self.connection.flush()
        while self.connection.backlog:
            self.hear(1)
        seconds.append(time.thread_time() - began)
        return shown

    with mock.patch.object(session.Session, "show_turn", timed):
        yield seconds


def starter_game(offered: tuple[str, ...]) -> tuple[Played, float]:
    """Play two games and return the second, with its duration in seconds.

    Most games of a tournament are played by a process that has already warmed up.
    """
    watch = memoryview(bytearray(16)).cast("q")
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(session, "EXTENSIONS", offered):
        write_starter(Path(folder))
        program = Program(Entry("node bot.mjs {port} {key}", preload=False), Path(folder), 10, 30)
        with closing(GAME.outsider(program)) as bot:
            for seed, ticks in ((SEED + 1, TICKS // 3), (SEED, TICKS)):
                setup = Setup(GAME.find_map(MAP), seed, make_conditions(GAME, max_ticks=ticks))
                began = time.perf_counter()
                played = GAME.play(setup, [partial(bot.seat, {}, False), Economy], watch)
            return played, time.perf_counter() - began


def write_starter(folder: Path) -> None:
    for name, text in GAME.starter("js", "js").items():
        (folder / Path(name).name).write_text(text, encoding="utf-8")


def full_turn() -> bytes:
    engine = Match(MAP, SEED, bots=[Economy(), Economy()]).step(TICKS // 2).engine
    return b"".join(Broadcast(engine, 0, "g1", MAP).turn(1))


def parse_seconds() -> float:
    return float(subprocess.check_output(["node", "-e", PARSE], input=full_turn()))

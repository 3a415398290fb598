"""Decides whether a bot gets the preload, by playing one opening with it and one without."""

import json
import re
from contextlib import closing, suppress
from pathlib import Path

import psutil

from core_ext.websocket import BotFailure
from orchestrator.game import Conditions, Setup
from orchestrator.program import Trial
from orchestrator.system.scratch import Scratch
from orchestrator.tinyhold.maps import find_map
from orchestrator.tinyhold.match import DEFAULT_MAX_TICKS
from orchestrator.tinyhold.rules import load_rules
from orchestrator.tinyhold.wire.host.link import Link
from orchestrator.tinyhold.wire.host.pace_check import opening
from orchestrator.tinyhold.wire.host.preload import ADDITIONS

MAP = "random-forest-64"  # large enough for a turn to come in fragments
GAIN = (
    "With the extensions `deltas` and `turnDone`, which take six lines, a bot that thinks little "
    "plays about 100 times as fast on a large map (see docs/protocol.md)."
)
NO_DELTAS = "it does not ask for deltas"
PARSES_OTHERWISE = (
    "the arena's preload does not see it parse its turns. That takes Node's own `JSON.parse`, or "
    "`json.loads` without options in Python 3.10 or later, in the bot's main process"
)
_INTERPRETER = re.compile("node|python", re.IGNORECASE)
_ENV_FILE = re.compile(r"\0--env-file(?:-if-exists)?[=\0]([^\0]+)")


def try_preload(link: Link, realtime: bool, repeatable: bool) -> Trial:
    if realtime:  # it has been told why, and how to go fast
        return Trial(False)
    link.wants_preload = False
    setup = Setup(find_map(MAP), 1, Conditions(json.dumps(load_rules()), DEFAULT_MAX_TICKS))
    try:
        expected = opening(link, setup, [], staged=False)
    except BotFailure:
        return Trial(False)
    if link.session and link.session.wants_deltas:
        return Trial(False)
    if link.program.entry.url:
        return _plain(NO_DELTAS)
    if name := _variable_set_on_the_way(link):
        return _plain(f"its command sets {name}, which the preload needs. Set it in `env` instead")
    link.wants_preload = True
    with closing(Scratch()) as scratch:
        link.note = scratch.path / "parsed"
        try:
            trace = opening(link, setup, [], staged=False)
        except BotFailure:
            return _plain("it fails under the arena's preload")
        if not link.note.exists():
            return _plain(PARSES_OTHERWISE if _runs_in_node_or_python(link) else NO_DELTAS)
    if repeatable and trace != expected:
        return _plain("it plays differently under the arena's preload")
    return Trial(True)


def _runs_in_node_or_python(link: Link) -> bool:
    """Whether the process that listens is one for which advice on the preload makes sense."""
    with suppress(psutil.Error):
        if listener := link.listener():
            return bool(_INTERPRETER.match(Path(psutil.Process(listener).exe()).name))
    return False


def _variable_set_on_the_way(link: Link) -> str | None:
    """One of the preload's variables that the command sets, in a bot that runs without it.

    What the command sets may depend on what it finds, and that may show only late in a game. Node
    ignores a variable in an `--env-file` if the variable is already set.
    """
    if not (link.process and (listener := link.listener())):
        return None
    with suppress(psutil.Error):
        process = psutil.Process(listener)
        found, given = process.environ(), link.process.variables
        files = [Path(process.cwd(), f) for f in _ENV_FILE.findall("\0".join(process.cmdline()))]
        text = b"".join(file.read_bytes() for file in files if file.is_file())
        for name in ADDITIONS:
            if found.get(name) != given.get(name) or name.encode() in text:
                return name
    return None


def _plain(reason: str) -> Trial:
    return Trial(False, f"gets the plain protocol, which is slow, because {reason}. {GAIN}")

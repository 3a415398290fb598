"""Decides whether a bot gets the preload, by playing one opening with it and one without."""

from contextlib import closing

from orchestrator.program import Trial
from orchestrator.system.scratch import Scratch
from orchestrator.tinyhold.wire import BotFailure
from orchestrator.tinyhold.wire.link import Link
from orchestrator.tinyhold.wire.pace_check import opening

GAIN = (
    "With the extensions `deltas` and `turnDone`, a bot that thinks little plays some 50 times "
    "as fast on a large map (see docs/protocol.md)."
)
PARSES_OTHERWISE = (
    "the arena's preload does not see it parse its turns. That takes `JSON.parse` on Node's main "
    "thread, or `json.loads` without options in Python 3.10 or later, and a command that leaves "
    "NODE_OPTIONS and PYTHONPATH alone"
)


def try_preload(link: Link, realtime: bool, repeatable: bool) -> Trial:
    if realtime:  # it has been told why, and how to go fast
        return Trial(False)
    link.wants_preload = False
    try:
        expected = opening(link, [], staged=False)
    except BotFailure:
        return Trial(False)
    if link.session and link.session.wants_deltas:
        return Trial(False)
    if link.program.entry.url:
        return _plain("the arena does not start it, and so cannot speed up its parser")
    link.wants_preload = True
    with closing(Scratch()) as scratch:
        link.note = scratch.path / "parsed"
        try:
            trace = opening(link, [], staged=False)
        except BotFailure:
            return _plain("it fails under the arena's preload")
        if not link.note.exists():
            return _plain(PARSES_OTHERWISE)
    if repeatable and trace != expected:
        return _plain("it plays differently under the arena's preload")
    return Trial(True)


def _plain(reason: str) -> Trial:
    return Trial(False, f"gets the plain protocol, which is slow, because {reason}. {GAIN}")

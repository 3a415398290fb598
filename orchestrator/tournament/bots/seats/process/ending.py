"""How a bot's process ends after its game."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FrameType

from orchestrator.system.processes import flush_c_streams
from orchestrator.tournament.bots.seats.process import console

LOOK_SECONDS = 0.001


class _GivenUp(BaseException):
    pass


def has_lasting_threads() -> bool:
    """Whether Python would wait for a thread before it exits."""
    threading = sys.modules.get("threading")
    return threading is not None and sum(not one.daemon for one in threading.enumerate()) > 1


def exit_at_once() -> None:
    console.flush()
    flush_c_streams()
    os._exit(0)


def limit_wait_for_threads(seconds: float, on_giving_up: Callable[[], None]) -> None:
    """Call it just before Python shuts down. Threads that outlast the wait end as daemons do."""

    def give_up(_: int, frame: FrameType | None) -> None:
        # Thread pools finish their queues in deeper frames, and they are not cut short.
        if frame and frame.f_code.co_name == "_shutdown":
            signal.setitimer(signal.ITIMER_REAL, 0)
            on_giving_up()
            report = sys.unraisablehook
            sys.unraisablehook = lambda event: None if event.exc_type is _GivenUp else report(event)
            raise _GivenUp

    atexit.register(signal.setitimer, signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, seconds + LOOK_SECONDS, LOOK_SECONDS)


def flush_files_of_threads() -> None:
    """Python never closes a file that a thread still refers to at exit, even through its module."""
    if len(sys._current_frames()) > 1:
        for file in gc.get_objects():
            if issubclass(type(file), (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)):
                with suppress(Exception):
                    file.flush()

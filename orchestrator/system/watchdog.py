"""Ends this process if it hangs, even in compiled code that never lets Python run."""

import faulthandler
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

LOOKS = 4  # within the time limit
STDERR = 2


@contextmanager
def ending_if_stuck(progress: Callable[[], int], seconds: float) -> Iterator[None]:
    """Print the stacks and exit once `progress` has stood still for about that long.

    Only for the main thread. It looks from a signal's handler, since the engine lets those run but
    keeps other threads waiting.
    """
    seen = None

    def look(*_: object) -> None:
        nonlocal seen
        if seen != (seen := progress()):
            faulthandler.dump_traceback_later(seconds, exit=True, file=STDERR)

    look()
    signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, seconds / LOOKS, seconds / LOOKS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, lambda *_: None)  # one may be on its way
        faulthandler.cancel_dump_traceback_later()

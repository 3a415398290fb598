"""What goes wrong in a bot's code stops a training, since there is no game to forfeit."""

from collections.abc import Iterator
from contextlib import contextmanager

from orchestrator.bot import running_bot_code
from orchestrator.errors import ArenaError


@contextmanager
def running_bots() -> Iterator[None]:
    """As `running_bot_code`, but the arena's own messages pass through as they are."""
    try:
        yield
    except ArenaError:
        raise
    except Exception:
        with running_bot_code():
            raise

"""The error that users see as a message instead of a traceback."""

from pathlib import Path


class ArenaError(Exception):
    """Something that the user can mend; the message names the cause."""


class NoVerdict(ArenaError):
    """A study cannot finish, because bots keep crashing."""


class BotError(ArenaError):
    """One bot cannot play, although the others could."""

    def __init__(self, message: str, bot: str = "") -> None:
        super().__init__(message)
        self.bot = bot  # its label


class Unfinished(ArenaError):
    """An error has stopped a run that holds games. The same request resumes it."""

    def __init__(self, message: str, run: Path) -> None:
        super().__init__(message)
        self.run = run


class Interrupted(KeyboardInterrupt):
    """Ctrl-C has stopped a run. The same request resumes it."""

    def __init__(self, run: Path) -> None:
        super().__init__(f"The games so far are in {run}.")
        self.run = run

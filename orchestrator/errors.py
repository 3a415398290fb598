"""The error that users see as a message instead of a traceback."""


class ArenaError(Exception):
    """Something that the user can mend; the message names the cause."""


class NoVerdict(ArenaError):
    """A study cannot finish, because bots keep crashing."""


class BotError(ArenaError):
    """One bot cannot play, although the others could."""

    def __init__(self, message: str, bot: str = "") -> None:
        super().__init__(message)
        self.bot = bot  # its label

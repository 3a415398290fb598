"""The messages that wait while a bot thinks."""

from threading import Condition
from typing import NamedTuple

import msgspec


class Mail(NamedTuple):
    kind: str  # a message's type, or "delta" for a `turn` that has one
    data: bytes | msgspec.Raw  # of a turn, only its state


class Inbox:
    """It holds at most one whole snapshot, however long the bot takes."""

    def __init__(self) -> None:
        self._mail: list[Mail] = []
        self._changed = Condition()
        self._is_closed = False

    def put(self, new: Mail) -> None:
        with self._changed:
            if new.kind in ("gameStarted", "gameEnded"):
                self._mail.clear()
            elif new.kind == "turn":
                starts = [mail for mail in self._mail if mail.kind == "gameStarted"]
                grids = [mail for mail in self._mail if mail.kind == "navigationGrid"]
                self._mail = starts + grids[-1:]
            self._mail.append(new)
            self._changed.notify()

    def take(self) -> list[Mail]:
        """Waits for mail. Gives none once the inbox is closed and empty."""
        with self._changed:
            self._changed.wait_for(lambda: self._mail or self._is_closed)
            mail, self._mail = self._mail, []
            return mail

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()

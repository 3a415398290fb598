"""The class that TinyHold bots derive from."""

from core_ext.tinyhold.view import View
from orchestrator.bot import BaseBot


class Bot(BaseBot):
    """A new instance plays each seat of each game."""

    every_turns: int = 1
    """Turns from one `on_turn` to the next, from 1 to 30. A turn is 4 ticks, or 132 ms."""

    def on_start(self, view: View) -> None:
        """Called once, just before the first `on_turn`."""

    def on_turn(self, view: View) -> None:
        """Read the view, and give orders through it."""
        raise NotImplementedError(f"{type(self).__name__} needs a method on_turn(self, view)")

"""The class that Tuxánci bots derive from."""

from core_ext.tuxanci.view import View
from orchestrator.bot import BaseBot


class Bot(BaseBot):
    """A new instance plays each seat of each game."""

    def on_start(self, view: View) -> None:
        """Called once, just before the first `on_turn`."""

    def on_turn(self, view: View) -> None:
        """Called before each tick: read the view, and give one move and one fire or switch."""
        raise NotImplementedError(f"{type(self).__name__} needs a method on_turn(self, view)")

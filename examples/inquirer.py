"""Begins with an experiment for `orchestrate fidelity`, and then plays as `rush`."""

from orchestrator.tinyhold import View
from tinyhold_bots.rush import Rush

FILL_UNTIL, EMPTY_UNTIL = 160, 260  # ticks


class Inquirer(Rush):
    """Fills its castle's queue and cancels it, which shows the refund, and a lower queue limit."""

    def on_turn(self, view: View) -> None:
        if view.tick >= EMPTY_UNTIL:
            return super().on_turn(view)
        self.every_turns = 2
        self.workforce.gather(self.wood_percent)
        for castle in view.own("castle"):
            if view.tick < FILL_UNTIL:
                view.train(castle, "pawn")
            else:
                view.cancel_train(castle)

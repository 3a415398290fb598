from orchestrator.tinyhold import Bot, View


class Idle(Bot):
    """Does nothing."""

    every_turns = 30

    def on_turn(self, view: View) -> None:
        pass

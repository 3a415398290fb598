from orchestrator.tuxanci import Bot, View


class Idle(Bot):
    """Does nothing."""

    def on_turn(self, view: View) -> None:
        pass

from orchestrator.tuxanci import DIRECTIONS, Bot, View


class RandomActions(Bot):
    """Walks, fires and switches guns at random."""

    def on_start(self, view: View) -> None:
        self.chance = view.random.random
        self.direction = view.me.facing

    def on_turn(self, view: View) -> None:
        luck = self.chance()
        if luck < 0.1:
            self.direction = DIRECTIONS[int(luck * 40)]
        elif luck < 0.2:
            view.fire()
        elif luck < 0.21:
            view.switch()
        view.move(self.direction)

from orchestrator.tinyhold import View, param
from tinyhold_bots.playbook import Strategy

WARRIORS = {"warrior": 100}


class Rush(Strategy):
    """Attacks early with warriors, on a small economy, and never turns back."""

    workers = param(9, 4, 25, "pawns to keep")
    barracks = param(2, 1, 5, "barracks to build")
    wave = param(7, 1, 30, "warriors in the first attack")
    reinforcements = param(5, 1, 15, "warriors that follow together")
    wood_percent = param(40, 10, 60, "share of the pawns that cut wood")

    def on_turn(self, view: View) -> None:
        self.workforce.gather(self.wood_percent)
        # The first barracks comes before everything else.
        if not self.town.build_up(("barracks",), 2) and not self.town.keep_up(3):
            self.town.train_army(WARRIORS)
            self.town.train_workers(self.workers)
            self.town.build_up(("barracks",) * self.barracks)
            self.town.expand(500)

        self.army.defend()
        self.army.launch(self.wave, self.reinforcements)
        self.army.advance()

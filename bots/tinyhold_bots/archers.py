from orchestrator.tinyhold import View, param
from tinyhold_bots.playbook import Strategy

ARCHERS = {"archer": 100}


class Archers(Strategy):
    """Masses archers and moves them as one body, so that their volleys land together."""

    workers = param(16, 6, 30, "pawns to keep")
    ranges = param(3, 1, 6, "archery ranges to build")
    wave = param(16, 3, 35, "archers in an attack")
    wood_percent = param(38, 10, 60, "share of the pawns that cut wood")

    def on_turn(self, view: View) -> None:
        attacked = self.army.defend()
        self.workforce.gather(self.wood_percent)
        if not self.town.keep_up(4):
            self.town.train_workers(self.workers)
            self.town.train_army(ARCHERS)
            self.town.build_up(("archery",) * self.ranges)
            self.town.expand(1500)

        if not attacked:
            self.army.launch(self.wave, self.wave // 2)
        self.army.advance_together()

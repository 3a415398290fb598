from orchestrator.tinyhold import View, param
from tinyhold_bots.playbook import Strategy

SPEARMEN = {"spearman": 100}


class Spears(Strategy):
    """Raids with packs of fast spearmen, who go for the workers first."""

    workers = param(15, 6, 30, "pawns to keep")
    barracks = param(3, 1, 6, "barracks to build")
    pack = param(18, 3, 35, "spearmen in a raid")
    wood_percent = param(32, 10, 60, "share of the pawns that cut wood")

    def on_turn(self, view: View) -> None:
        attacked = self.army.defend()
        self.workforce.gather(self.wood_percent)
        if not self.town.keep_up(4):
            self.town.train_workers(self.workers)
            self.town.train_army(SPEARMEN)
            self.town.build_up(("barracks",) * self.barracks)
            self.town.expand(1500)

        if not attacked:
            self.army.launch(self.pack, self.pack // 2)
        self.army.advance_together("pawn")

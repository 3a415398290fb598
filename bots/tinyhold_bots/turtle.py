from orchestrator.tinyhold import View, param
from tinyhold_bots.playbook import Strategy

MIX = {"warrior": 45, "archer": 43, "monk": 12}


class Turtle(Strategy):
    """Digs in behind towers, repairs them, and marches out only with a full army."""

    workers = param(17, 8, 30, "pawns to keep")
    towers = param(2, 1, 6, "towers to build")
    wave = param(29, 10, 40, "soldiers in an attack")
    wood_percent = param(40, 10, 60, "share of the pawns that cut wood")

    def on_start(self, view: View) -> None:
        super().on_start(view)
        more_towers = ("tower",) * (self.towers - 1)
        self.plan = (
            "tower",
            "barracks",
            "archery",
            *more_towers,
            "barracks",
            "monastery",
            "archery",
        )
        self.army.muster = self.town.front

    def on_turn(self, view: View) -> None:
        attacked = self.army.defend()
        self.workforce.gather(self.wood_percent)
        if view.turn % 16 == 0:
            self.workforce.repair()
        if not self.town.keep_up(3):
            self.town.train_workers(self.workers)
            if attacked or not (self.town.build_up(self.plan, 2) or self.town.expand(1500)):
                self.town.train_army(MIX)

        if not attacked:
            self.army.launch(self.wave, self.wave // 2)
        self.army.advance_together()

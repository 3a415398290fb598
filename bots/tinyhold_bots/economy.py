from orchestrator.tinyhold import View, param
from tinyhold_bots.playbook import Strategy

OPENING = ("barracks",)
PRODUCTION = ("barracks", "archery", "barracks", "archery", "barracks")
MIX = {"warrior": 45, "spearman": 15, "archer": 40}


class Economy(Strategy):
    """Grows first and takes a second mine, then floods the field with a mixed army."""

    workers = param(21, 8, 35, "pawns to keep")
    wave = param(26, 5, 35, "soldiers in an attack")
    wood_percent = param(35, 10, 60, "share of the pawns that cut wood")
    expand_below = param(7000, 0, 12000, "gold left in its mines at which it takes another")

    def on_turn(self, view: View) -> None:
        attacked = self.army.defend()
        self.workforce.gather(self.wood_percent)
        if not self.town.keep_up(4):
            self.town.train_workers(self.workers)
            if attacked or view.count_enemies("army") > view.count("army") + 4:
                self.town.train_army(MIX)
            grown = view.count("pawn") * 3 > self.workers * 2
            saving = self.town.build_up(PRODUCTION if grown else OPENING)
            if not saving and not self.town.expand(self.expand_below):
                self.town.train_army(MIX)

        if not attacked:
            self.army.launch(self.wave, self.wave * 2 // 3)
        self.army.advance_together()

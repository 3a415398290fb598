from orchestrator.tinyhold import Entity, View, param
from tinyhold_bots.playbook import Strategy

WARRIORS = {"warrior": 100}


class TowerRush(Strategy):
    """Builds towers at the enemy's mine, and follows up with warriors."""

    builders = param(3, 1, 4, "pawns that set out at once")
    distance = param(0, 0, 14, "tiles short of the enemy's mine at which the first tower stands")
    towers = param(3, 1, 8, "towers before the first barracks")
    workers = param(12, 4, 25, "pawns to keep")

    def on_start(self, view: View) -> None:
        super().on_start(view)
        self.crew = view.own("pawn")[: self.builders]
        castle = view.enemy_homes[0]
        self.goal = view.centre([castle, view.nearest_mine(castle) or castle]) or castle
        self.way = view.path(view.home, self.goal) or [self.goal]
        self.started = 0

    def on_turn(self, view: View) -> None:
        self.crew = [pawn for pawn in self.crew if pawn.alive]
        besieges = bool(self.crew) and self.started < self.towers
        for number, pawn in enumerate(view.idle_workers()):
            if pawn not in self.crew:
                self.workforce.employ(pawn, (pawn.uid + number) % 2 == 0 and bool(self.started))
        if self.crew:
            self.besiege(view, view.own("tower"))
        else:
            self.workforce.gather(35)
        if self.started or not besieges:
            self.town.keep_up(1)
            self.town.train_workers(self.workers)
        if not besieges and not self.town.build_up(("barracks",)):
            self.town.train_army(WARRIORS)
        self.army.defend()
        self.army.launch(6, 3)
        self.army.advance()

    def besiege(self, view: View, towers: list[Entity]) -> None:
        """Each tower stands five tiles further on than the last."""
        short = max(self.distance - 5 * self.started, 0)
        spot = self.way[max(len(self.way) - 1 - short, 0)]
        if site := next((tower for tower in towers if not tower.built), None):
            view.build(self.crew, "tower", site.origin)
        elif damaged := next((tower for tower in towers if tower.hp < tower.max_hp), None):
            view.repair(self.crew, damaged)
        elif view.distance(self.crew[0], spot) > 7:
            if not self.crew[0].walking or self.crew[0].order != "move":
                view.move(self.crew, spot)
        elif self.started < self.towers and view.can_afford("tower"):
            self.started += view.build(self.crew, "tower", view.find_site("tower", spot))

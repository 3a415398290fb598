from orchestrator.tinyhold import View, param
from tinyhold_bots.playbook import Matchups, Strategy

REVIEW_TURNS = 16


class Expert(Strategy):
    """Counters the enemy's army, expands, and fights only when the odds are good."""

    workers = param(18, 8, 35, "pawns to keep")
    wood_percent = param(35, 10, 60, "share of the pawns that cut wood")
    wave = param(14, 3, 35, "the fewest soldiers in an attack")
    attack_odds = param(1.8, 0.5, 5.0, "strength over the enemy's that it needs to attack")
    retreat_odds = param(0.7, 0.0, 2.0, "strength over the enemy's at which it turns back")
    monk_percent = param(8, 0, 30, "share of monks in the army")
    expand_below = param(3000, 0, 12000, "gold left in its mines at which it takes another")

    def on_start(self, view: View) -> None:
        super().on_start(view)
        self.matchups = Matchups(view)

    def on_turn(self, view: View) -> None:
        if view.turn % REVIEW_TURNS == 0 or not hasattr(self, "mix"):
            self.review(view)
        attacked = self.army.defend()
        self.workforce.gather(self.wood_percent)
        if not self.town.keep_up(4):
            self.town.train_workers(self.workers)
            if attacked or self.odds < 1:
                self.town.train_army(self.mix)
            if not self.town.build_up(self.plan) and not self.town.expand(self.expand_below):
                self.town.train_army(self.mix)

        full = view.pop >= self.town.max_pop - 1
        if self.odds < self.retreat_odds and not full:
            self.army.withdraw()
        elif not attacked and (self.odds > self.attack_odds or full):
            self.army.launch(self.wave, self.wave // 3)
        self.army.advance_together()
        self.army.focus_fire()

    def review(self, view: View) -> None:
        """Choose the army, and the buildings for it, from what the enemy has."""
        archers_coming = view.count_enemies("archery") > view.count_enemies("barracks")
        self.mix = self.matchups.counter_mix("archer" if archers_coming else "warrior")
        self.mix["monk"] = self.monk_percent
        self.odds = self.matchups.odds()

        main, other = (
            ("archery", "barracks") if self.mix["archer"] > 50 else ("barracks", "archery")
        )
        self.plan: tuple[str, ...] = (main,) if view.count("pawn") >= 7 else ()
        if view.count("pawn") >= 11:
            self.plan += (main, other)
        if view.count("army") >= 10:
            self.plan += (main, "monastery")
        if view.count("army") >= 16:
            self.plan += ("tower",)
        self.workforce.repair()

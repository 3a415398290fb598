from orchestrator.tinyhold import View, param
from tinyhold_bots.playbook import Matchups, Strategy, Tactics

REVIEW_TICKS = 64
LATE_GAME = 8000  # ticks
RICH = 500  # gold


class Expert(Strategy):
    """Counters the enemy's army, expands, and fights only when the odds are good."""

    workers = param(20, 8, 35, "pawns to keep")
    wood_percent = param(47, 10, 60, "share of the pawns that cut wood")
    wave = param(22, 3, 35, "the fewest soldiers in an attack")
    attack_odds = param(2.2, 0.5, 5.0, "strength over the enemy's that it needs to attack")
    retreat_odds = param(0.4, 0.0, 2.0, "strength over the enemy's at which it turns back")
    safe_odds = param(2.0, 0.5, 5.0, "strength over the enemy's at which buildings come first")
    patience = param(1700, 0, 8000, "ticks that a full army waits for good odds")
    monk_percent = param(8, 0, 30, "share of monks in the army")
    luxuries_at = param(27, 5, 35, "soldiers before the monastery and the tower")
    expand_below = param(3000, 0, 12000, "gold left in its mines at which it takes another")

    def on_start(self, view: View) -> None:
        super().on_start(view)
        self.matchups = Matchups(view)
        self.tactics = Tactics(view)
        self.full_since = view.tick
        self.review(view)

    def on_turn(self, view: View) -> None:
        if view.tick >= self.review_at:
            self.review(view)
        attacked = self.army.defend()
        self.workforce.gather(self.wood_percent)
        if not self.town.keep_up(3):
            self.town.train_workers(self.workers)
            if attacked or self.odds < self.safe_odds:
                self.town.train_army(self.mix)
            if not self.town.build_up(self.plan) and not self.town.expand(self.expand_below):
                self.town.train_army(self.mix)

        self.choose_battle(view, attacked)
        self.army.advance_together()
        self.tactics.focus_fire(view.own("army"))

    def choose_battle(self, view: View, attacked: bool) -> None:
        # With a full army it lets the enemy come to its tower, but not for ever.
        if view.pop < self.town.max_pop - 1:
            self.full_since = view.tick
        restless = view.tick - self.full_since > self.patience
        if self.odds < self.retreat_odds and not restless:
            self.army.withdraw()
        elif not attacked and (self.odds > self.attack_odds or restless):
            # Late in a game, a beaten enemy must not get the time to rebuild.
            size = self.wave if view.tick < LATE_GAME else self.wave // 3
            self.army.launch(size, size // 2)

    def review(self, view: View) -> None:
        """Choose the army, and the buildings for it, from what the enemy has."""
        self.review_at = view.tick + REVIEW_TICKS
        self.mix = self.matchups.counter_mix() | {"monk": self.monk_percent}
        self.odds = self.matchups.odds()
        self.plan = self.plan_for(view)
        self.workforce.repair()

    def plan_for(self, view: View) -> tuple[str, ...]:
        main, other = "barracks", "archery"
        if self.mix["archer"] > 50:
            main, other = other, main
        # It waits to see the enemy's first building, and only then chooses its own.
        if view.count("pawn") < 8 and view.tick < 1000:
            return ()
        plan: tuple[str, ...] = (main, main) if view.count("pawn") > 10 else (main,)
        if view.count("army") >= 8:
            plan += (other,)
        if view.count("army") >= self.luxuries_at:
            plan += ("monastery", "tower")
        if view.gold > RICH:
            plan += (main, other, main)
        return plan

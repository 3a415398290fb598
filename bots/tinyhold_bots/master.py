from orchestrator.tinyhold import Bot, View, param
from tinyhold_bots.master_parts.command import Command

TOP_LEVEL = 10
TRYING_LEVEL = 9  # below it, fights are judged by counting heads
FORM = 1.1  # levels by which any but the top one varies from game to game, as a player does
PAWN_HANDICAP = 0.165  # for each level below the top, added to what divides `workers`
FEWEST_PAWNS = 5  # with fewer, it would never build a hall
LATE_TURNS = 0.058  # by which it reacts late, times the square of those levels


class Master(Bot):
    """Masses archers that fight in a line, and tries each fight out before it takes it on."""

    level = param(10, 1, 10, "how well it plays; lower levels react later and keep fewer pawns")
    workers = param(18, 8, 30, "the most pawns to keep")
    halls = param(5, 1, 7, "buildings that train soldiers")
    attack_odds = param(1.05, 0.4, 3.0, "strength over the enemy's that it needs to attack")
    retreat_odds = param(0.7, 0.0, 1.5, "strength over the enemy's at which a group turns back")
    patience = param(2000, 0, 6000, "ticks that it waits for good odds once its army is complete")

    def on_start(self, view: View) -> None:
        handicap: float = TOP_LEVEL - self.level
        if handicap:
            handicap = max(handicap + view.random.uniform(-FORM, FORM), 0.0)
        self.lateness = LATE_TURNS * handicap * handicap
        self.command = Command(
            view,
            workers=max(round(self.workers / (1 + PAWN_HANDICAP * handicap)), FEWEST_PAWNS),
            halls=self.halls,
            attack_odds=self.attack_odds,
            retreat_odds=self.retreat_odds,
            patience=self.patience,
            tries_fights=self.level >= TRYING_LEVEL,
        )

    def on_turn(self, view: View) -> None:
        self.every_turns = self.command.play()
        if self.lateness:
            self.every_turns += int(self.lateness + view.random.random())

from orchestrator.tinyhold import Bot, View, param
from tinyhold_bots.master_parts.command import Command

TOP_LEVEL = 10
PAWNS_LOST = 0.075  # the share of `workers` that each level below the top does without


class Master(Bot):
    """Masses archers that fight in a line with full micro, and answers rushes, towers and walls."""

    level = param(10, 1, 10, "how well it plays; lower levels react later and keep fewer pawns")
    workers = param(18, 8, 30, "the most pawns to keep")
    halls = param(5, 1, 7, "buildings that train soldiers")
    attack_odds = param(1.05, 0.4, 3.0, "strength over the enemy's that it needs to attack")
    retreat_odds = param(0.62, 0.0, 1.5, "strength over the enemy's at which a group turns back")
    patience = param(2000, 0, 6000, "ticks that it waits for good odds once its army is complete")

    def on_start(self, view: View) -> None:
        self.command = Command(
            view,
            workers=round(self.workers * (1 - PAWNS_LOST * (TOP_LEVEL - self.level))),
            halls=self.halls,
            attack_odds=self.attack_odds,
            retreat_odds=self.retreat_odds,
            patience=self.patience,
        )

    def on_turn(self, view: View) -> None:
        self.every_turns = self.command.play() + TOP_LEVEL - self.level

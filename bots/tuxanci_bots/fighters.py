"""Three ways to fly the same pilot."""

from orchestrator.tuxanci import Bot, View, param
from tuxanci_bots.pilot import Pilot


class Fighter(Bot):
    fire_range: int
    keep_away: int
    detour: int
    lead_percent = param(100, 0, 150, "how far it aims ahead of a moving enemy")

    def on_start(self, view: View) -> None:
        self.pilot = Pilot(view, self.fire_range, self.keep_away, self.detour, self.lead_percent)

    def on_turn(self, view: View) -> None:
        self.pilot.play()


class Hunter(Fighter):
    """Closes in, and fires from too near to dodge."""

    fire_range = param(260, 50, 800, "pixels within which it fires")
    keep_away = param(100, 0, 500, "pixels that it keeps from the enemy")
    detour = param(120, 0, 1000, "pixels that it walks for a good item")


class Sniper(Fighter):
    """Keeps its distance, and fires down long lanes."""

    fire_range = param(600, 50, 800, "pixels within which it fires")
    keep_away = param(320, 0, 500, "pixels that it keeps from the enemy")
    detour = param(200, 0, 1000, "pixels that it walks for a good item")


class Collector(Fighter):
    """Goes for guns and bonuses, and shoots whoever crosses its way."""

    fire_range = param(350, 50, 800, "pixels within which it fires")
    keep_away = param(180, 0, 500, "pixels that it keeps from the enemy")
    detour = param(600, 0, 1000, "pixels that it walks for a good item")

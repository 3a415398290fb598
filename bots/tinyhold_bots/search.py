from orchestrator.tinyhold import Match, View, param
from tinyhold_bots.expert import Expert

FEWEST = 12  # soldiers with which an attack is worth a thought


class Committed(Expert):
    """Plays as `expert` does, but has made up its mind whether to attack."""

    attacking = False

    def choose_battle(self, view: View, attacked: bool) -> None:
        if self.attacking:
            self.army.launch(1, self.wave // 2)
        else:
            self.army.withdraw()


class Search(Committed):
    """Plays out an attack and a wait in forks of the game, and does whichever ends better."""

    budget = param(4000, 1000, 40_000, "ticks simulated for one decision")
    horizon = param(2000, 500, 5000, "ticks that one fork looks ahead")
    ponder_ticks = param(320, 64, 2000, "ticks between decisions")
    margin = param(300, 0, 2000, "what an attack must gain over a wait, in gold and wood")

    def on_start(self, view: View) -> None:
        super().on_start(view)
        self.ponder_at = view.tick

    def choose_battle(self, view: View, attacked: bool) -> None:
        if view.tick >= self.ponder_at and (self.attacking or view.count("army") >= FEWEST):
            self.ponder_at = view.tick + self.ponder_ticks
            seeds = range(max(1, self.budget // (2 * self.horizon)))
            gain = sum(self.try_out(view, True, s) - self.try_out(view, False, s) for s in seeds)
            # An attack under way is not called off lightly.
            self.attacking = gain / len(seeds) > (-self.margin if self.attacking else self.margin)
        super().choose_battle(view, attacked)

    def try_out(self, view: View, attacking: bool, seed: int) -> int:
        """How far ahead it ends up. Nobody knows who the others are, so `expert` stands in."""
        me = Committed()
        me.attacking = attacking
        bots = [me if slot == view.slot else Expert() for slot in range(len(view.players))]
        fork = Match.from_view(view, bots, seed).step(min(self.horizon, self.budget // 2))
        return fork.worth(view.team) - fork.worth(1 - view.team)

"""A TinyHold bot to start from. docs/bots.md lists all that a view can do."""

from orchestrator.tinyhold import Bot, View, param


class Starter(Bot):
    """Gathers, builds farms and barracks, and attacks with warriors."""

    workers = param(12, 4, 30, "pawns to keep")
    wave = param(8, 1, 30, "soldiers to gather before an attack")

    def on_turn(self, view: View) -> None:
        self.gather(view)
        self.build(view)
        self.train(view)
        self.attack(view)

    def gather(self, view: View) -> None:
        for pawn in view.idle_workers():
            wood_cutters = sum(other.gathering == "tree" for other in view.own("pawn"))
            if wood_cutters * 3 < view.count("pawn") - 1:
                view.gather(pawn, view.nearest_tree(pawn))
            else:
                view.gather(pawn, view.nearest_mine(pawn))
            break  # orders show in the next view, so count again then

    def build(self, view: View) -> None:
        if view.pop + 2 > view.pop_cap and view.pop_cap < 50:
            what = "farm"
        elif view.count("barracks") < 2:
            what = "barracks"
        else:
            return
        pawns = view.own("pawn")
        if view.can_afford(what) and not any(pawn.order == "build" for pawn in pawns):
            view.build(pawns[:1], what, view.find_site(what, view.home))

    def train(self, view: View) -> None:
        if view.count("pawn") < self.workers:
            for castle in view.own("castle"):
                if not castle.queued:
                    view.train(castle, "pawn")
        for barracks in view.own("barracks"):
            if not barracks.queued:
                view.train(barracks, "warrior")

    def attack(self, view: View) -> None:
        idle = [soldier for soldier in view.own("army") if soldier.order == "idle"]
        if len(idle) >= self.wave:
            view.attack_move(idle, view.nearest_enemy(idle[0], "building"))

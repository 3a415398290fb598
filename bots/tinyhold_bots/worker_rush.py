from orchestrator.tinyhold import Bot, View, param
from tinyhold_bots.playbook import Town, Workforce
from tinyhold_bots.playbook.micro import Micro


class WorkerRush(Bot):
    """Attacks with its pawns, and never trains a soldier."""

    wave = param(9, 2, 25, "pawns in the first attack")
    reinforcements = param(1, 1, 10, "pawns that follow together")
    miners = param(0, 0, 10, "pawns that stay at home")

    def on_start(self, view: View) -> None:
        self.workforce, self.town, self.micro = Workforce(view), Town(view), Micro(view)
        self.attackers: set[int] = set()  # uids

    def on_turn(self, view: View) -> None:
        pawns = view.own("pawn")
        marching = self.micro.fight([pawn for pawn in pawns if pawn.uid in self.attackers])
        if view.turn % 4:
            return
        home = [pawn for pawn in pawns if pawn.uid not in self.attackers]
        for pawn in home:
            if pawn.order == "idle" and not pawn.walking:
                needs_wood = view.wood < 60 and not any(p.gathering == "tree" for p in home)
                self.workforce.employ(pawn, needs_wood and self.miners > 1)
        if home and (self.miners or not self.attackers):
            self.town.keep_up(2)
        self.town.train_workers(self.town.max_pop)
        spare = [pawn for pawn in home[self.miners :] if pawn.order != "build"]
        is_stuck = view.pop >= view.pop_cap and not view.can_afford("farm")
        if len(spare) >= (self.reinforcements if self.attackers else self.wave) or is_stuck:
            self.attackers.update(pawn.uid for pawn in spare)
        for pawn in marching:
            prey = view.nearest_enemy(pawn, "unit")
            if prey is None or view.distance(pawn, prey) > 12:
                prey = view.nearest_enemy(pawn, "castle") or view.nearest_enemy(pawn)
            if prey is not None and pawn.target_id != prey.id:
                view.attack(pawn, prey)

"""Faults as a bot's author would make them: in a subclass, or with a parameter."""

from orchestrator.tinyhold import View
from orchestrator.tinyhold.starters.bot import Starter
from orchestrator.tournament.bots.naming import BotName
from tinyhold_bots.expert import Expert


class StopsAtTwenty(Starter):
    def build(self, view: View) -> None:
        if view.pop_cap < 20 or view.pop + 2 <= view.pop_cap:
            super().build(view)


class FarmsWhenRich(Starter):
    def build(self, view: View) -> None:
        if view.gold > 600 or view.pop + 2 <= view.pop_cap:
            super().build(view)


class TrainsOnePerMinute(Starter):
    def train(self, view: View) -> None:
        if view.count("pawn") < self.workers or view.tick % 1800 < 8:
            super().train(view)


class Naps(Expert):
    """Trains nothing for 40 seconds of each minute."""

    def on_turn(self, view: View) -> None:
        super().on_turn(view)
        if view.tick % 1800 > 600:
            for building in view.own(("barracks", "archery", "monastery")):
                if building.queued:
                    view.cancel_train(building)


class EmploysSeven(Starter):
    def gather(self, view: View) -> None:
        if sum(bool(pawn.gathering) for pawn in view.own("pawn")) < 7:
            super().gather(view)


class RestsPawns(Expert):
    def on_turn(self, view: View) -> None:
        super().on_turn(view)
        view.stop([pawn for pawn in view.own("pawn")[9:] if pawn.order != "build"])


class Saves(Starter):
    def train(self, view: View) -> None:
        if view.count("pawn") < self.workers or view.gold > 1000:
            super().train(view)


class OneHall(Expert):
    def plan_for(self, view: View) -> tuple[str, ...]:
        return super().plan_for(view)[:1]


class Reckless(Expert):
    def choose_battle(self, view: View, attacked: bool) -> None:
        self.army.launch(2, 1)


class OnlyBuildings(Starter):
    def attack(self, view: View) -> None:
        idle = [soldier for soldier in view.own("army") if soldier.order == "idle"]
        if len(idle) >= self.wave:
            view.attack(idle, view.nearest_enemy(idle[0], "building"))


class Spies(Expert):
    def on_turn(self, view: View) -> None:
        super().on_turn(view)
        if view.count_enemies("army"):
            view.move(view.own("pawn")[-3:], view.enemy_homes[0])


class Scouts(Starter):
    def attack(self, view: View) -> None:
        super().attack(view)
        if view.count_enemies("army"):
            view.move(view.own("pawn")[-2:], view.enemy_homes[0])


class Timid(Expert):
    def choose_battle(self, view: View, attacked: bool) -> None:
        pass


class Waits(Starter):
    def attack(self, view: View) -> None:
        if view.enemies_near(view.home, 12, "army"):
            view.attack_move(view.own("army"), view.home)


FAULTY_BOTS: dict[str, tuple[BotName, ...]] = {
    "population-blocked": (StopsAtTwenty, FarmsWhenRich),
    "idle-production": (TrainsOnePerMinute, Naps),
    "idle-workers": (EmploysSeven, RestsPawns),
    "unspent-goods": (Saves, OneHall, "archers:ranges=1", "rush:barracks=1,workers=16"),
    "bad-fights": (Reckless, OnlyBuildings, "rush:wave=2,reinforcements=1", "archers:wave=3"),
    "raided-workers": (Spies, Scouts),
    "stalled-army": (Timid, Waits),
}

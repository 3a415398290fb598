"""Plants the cause of each account but `lost-earlier`, by a subclass or by a parameter."""

from collections.abc import Callable, Sequence

import msgspec

from orchestrator.tinyhold import Bot, View, load_rules
from orchestrator.tinyhold.starters.bot import Starter
from orchestrator.tournament.bots.naming import BotName
from tinyhold_bots.archers import Archers
from tinyhold_bots.economy import Economy
from tinyhold_bots.expert import Expert
from tinyhold_bots.spears import Spears
from tinyhold_bots.turtle import Turtle

HALLS = ("barracks", "archery", "monastery")
CHANGES = {
    "start": {"gold": 600},
    "units": {"archer": {"cost": {"gold": 90, "wood": 40}}, "pawn": {"cost": {"gold": 40}}},
    "resources": {"goldmine": {"perCycle": 13}},
}
CHANGED_RULES = msgspec.json.encode(load_rules(CHANGES)).decode()


def rests_workers(view: View) -> None:
    view.stop([pawn for pawn in view.own("pawn")[6:] if pawn.order != "build"])


def hoards(view: View) -> None:
    if view.players[view.slot]["gold"] < 1200:
        for hall in view.own(HALLS):
            if hall.queued:
                view.cancel_train(hall)


def overbuilds(view: View) -> None:
    """Once it has its workers, it builds monasteries that it never uses, in place of soldiers."""
    if view.count("pawn") < 13:
        return
    for hall in view.own(HALLS):
        if hall.queued:
            view.cancel_train(hall)
    free = [pawn for pawn in view.own("pawn") if pawn.order != "build"]
    if view.can_afford("monastery"):
        view.build(free[-1:], "monastery", view.find_site("monastery", view.home, 24))


def splits_army(view: View) -> None:
    """Every second soldier waits in a corner that neither side cares about."""
    corner = view.home[0], view.enemy_homes[0][1]
    if view.distance(corner, view.home) < 25:
        corner = view.home[0], view.height - 1 - view.home[1]
    view.move([soldier for soldier in view.own("army") if soldier.uid % 2], corner)


def with_habit(host: type[Bot], habit: Callable[[View], None], **settings: int) -> type[Bot]:
    def on_turn(self: Bot, view: View) -> None:
        host.on_turn(self, view)
        habit(view)

    return type(f"{host.__name__}_{habit.__name__}", (host,), {"on_turn": on_turn, **settings})


HOSTS = Archers, Spears, Economy, Expert, Turtle
BY_SUBCLASS: dict[str, Sequence[BotName]] = {
    "gathered": [with_habit(host, rests_workers) for host in (*HOSTS, Starter)],
    "unspent": [with_habit(host, hoards) for host in (*HOSTS, Starter)],
    "invested": [with_habit(host, overbuilds, wood_percent=52) for host in HOSTS],
    "elsewhere": [with_habit(host, splits_army) for host in HOSTS],
}
BY_PARAMETER: dict[str, Sequence[BotName]] = {
    "gathered": ["rush:workers=4", "archers:workers=6", "spears:workers=6", "economy:workers=8"],
    "unspent": ["archers:ranges=1", "spears:barracks=1", "rush:barracks=1,workers=16"],
    "invested": [
        "economy:expand_below=12000",
        "economy:workers=26,expand_below=12000",
        "expert:workers=35",
    ],
    "elsewhere": ["archers:wave=8", "spears:pack=9", "rush:workers=16,barracks=3,wave=6"],
}
# These drain a second account too. The starter is always short of wood, too many workers fill the
# population so that goods pile up, and without wood there are no farms for more workers.
WITH_SIDE_EFFECTS: dict[str, Sequence[BotName]] = {
    "unspent": ["archers:wood_percent=10"],
    "invested": [
        with_habit(Starter, overbuilds),
        "economy:workers=35",
        "turtle:workers=30",
        "spears:workers=30,barracks=6",
    ],
    "elsewhere": [with_habit(Starter, splits_army)],
}

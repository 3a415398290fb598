"""Which soldiers to train, by the rules in force. A hall is a building that trains soldiers."""

import orchestrator.tinyhold as th
from tinyhold_bots.playbook.fighters import Fighters
from tinyhold_bots.playbook.force import Force
from tinyhold_bots.playbook.profiles import Profile

RUSH_PAWNS = 3  # the fewest enemy pawns on the march that make a rush
RUSH_TILES = 4  # by which they have come nearer than their home is
SAFE_SOLDIERS = 3  # with so many, a rush by pawns is over
MARCHING_ORDERS = ("attack", "attack-move", "move")


class Recruitment:
    """Micro gains most from range. But a lone archer cannot shake off pawns, and armour can."""

    def __init__(self, view: th.View, fighters: Fighters) -> None:
        self.view = view
        choices = [
            (fighters.profiles[name], hall)
            for hall, stats in view.rules["buildings"].items()
            for name in stats["trains"]
            if fighters.profiles[name].is_soldier and fighters.profiles[name].is_armed
        ]
        ranges = [unit.range for unit, _ in choices]
        marksman, self.main_hall = choices[ranges.index(max(ranges))]
        odds = [0 if unit.is_ranged else odds_against_pawns(unit, fighters) for unit, _ in choices]
        guard, self.rush_hall = choices[odds.index(max(odds))]
        self.recruits = {self.rush_hall: guard, self.main_hall: marksman}  # by hall
        self.hall, self.soldier = self.main_hall, marksman  # what it wants more of
        self.is_rushed = False
        self.other_plans = ("army", "tower", *self.recruits)  # an enemy with these is not rushing
        self.span = view.distance(view.home, view.enemy_homes[0])

    def review(self) -> None:
        view = self.view
        if view.count("army") >= SAFE_SOLDIERS or view.count_enemies(self.other_plans):
            self.is_rushed = False
        else:
            marching = len([pawn for pawn in view.enemies("pawn") if self.is_coming(pawn)])
            is_rush = marching >= RUSH_PAWNS and 2 * marching >= view.count_enemies("pawn")
            self.is_rushed = is_rush or (self.is_rushed and marching > 0)
        has_choice = self.is_rushed and not view.count(self.main_hall)
        self.hall = self.rush_hall if has_choice else self.main_hall
        self.soldier = self.recruits[self.hall]

    def is_coming(self, pawn: th.Entity) -> bool:
        """An order alone costs nothing and may be a feint, so the pawn must have come nearer."""
        view = self.view
        is_nearer = view.distance(pawn, view.home) < self.span - RUSH_TILES
        return is_nearer and pawn.order in MARCHING_ORDERS

    def halls(self) -> list[th.Entity]:
        """Those that should train. The hall against a rush rests once the rush is over."""
        halls = self.view.own(self.main_hall)
        if self.is_rushed or not self.view.count("army"):
            return self.view.own((self.main_hall, self.rush_hall))
        return halls


def odds_against_pawns(unit: Profile, fighters: Fighters) -> float:
    ours, theirs = Force(fighters.profiles), Force(fighters.profiles)
    pawn = fighters.profiles["pawn"]
    ours.add(unit, 1, unit.max_hp)
    theirs.add(pawn, 1, pawn.max_hp)
    return ours.odds(theirs)

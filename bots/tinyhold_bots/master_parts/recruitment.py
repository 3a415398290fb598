"""Which soldiers to train, by the rules in force. A hall is a building that trains soldiers."""

import orchestrator.tinyhold as th
from tinyhold_bots.playbook.fighters import Fighters
from tinyhold_bots.playbook.force import Force
from tinyhold_bots.playbook.profiles import Profile

RUSH_PAWNS = 3  # the fewest enemy pawns on the march that make a rush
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

    def review(self) -> None:
        view = self.view
        if view.count("army") >= SAFE_SOLDIERS or view.count_enemies(("army", *self.recruits)):
            self.is_rushed = False
        elif not self.is_rushed:
            marching = len([pawn for pawn in view.enemies("pawn") if pawn.order in MARCHING_ORDERS])
            self.is_rushed = marching >= RUSH_PAWNS and 2 * marching > view.count_enemies("pawn")
        has_choice = self.is_rushed and not view.count(self.main_hall)
        self.hall = self.rush_hall if has_choice else self.main_hall
        self.soldier = self.recruits[self.hall]


def odds_against_pawns(unit: Profile, fighters: Fighters) -> float:
    ours, theirs = Force(fighters.profiles), Force(fighters.profiles)
    pawn = fighters.profiles["pawn"]
    ours.add(unit, 1, unit.max_hp)
    theirs.add(pawn, 1, pawn.max_hp)
    return ours.odds(theirs)

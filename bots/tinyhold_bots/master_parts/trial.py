"""Gets the odds of a fight by trying it in a fork of the game."""

from math import sqrt

import orchestrator.tinyhold as th
from orchestrator.tinyhold import Match
from tinyhold_bots.master_parts.volley import Volley
from tinyhold_bots.playbook.micro import Micro

TURN_TICKS = 4
FIELD_TILES = 18  # around a fight, within which soldiers and towers take part
APPROACH_TICKS = 160  # after which a fight that has not begun is no fight
FIGHT_TICKS = 140  # that are played from the first blow
SURE = 100.0
SCRATCH = 0.02  # added to the losses of both teams, so that a few wounds decide nothing


class Side:
    """One player in the fork. Nobody knows how the others fight, so `Micro` stands in."""

    def __init__(self, view: th.View, place: tuple[int, int], attacks: bool, is_us: bool) -> None:
        self.view, self.attacks, self.micro = view, attacks, Micro(view)
        self.volley = Volley(view, self.micro) if is_us else None
        fighters = self.micro.fighters
        self.soldiers = [fighters.of(unit) for unit in view.own_near(place, FIELD_TILES, "army")]
        # The towers of those who attack stay behind, so they are not at stake.
        towers = [] if attacks else view.own_near(place, FIELD_TILES, "tower")
        self.pieces = self.soldiers + [fighters.of(tower) for tower in towers if tower.built]
        for soldier in self.soldiers:
            soldier.avoids_towers = not attacks
        self.start = self.worth()

    def worth(self) -> float:
        """A wounded piece strikes as hard as a whole one, so it keeps half of its price."""
        total = 0.0
        for piece in self.pieces:
            profile, hp = piece.profile, piece.entity.hp
            if hp:
                total += (profile.gold + profile.wood + 1) * (1 + 1.0 * hp / profile.max_hp)
        return total

    def play(self, has_begun: bool) -> None:
        """Defenders stand until the first blow."""
        view, micro, charges = self.view, self.micro, self.attacks or has_begun
        micro.fighters.update()
        if charges:
            micro.stop_waiting()
        else:
            micro.waiting_since = view.tick
        (self.volley or micro).command(self.soldiers)
        for soldier in self.soldiers:
            is_busy = soldier.is_engaged or (soldier.target is not None and soldier.entity.walking)
            if charges and soldier.entity.hp and not is_busy:
                foe = view.nearest_enemy(soldier.entity, ("army", "tower"))
                if foe is not None:
                    micro.footwork.attack(soldier, foe)


def try_fight(view: th.View, place: tuple[int, int], attacks: bool) -> float:
    """Our strength over the enemy's, if our team attacks at the place, or else is attacked."""
    fork = Match.from_view(view, seed=view.tick + view.slot)
    sides = [
        Side(fork.view(slot), place, attacks == (slot % 2 == view.team), slot == view.slot)
        for slot in range(len(view.players))
    ]
    has_begun, end = False, view.tick + APPROACH_TICKS
    while fork.tick < end and not fork.outcome:
        for side in sides:
            side.play(has_begun)
        fork.step(TURN_TICKS)
        if not has_begun and [side for side in sides if side.worth() < side.start]:
            has_begun, end = True, fork.tick + FIGHT_TICKS
    if not has_begun:
        return SURE
    return sqrt(loss_of(sides[1 - view.team :: 2]) / loss_of(sides[view.team :: 2]))


def loss_of(team: list[Side]) -> float:
    """By Lanchester's square law, so that between like units the odds are the ratio of numbers."""
    left = sum([side.worth() for side in team]) / (sum([side.start for side in team]) + 1)
    return max(1 - left * left, 0.0) + SCRATCH

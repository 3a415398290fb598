"""Spreads a group into a line before a fight, so that all of it shoots in the first volley."""

from math import sqrt

import orchestrator.tinyhold as th
from tinyhold_bots.master_parts.cover import Cover
from tinyhold_bots.master_parts.ground import Ground
from tinyhold_bots.playbook.fighters import Fighter
from tinyhold_bots.playbook.footwork import Footwork
from tinyhold_bots.playbook.force import Group
from tinyhold_bots.playbook.micro import Micro

TILE = 256
FAR = 1e12

# Distances to the enemy, beyond the range of the group's weapons.
FORM_GAP = 11.0 * TILE  # within which a line forms
WALKING_GAP = 17.0 * TILE  # unless the way there is longer than this
HOLD_GAP = 5.0 * TILE  # a line that holds a place goes no nearer
READY_GAP = 3.8 * TILE  # a line that attacks waits here, in case the enemy comes to it
CONTACT_GAP = 1.8 * TILE  # `Micro` takes over

STILL_TICKS = 48  # between two choices of stations, while the enemy does not come
WAIT_TICKS = 150  # that a line takes to form, before it attacks
CHARGE_TICKS = 24  # for which `Micro` keeps a line that it has taken over
STRIDE = 1.13 * TILE  # the most by which a line moves at a time
GIVE_WAY = 0.9 * TILE  # it steps back from an enemy that comes, which strings the enemy out
HOME_TILES = 6.0  # but not this near to home
COMING_SHARE = 0.4  # of their speed, at which the foes count as coming

# A line is as far from the enemy as the member at this share of the order from front to back.
MIDDLE_SHARE = 0.5
FRONT_SHARE = 0.15  # while it goes on, or a deep column would never move

TILES_EACH = 0.7  # for each member, so that some share a tile
SETTLED = 0.45 * TILE  # so near to its station, a member stands still
FEWEST = 2
WORTHY_SHARE = 0.33  # of the group's number; fewer enemies are simply attacked


class Formation:
    def __init__(self, view: th.View, micro: Micro, cover: Cover) -> None:
        self.view, self.micro, self.cover = view, micro, cover
        self.footwork = Footwork(view)
        self.lines: list[Group] = []
        self.foes: list[Fighter] = []  # the soldiers that the line faces
        self.ground = Ground(view, cover, self.foes)
        # The line's frame: from the nearest foe, along the unit vector towards the group.
        self.x = self.y = self.along_x = self.along_y = 0.0
        self.stations_at = self.facing_since = 0
        self.is_bold = False  # the group has the odds to attack
        self.is_coming = False  # the foes walk towards the group

    def dissolve(self) -> None:
        """Before each plan, which forms the lines anew."""
        if not self.lines:
            self.facing_since = self.view.tick
        for group in self.lines:
            self.release(group, 0)
        self.lines = []

    def release(self, group: Group, ticks: int) -> None:
        for fighter in group.members:
            fighter.is_in_line = fighter.is_engaged = False
            fighter.charges_until = self.view.tick + ticks

    def watch(self) -> None:
        """In every turn, hand the lines that the enemy has reached over to `Micro`."""
        for i in range(len(self.lines) - 1, -1, -1):
            if self.is_in_contact(self.lines[i]):
                self.release(self.lines.pop(i), CHARGE_TICKS)
                self.micro.stop_waiting()

    def is_in_contact(self, group: Group) -> bool:
        delay = self.view.delay
        for foe in self.micro.fighters.enemies:
            if foe.profile.is_tower or foe.entity.gathering is not None:
                continue
            for fighter in group.members:
                limit = max(fighter.profile.range, foe.profile.range) + 2.0 * foe.profile.radius
                limit += CONTACT_GAP + 2 * delay * foe.profile.speed
                if foe.squared_distance(fighter.entity.x, fighter.entity.y) < limit * limit:
                    return True
        return False

    def face(self, group: Group, place: tuple[int, int], attacks: bool) -> bool:
        """Form a line that holds the place, or one that attacks an enemy on the way to it.

        Returns False if there is no call for a line.
        """
        lead = self.micro.fighters.of(group.lead)
        reach = lead.profile.range + 2.0 * lead.profile.radius
        if len(group.members) < FEWEST or self.view.tick < lead.charges_until:
            return False
        if not lead.profile.is_ranged or not self.find_foes(group, reach + FORM_GAP):
            return False
        x, y = (place[0] + 0.5) * TILE, (place[1] + 0.5) * TILE
        is_behind = (x - group.x) * self.along_x + (y - group.y) * self.along_y > 0
        if (attacks and is_behind) or self.is_in_contact(group):
            return False
        nearest = int(self.x) // TILE, int(self.y) // TILE
        if self.view.walking_distance(group.lead, nearest) * TILE > reach + WALKING_GAP:
            return False
        held = None if attacks else self.ground.to_foes(x, y)
        was_in_line = lead.charges_until == self.view.tick
        is_still = was_in_line and not self.is_coming and not self.is_bold
        if not is_still or self.view.tick >= self.stations_at:
            self.stations_at = self.view.tick + STILL_TICKS
            self.line_up(group, self.next_distance(group, reach, held), reach)
        for fighter in group.members:
            fighter.is_in_line = fighter.is_engaged = True
        self.lines.append(group)
        return True

    def next_distance(self, group: Group, reach: float, held: float | None) -> float:
        """From the foes. `held` is that of the place that the line holds, unless it attacks."""
        distances = sorted(
            [self.ground.to_foes(each.entity.x, each.entity.y) for each in group.members]
        )
        now = distances[int(MIDDLE_SHARE * len(distances))]
        if held is None and self.is_bold and self.view.tick > self.facing_since + WAIT_TICKS:
            now, wanted = distances[int(FRONT_SHARE * len(distances))], 0.0
        elif self.is_coming and self.view.distance(group.lead, self.view.home) > HOME_TILES:
            wanted = now + GIVE_WAY
        elif held is None:
            wanted = min(now, reach + READY_GAP)
        else:
            wanted = max(held, min(now, reach + HOLD_GAP))
        return min(max(wanted, now - STRIDE), now + STRIDE)

    def find_foes(self, group: Group, limit: float) -> bool:
        """Also sets the frame. Returns whether they are worth a line."""
        del self.foes[:]
        least, has_archers = FAR, False
        for foe in self.micro.fighters.enemies:
            squared = foe.squared_distance(group.x, group.y)
            if foe.profile.is_soldier and squared < limit * limit:
                self.foes.append(foe)
                has_archers |= foe.profile.is_ranged
                if squared < least:
                    self.x, self.y, least = foe.entity.x, foe.entity.y, squared
        apart = sqrt(least) + 1
        self.along_x, self.along_y = (group.x - self.x) / apart, (group.y - self.y) / apart
        closing = 0.0
        for foe in self.foes:
            foe.follow(self.view.tick, self.view.delay)
            closing += (foe.step_x * self.along_x + foe.step_y * self.along_y) / foe.profile.speed
        self.is_coming = closing > COMING_SHARE * len(self.foes)
        return has_archers and len(self.foes) >= WORTHY_SHARE * len(group.members)

    def line_up(self, group: Group, distance: float, reach: float) -> None:
        """Each keeps its place in the order from left to right, so that no ways cross."""
        count = len(group.members)
        tiles = self.ground.stations(group, distance, reach)[: int(count * TILES_EACH) + 1]
        tiles = tiles or [(0.0, *group.lead.tile)]  # with no room, they close ranks
        stations = sorted([(self.aside(x * TILE, y * TILE), x, y) for _, x, y in tiles])
        ranked = [
            (self.aside(each.entity.x, each.entity.y), each.entity.id, each)
            for each in group.members
        ]
        for i, entry in enumerate(sorted(ranked)):
            fighter, (_, x, y) = entry[2], stations[(2 * i + 1) * len(stations) // (2 * count)]
            if fighter.squared_distance((x + 0.5) * TILE, (y + 0.5) * TILE) > SETTLED * SETTLED:
                self.footwork.walk(fighter, x, y)
            elif fighter.goal_x != x or fighter.goal_y != y:
                self.footwork.stand(fighter)

    def aside(self, x: float, y: float) -> float:
        """How far to the side a point is, in the line's frame."""
        return (y - self.y) * self.along_x - (x - self.x) * self.along_y

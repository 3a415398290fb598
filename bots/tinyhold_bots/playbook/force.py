"""The strength of a body of units, and the odds of one against another."""

from math import sqrt

from tinyhold_bots.playbook.fighters import Fighter
from tinyhold_bots.playbook.profiles import TYPES, Profile

TILE = 256
TYPE_COUNT = len(TYPES)
RANGE_BONUS = 0.45  # for each tile of range: more of an army gets to strike, and sooner
GROUP_TILES = 7
MERGE_SHARE = 1.3  # of the square of that, within which two groups are one
SURE = 100.0  # the greatest odds
TINY = 1e-9  # keeps a divisor above zero


class Force:
    def __init__(self, profiles: dict[str, Profile]) -> None:
        self.profiles = [profiles[name] for name in TYPES]
        self.counts, self.hp = [0.0 for _ in TYPES], [0.0 for _ in TYPES]  # by the profile's index
        self.size = 0.0

    def clear(self) -> None:
        self.size = 0.0
        for i in range(TYPE_COUNT):
            self.counts[i] = self.hp[i] = 0.0

    def add(self, profile: Profile, count: float, hp: float) -> None:
        """`hp` is that of each."""
        self.size += count
        self.counts[profile.index] += count
        self.hp[profile.index] += count * hp

    def add_near(self, fighters: list[Fighter], x: float, y: float, tiles: float) -> None:
        """Add the soldiers and finished towers among them. The place is in world units."""
        limit = tiles * tiles * TILE * TILE
        for fighter in fighters:
            counts = fighter.profile.is_soldier or (
                fighter.profile.is_tower and fighter.entity.built
            )
            if counts and fighter.squared_distance(x, y) <= limit:
                self.add(fighter.profile, 1, fighter.entity.hp)

    def has_only(self, profile: Profile) -> bool:
        return self.size > 0 and self.counts[profile.index] == self.size

    def kill_rate(self, other: "Force") -> float:
        """The share of the other force that this one destroys in a tick."""
        rate = 0.0
        for i in range(TYPE_COUNT):
            profile = self.profiles[i]
            if self.counts[i] and profile.is_armed:
                blows = TINY
                for j in range(TYPE_COUNT):
                    victim, count = self.profiles[j], other.counts[j]
                    # A tower among soldiers is left for last, so only part of it counts.
                    share = 2 * count / (other.size + count + TINY) if victim.is_tower else 1.0
                    if count:
                        blows += share * (other.hp[j] / profile.damage[j] + count / 2)
                bonus = 1 + RANGE_BONUS * profile.range / TILE
                rate += self.counts[i] * bonus / (blows * profile.cooldown)
        return rate

    def odds(self, other: "Force") -> float:
        """By Lanchester's square law. Between like units, it is the ratio of their numbers."""
        if not other.size:
            return SURE
        ratio = sqrt(self.kill_rate(other) / (other.kill_rate(self) + TINY))
        return min(ratio, SURE)


class Group:
    """Units that stand together. Its `lead` is the soldier nearest to its centre."""

    def __init__(self, first: Fighter) -> None:
        self.members, self.lead = [first], first.entity
        self.x, self.y = float(first.entity.x), float(first.entity.y)


def merged(groups: list[Group], limit: float) -> list[Group]:
    """A line that was gathered from one of its ends comes in two halves."""
    kept: list[Group] = []
    for group in groups:
        for other in kept:
            dx, dy = group.x - other.x, group.y - other.y
            if dx * dx + dy * dy < MERGE_SHARE * limit:
                other.members += group.members
                share = len(group.members) / len(other.members)
                other.x, other.y = other.x + share * dx, other.y + share * dy
                break
        else:
            kept.append(group)
    return kept


def groups_of(fighters: list[Fighter]) -> list[Group]:
    """The largest comes first."""
    groups: list[Group] = []
    limit = GROUP_TILES * TILE * GROUP_TILES * TILE
    for fighter in fighters:
        for group in groups:
            if fighter.squared_distance(group.x, group.y) < limit:
                group.members.append(fighter)
                group.x += (fighter.entity.x - group.x) / len(group.members)
                group.y += (fighter.entity.y - group.y) / len(group.members)
                break
        else:
            groups.append(Group(fighter))
    if not groups:
        return groups
    groups = merged(groups, limit)
    largest = groups[0]
    for group in groups:
        least = 1e12
        for fighter in group.members:
            squared = fighter.squared_distance(group.x, group.y)
            squared += 0 if fighter.profile.is_soldier else limit
            if squared < least:
                group.lead, least = fighter.entity, squared
        if len(group.members) > len(largest.members):
            largest = group
    return [largest] + [group for group in groups if group is not largest]

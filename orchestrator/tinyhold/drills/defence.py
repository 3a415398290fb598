from random import Random

from orchestrator.tinyhold import Drill, Match, param

KINDS = ("warrior", "spearman", "archer")
WARNING = (16, 24)  # tiles between the raid and the castle


class Defence(Drill):
    """A raid nears a young base. Half the score is for killing it, and half for what is saved."""

    map = "random-open-56"
    opponent = "idle"  # the raiders have their order already
    ticks = param(1800, 1, 36_000, "the longest that a raid lasts")
    raiders = param(7, 2, 40, "the mean size of a raid")

    def stage(self, match: Match, random: Random) -> None:
        base, enemy = match.view(0), match.view(1)
        for building in ("barracks", "archery", "farm", "farm", "farm"):
            if site := base.find_site(building, base.home):
                match.place(building, 0, site)
        pawn = base.own("pawn")[0]
        way = base.path(pawn, enemy.home) or [pawn.tile]
        raiders = max(self.raiders + random.randint(-2, 2), 1)
        for number in range(6):
            match.place("pawn", 0, way[number % 3 % len(way)])
        for number in range(raiders // 2):
            match.place(random.choice(KINDS), 0, way[(3 + number % 3) % len(way)])
        match.set_resources(0, random.randrange(100, 400), random.randrange(50, 200))

        front, mix = random.randint(*WARNING), [random.random() for _ in KINDS]
        for number, kind in enumerate(random.choices(KINDS, mix, k=raiders)):
            match.place(kind, 1, way[min(front + number % 4, len(way) - 1)])
        enemy.attack_move(enemy.own("army"), pawn.tile)
        self.base, self.raid = self.worths(match, 0, "any"), self.worths(match, 1, "army")

    def worths(self, match: Match, side: int, kind: str) -> dict[int, float]:
        """By uid: what each unit or building cost, less its damage."""
        view = match.view(side)
        stats = {**view.rules["units"], **view.rules["buildings"]}
        return {
            actor.uid: sum(stats[actor.type]["cost"].values()) * actor.hp / actor.max_hp
            for actor in view.own(kind)
        }

    def is_over(self, match: Match) -> bool:
        return not any(unit.uid in self.raid for unit in match.view(1).own("army"))

    def score(self, match: Match) -> float:
        saved = share_left(self.base, self.worths(match, 0, "any"))
        return (saved + 1 - share_left(self.raid, self.worths(match, 1, "army"))) / 2


def share_left(before: dict[int, float], now: dict[int, float]) -> float:
    return min(sum(now.get(uid, 0) for uid in before) / sum(before.values()), 1)

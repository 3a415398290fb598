from math import tanh
from random import Random

from orchestrator.tinyhold import Drill, Match, View, param

KINDS = ("warrior", "spearman", "archer")  # from an army's front to its back
PARTED = 9  # tiles between the armies, at which the fight is over
SPREAD = 3  # tiles, from the middle of an army to its edge


class Fight(Drill):
    """Two armies of equal cost meet halfway between the bases. The side with more left leads."""

    map = "random-open-32"  # so small that a bot takes the enemy for a threat to its base
    ticks = param(900, 1, 36_000, "the longest that a fight lasts")
    budget = param(2200, 200, 3000, "the mean cost of an army, in gold plus wood")
    fewest_archers = param(30, 0, 100, "percent of an army")
    most_archers = param(100, 0, 100, "percent of an army")
    mirror = param(1, 0, 1, "both sides get the same army, so that only their play differs")
    decisive = param(0.1, 0.01, 1.0, "the lead, as a share of an army, that scores 88 points")

    def stage(self, match: Match, random: Random) -> None:
        views = match.view(0), match.view(1)
        way = views[0].path(views[0].home, views[1].home) or [views[0].home, views[1].home]
        back = min(random.randint(3, 4), len(way) // 2 - 1)
        posts = way[len(way) // 2 - back - 1], way[(len(way) + 1) // 2 + back]
        budget = self.budget * random.uniform(0.6, 1.4)
        self.prices = {kind: sum(views[0].rules["units"][kind]["cost"].values()) for kind in KINDS}
        first = self.army(budget, random)
        armies = first, first if self.mirror else self.army(budget, random)
        # Whole units seldom add up to the same cost, so the dearer army's last unit is wounded.
        self.cost = min(sum(self.prices[kind] for kind in army) for army in armies)
        for side, (view, army) in enumerate(zip(views, armies, strict=True)):
            match.set_resources(side, 0, 0)
            tiles = ranks(view, posts[side], posts[1 - side], len(army))
            left = self.cost
            for kind, tile in zip(army, tiles, strict=False):
                share = min(left / self.prices[kind], 1)
                left -= self.prices[kind]
                if (hp := round(share * view.rules["units"][kind]["maxHp"])) > 0:
                    match.place(kind, side, tile, hp)
            view.attack_move(view.own("army"), posts[1 - side])

    def army(self, budget: float, random: Random) -> list[str]:
        archers, warriors = random.uniform(self.fewest_archers, self.most_archers), random.random()
        weights = (100 - archers) * warriors, (100 - archers) * (1 - warriors), archers
        army: list[str] = []
        while sum(self.prices[kind] for kind in army) < budget and len(army) < 40:
            army += random.choices(KINDS, weights)
        return sorted(army, key=KINDS.index)

    def is_over(self, match: Match) -> bool:
        view = match.view(0)
        return not any(view.enemies_near(unit, PARTED, KINDS) for unit in view.own(KINDS))

    def score(self, match: Match) -> float:
        view = match.view(0)
        own, enemy = (
            sum(self.prices[unit.type] * unit.hp / unit.max_hp for unit in army)
            for army in (view.own(KINDS), view.enemies(KINDS))
        )
        return (1 + tanh((own - enemy) / self.cost / self.decisive)) / 2


def ranks(
    view: View, post: tuple[int, int], enemy: tuple[int, int], count: int
) -> list[tuple[int, int]]:
    """The free tiles nearest to the post, from the front to the back."""
    steps = range(-SPREAD, SPREAD + 1)
    tiles = filter(view.passable, ((post[0] + x, post[1] + y) for x in steps for y in steps))
    nearest = sorted(tiles, key=lambda tile: view.distance(tile, post))[:count]
    return sorted((nearest * count)[:count], key=lambda tile: view.distance(tile, enemy))

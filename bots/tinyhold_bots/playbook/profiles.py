"""The numbers of each type that fights, read from the rules in force."""

import orchestrator.tinyhold as th

TYPES = ("pawn", "warrior", "spearman", "archer", "monk", "tower")
TILE = 256
MELEE_RANGE = 2 * TILE  # a weapon that reaches further counts as ranged


class Profile:
    """Distances are in world units, and times in ticks."""

    def __init__(self, view: th.View, name: str) -> None:
        rules = view.rules
        stats = rules["buildings" if name == "tower" else "units"][name]
        attack = stats["attack"] or {"range": 0, "cooldown": 1, "aim": 0}
        self.name, self.index = name, TYPES.index(name)
        self.max_hp: int = stats["maxHp"]
        self.speed: int = stats.get("speed", 0)
        self.radius: int = stats.get("radius", TILE)
        self.gold: int = stats["cost"]["gold"]
        self.wood: int = stats["cost"]["wood"]
        self.train_ticks: int = stats.get("trainTicks", 0)
        self.range: int = attack["range"]
        self.cooldown: int = attack["cooldown"]
        self.aim: int = attack["aim"]
        self.is_armed = stats["attack"] is not None
        self.is_ranged: bool = self.range > MELEE_RANGE
        self.is_pawn, self.is_tower = name == "pawn", name == "tower"
        self.is_soldier = not self.is_pawn and not self.is_tower
        self.damage = [view.damage(name, victim) for victim in TYPES]  # by the victim's index


def read_profiles(view: th.View) -> dict[str, Profile]:
    return {name: Profile(view, name) for name in TYPES}

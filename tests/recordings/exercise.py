"""A scripted game in which everything happens that `fidelity` looks for."""

from random import Random

from core_ext.tinyhold.layout import GROUND, TREE, Layout
from orchestrator.tinyhold import Match

SIDE = 96
ROUND = 640  # ticks, after which the scenes are staged anew


def staged(seed, rules):
    tiles = bytearray([GROUND]) * SIDE**2
    tiles[:12] = bytes([TREE]) * 12
    layout = Layout(SIDE, SIDE, bytes(tiles), [(14, 6), (80, 90)], [(6, 7), (90, 90)])
    match = Match(layout, seed, rules=rules)
    match.set_resources(0, 20_000, 20_000)
    return match, Script(seed)


def move(units, x, y):
    return {"kind": "move", "units": units, "to": {"x": x * 256 + 128, "y": y * 256 + 128}}


def sweep(units, x, y):
    return {"kind": "attack-move", "units": units, "to": {"tx": x, "ty": y}, "sweep": True}


class Script:
    def __init__(self, seed):
        self.random, self.cast, self.later = Random(seed), [], []

    def __call__(self, match):
        if match.tick == 0:
            view = match.view(0)
            [self.castle] = [castle.id for castle in view.own("castle")]
            for pawn, target in zip(view.own("pawn"), (0, 0, 8, 9), strict=True):
                yield 0, {"kind": "gather", "units": [pawn.id], "target": target}
            for x in range(24, 48, 3):
                match.place("farm", 0, (x, 1))
        elif match.tick % ROUND == 8:
            for actor in match.snapshot()["entities"]:
                if (
                    actor["id"] in self.cast
                    and actor["type"] != "tree"
                    and actor["pos"]["y"] > 3072
                ):
                    match.remove(actor["id"])
            self.cast = []
        elif match.tick % ROUND == 16:
            self.later = list(self.scenes(match))
        yield from ((slot, command) for at, slot, command in self.later if at == match.tick % ROUND)

    def scenes(self, match):
        """Yields the tick within the round, the slot and the command."""
        pick, number = self.random.randrange, match.tick // ROUND

        def put(what, slot, x, y, count=1, hp=None):
            self.cast += [
                match.place(what, slot, (x + n % 2, y + n // 2), hp) for n in range(count)
            ]
            return self.cast[-count:]

        for at in range(24, 120, 8):
            yield at, 0, {"kind": "train", "building": self.castle, "what": "pawn"}
        for at in range(160, 256, 8):
            yield at, 0, {"kind": "cancel-train", "building": self.castle, "index": 0}

        site = {"what": "farm", "at": {"tx": 6 + 4 * number, "ty": 16}}
        builders = put("pawn", 0, 6 + 4 * number, 22, (1, 2, 1, 4)[number % 4])
        yield 24, 0, {"kind": "build", "units": builders, **site}
        [ruin] = put("farm", 0, 50, 16, hp=pick(60, 150))
        yield 264, 0, {"kind": "repair", "units": put("pawn", 0, 49, 16), "target": ruin}
        yield 384, 0, {"kind": "stop", "units": self.cast[-1:]}
        [wall] = put("castle", 1, 80, 16)
        yield 24, 0, {"kind": "attack", "units": put("pawn", 0, 78, 16), "target": wall}
        yield 24, 0, move(put("warrior", 0, 4, 28, pick(4, 7)), pick(14, 22), 30)

        for y, kind in ((42, "warrior"), (56, "spearman")):
            put(kind, 0, 2, y)
            lure = put("pawn", 1, 14, y)
            yield 24, 1, move(lure, 3, y)
            yield 88 + 4 * pick(7 if kind == "warrior" else 4), 1, move(lure, 36, y)
        chaser, runner = put("warrior", 0, 48, 42), put("pawn", 1, 48 + pick(2, 6), 42)
        yield 16, 0, {"kind": "hold", "units": chaser}
        yield 48, 0, sweep(chaser, 78, 42)
        yield 48, 1, move(runner, 94, 42)

        for slot, x, goal in ((0, 8, 32), (1, 30, 6)):
            army = put("warrior", slot, x, 70, pick(2, 5)) + put("archer", slot, x, 74, pick(2, 4))
            yield 24, slot, sweep(army, goal, 72)

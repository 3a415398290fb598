"""Target choice within a fight."""

from sys import intern

import orchestrator.tinyhold as th
from tinyhold_bots.playbook.matchups import blow

BODIES = 0.55  # tiles; range is measured between edges, and the view's between centres


class Tactics:
    def __init__(self, view: th.View) -> None:
        self.view = view
        # Interned names are found sooner.
        units = {intern(name): stats for name, stats in view.rules["units"].items()}
        armed = [name for name in units if units[name]["attack"]]
        self.reach = {name: units[name]["attack"]["range"] / 256 + BODIES for name in armed}
        self.damage = {name: {foe: blow(view, name, foe) for foe in units} for name in armed}

    def focus_fire(self, soldiers: list[th.Entity]) -> None:
        """Turn each fighting soldier on the enemy in reach that it fells soonest.

        An enemy that those before it will kill anyway is left to them.
        """
        view = self.view
        doomed: dict[th.Entity, int] = {}
        for soldier in soldiers:
            if soldier.target_id < 0 or soldier.type not in self.reach:
                continue
            damage = self.damage[soldier.type]
            best, fewest = None, 1e9
            for enemy in view.enemies_near(soldier, self.reach[soldier.type], "army"):
                left = enemy.hp - doomed.get(enemy, 0)
                blows = left / damage[enemy.type] - 0.5 * (enemy.id == soldier.target_id)
                if left > 0 and blows < fewest:
                    best, fewest = enemy, blows
            if best is not None:
                doomed[best] = doomed.get(best, 0) + damage[best.type]
                if best.id != soldier.target_id:
                    view.attack(soldier, best)

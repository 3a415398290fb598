"""Who beats whom, worked out from the rules in force."""

from math import ceil

import orchestrator.tinyhold as th

FIGHTERS = ("warrior", "spearman", "archer")
REACH_BONUS = 0.3  # for each tile of range: more of the army gets to strike
TOWER_WORTH = 4  # in soldiers


def blow(view: th.View, attacker: str, victim: str) -> int:
    """The average damage of one blow."""
    stats, armor = view.rules["units"][attacker], view.rules["units"][victim]["armor"]
    return max(1, int(stats["attack"]["damage"] + stats["bonusDamage"].get(victim, 0) - armor))


class Matchups:
    def __init__(self, view: th.View) -> None:
        self.view = view
        units = view.rules["units"]
        # kill_rate[i][j]: victims of type j that one attacker of type i kills in a tick.
        self.kill_rate = [[0.0] * 3 for _ in FIGHTERS]
        for i, attacker in enumerate(FIGHTERS):
            attack = units[attacker]["attack"]
            for j, victim in enumerate(FIGHTERS if attack else ()):
                blows = ceil(units[victim]["maxHp"] / blow(view, attacker, victim))
                reach = 1 + REACH_BONUS * attack["range"] / 256
                self.kill_rate[i][j] = reach / (blows * attack["cooldown"])

    def counter_mix(self) -> dict[str, int]:
        """Shares, in percent, against the enemy's army and what its buildings promise."""
        view = self.view
        coming = [unit for barracks in view.enemies("barracks") for unit in barracks.queue]
        coming += ["archer"] * view.count_enemies("archery")
        enemy = [view.count_enemies(unit) + coming.count(unit) for unit in FIGHTERS]
        enemy[0] += not sum(enemy)  # knowing nothing, it expects warriors
        merits = []
        for i in range(3):
            dealt = taken = 1e-9
            for j in range(3):
                dealt += enemy[j] * self.kill_rate[i][j]
                taken += enemy[j] * self.kill_rate[j][i]
            merit = dealt / taken
            merits.append(merit * merit * merit * merit)
        total = sum(merits)
        return {FIGHTERS[i]: round(100 * merits[i] / total) for i in range(3)}

    def odds(self) -> float:
        """Own strength over the enemy's, towers included, as a ratio of head counts squared."""
        view = self.view
        dealt = taken = 1e-9
        for i in range(3):
            for j in range(3):
                pairs = (view.count(FIGHTERS[i]) + 0.1) * (view.count_enemies(FIGHTERS[j]) + 0.1)
                dealt += pairs * self.kill_rate[i][j]
                taken += pairs * self.kill_rate[j][i]
        enemies = view.count_enemies("army") + TOWER_WORTH * view.count_enemies("tower") + 1
        numbers = view.count("army") / enemies
        return numbers * numbers * dealt / taken

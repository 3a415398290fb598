"""The estimated numbers give the circle of counters that section 14 speaks of."""

import pytest

from tests.tinyhold.scene import UNITS, Scene, meadow

CIRCLE = [("archer", "warrior"), ("warrior", "spearman"), ("spearman", "archer")]


def battle(kinds, budget, seed):
    """The share of each side's hit points that is left after both have attack-moved."""
    scene = Scene(meadow(48, 20), seed=seed)
    counts = [budget // sum(UNITS[kind]["cost"].values()) for kind in kinds]
    rows = min(counts[0], 5 + seed % 4 * 2)
    for slot, (left, goal) in enumerate([(2, 45), (34 + seed % 3, 2)]):
        army = scene.crowd(kinds[slot], slot, counts[slot], left, 9 - rows // 2 + slot, rows)
        scene.attack_move(army, goal, 10)
    scene.until(lambda: not (scene.all("unit", 0) and scene.all("unit", 1)), 6000, every=100)
    return [
        sum(scene[unit]["hp"] / scene[unit]["maxHp"] for unit in scene.all("unit", slot)) / count
        for slot, count in enumerate(counts)
    ]


@pytest.mark.parametrize("budget", [400, 800, 1600, 2400, 3200])
@pytest.mark.parametrize(("counter", "victim"), CIRCLE)
def test_at_equal_cost_each_soldier_beats_the_next(counter, victim, budget):
    for seed in range(4):
        assert battle((counter, victim), budget, seed)[0] > 0
        assert battle((victim, counter), budget, seed)[1] > 0

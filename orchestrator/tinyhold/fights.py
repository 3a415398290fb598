"""Fights of equal cost between two types of unit, on an open field."""

from collections.abc import Callable
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple, Protocol

import msgspec

from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.entity import Entity
from core_ext.tinyhold.layout import GROUND, WATER, Layout
from core_ext.tinyhold.names import UNIT_NAMES
from core_ext.tinyhold.rules import RuleBook
from core_ext.tinyhold.view import View
from orchestrator.tinyhold.bot import Bot
from orchestrator.tinyhold.match import Match
from orchestrator.tinyhold.rules import Catalog

BUDGETS = (400, 800, 1600, 2400, 3200)  # gold plus wood, for each side
ROWS = (5, 7, 9, 11)  # the width of an army's front
MAX_ARMY = 100
MAX_TICKS = 6000
WIDTH, HEIGHT, GAP = 76, 21, 30  # tiles


def _field() -> Layout:
    """A game needs castles, so they stand beyond a strip of water, away from the fight."""
    tiles = bytes([GROUND] * WIDTH * HEIGHT + [WATER] * WIDTH * 8 + [GROUND] * WIDTH * 3)
    return Layout(WIDTH, HEIGHT + 11, tiles, [], [(1, HEIGHT + 9), (WIDTH - 2, HEIGHT + 9)])


FIELD = _field()


class _Staging(NamedTuple):
    book: RuleBook
    prices: dict[str, int]  # of the units that can fight


class Control(Protocol):
    def fight(self, units: list[Entity]) -> list[Entity]:
        """Give orders to the units that are near an enemy, and return the others."""


MakeControl = Callable[[View], Control]


class _Commander(Bot):
    """Leaves the fighting to its control, and sends the other units at the nearest enemy."""

    def __init__(self, make_control: MakeControl) -> None:
        self._make_control = make_control

    def on_start(self, view: View) -> None:
        self._control = self._make_control(view)

    def on_turn(self, view: View) -> None:
        for unit in self._control.fight(view.own("unit")):
            if not unit.walking or view.turn % 4 == 0:
                view.attack_move(unit, view.nearest_enemy(unit, "unit"))


def all_fights(
    rules: str, seed: int, control: MakeControl | None = None
) -> dict[tuple[str, str], float]:
    """The first type's score against the second: 1 for a win without a scratch, 0.5 if even."""
    prices, budget = _staging(rules).prices, BUDGETS[seed % len(BUDGETS)]
    scores = {}
    for first, second in combinations(prices, 2):
        cheap, dear = sorted((prices[first], prices[second]))
        if 0 < dear <= MAX_ARMY * cheap:
            mine, theirs = fight(rules, (first, second), budget, seed, control)
            theirs_again, mine_again = fight(rules, (second, first), budget, seed, control)
            scores[first, second] = 0.5 + (mine + mine_again - theirs - theirs_again) / 4
    return scores


def fight(
    rules: str, kinds: tuple[str, str], budget: int, seed: int, control: MakeControl | None = None
) -> list[float]:
    """The share of each side's hit points that is left. Without a control, both attack-move."""
    book, prices = _staging(rules)
    bots = [_Commander(control) for _ in kinds] if control else None
    match = Match.of(Engine(book, FIELD, seed, MAX_TICKS), bots)
    counts = _counts([prices[kind] for kind in kinds], budget)
    armies = []
    for slot, away in enumerate((-1, 1)):
        rows = min(counts[slot], ROWS[seed % len(ROWS)])
        front, top = (WIDTH + away * GAP) // 2 + slot * (seed % 3), (HEIGHT - rows) // 2
        for number in range(counts[slot]):
            column, row = divmod(number, rows)
            match.place(kinds[slot], slot, (front + away * column, top + row))
        armies.append(match.view(slot).own("unit"))
    for slot, goal in enumerate((WIDTH - 1, 0)):
        match.view(slot).attack_move(armies[slot], (goal, HEIGHT // 2))
    while not match.outcome and match.view(0).count("unit") and match.view(1).count("unit"):
        match.step(16)
    return [
        sum(unit.hp / unit.max_hp for unit in match.view(slot).own("unit")) / count
        for slot, count in enumerate(counts)
    ]


def _counts(prices: list[int], budget: int) -> list[int]:
    """Armies as near in cost as whole units allow."""
    dear = max(prices)
    spent = dear * max(1, min(budget, MAX_ARMY * min(prices)) // dear)
    return [round(spent / price) for price in prices]


@lru_cache(maxsize=4)
def _staging(rules: str) -> _Staging:
    catalog = msgspec.json.decode(rules, type=Catalog)
    units = {name: catalog["units"][name] for name in UNIT_NAMES}
    catalog["start"] |= {"pawns": 0, "popCap": 0, "popCapMax": MAX_ARMY}
    catalog["buildings"]["castle"] |= {"attack": None, "size": {"w": 3, "h": 3}}
    armed = {name: unit["cost"] for name, unit in units.items() if unit.get("attack")}
    prices = {name: cost["gold"] + cost["wood"] for name, cost in armed.items()}
    return _Staging(RuleBook(catalog), prices)

"""Finds the start of each fight, and measures what it cost the units that were there."""

from itertools import takewhile
from typing import NamedTuple

from core_ext.tinyhold.snaps import EntitySnap
from orchestrator.tinyhold.recordings.fidelity.forks import Forks
from orchestrator.tinyhold.recordings.fidelity.states import TILE, State, distance

NEAR = 12 * TILE  # to the first unit that is hurt
FEWEST = 2  # soldiers on each side
LULL = 90  # ticks without a wound before a fight
SPAN = 450  # ticks; stopping where the recorded fight ended would cut off only the simulated one


class Fight(NamedTuple):
    start: State
    end: State
    units: list[EntitySnap]
    forks: Forks

    def simulated_end(self) -> State:
        states = takewhile(lambda state: state.tick <= self.end.tick, self.forks.states(self.start))
        return max(states, key=lambda state: state.tick)

    def loss(self, side: int, end: State) -> float:
        """In percent of the hit points with which the side's units began."""
        own = [unit for unit in self.units if unit.owner % 2 == side]
        left = sum(now.hp for unit in own if (now := end.same(unit)))
        return 100 * (1 - left / sum(unit.hp for unit in own))


class FightFinder:
    def __init__(self, forks: Forks) -> None:
        self.fights: list[Fight] = []
        self._forks, self._hurt_at = forks, -LULL

    def see(self, before: State, after: State) -> None:
        for number, fight in enumerate(self.fights):
            if fight.end is before and after.tick - fight.start.tick <= SPAN:
                self.fights[number] = fight._replace(end=after)
        soldiers = [unit for unit in before.actors.values() if unit.order and unit.type != "pawn"]
        hurt = (unit for unit in soldiers if not (now := after.same(unit)) or now.hp < unit.hp)
        if not (first := next(hurt, None)):
            return
        if after.tick - self._hurt_at > LULL:
            near = [unit for unit in soldiers if distance(unit, first) <= NEAR]
            sides = [unit.owner % 2 for unit in near]
            if min(sides.count(0), sides.count(1)) >= FEWEST:
                self.fights.append(Fight(before, after, near, self._forks))
        self._hurt_at = after.tick

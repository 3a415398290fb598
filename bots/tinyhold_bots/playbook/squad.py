"""Soldiers that go to one place together."""

import orchestrator.tinyhold as th

SAME_PLACE_TILES = 4


class Squad:
    def __init__(self, view: th.View) -> None:
        self.view = view
        self.units: list[th.Entity] = []
        self.goal: tuple[int, int] | None = None
        self.fighting = True

    def drop_the_dead(self) -> None:
        for unit in self.units:
            if not unit.hp:
                self.units = [unit for unit in self.units if unit.hp]
                return

    def absorb(self, other: "Squad") -> None:
        self.units += other.units
        other.units = []
        self.goal = None

    def head_for(self, place: th.Place, fighting: bool = True) -> None:
        """Orders everyone when the place has moved, and otherwise only those who stand about."""
        view = self.view
        if not self.units:
            return
        moved = self.goal is None or view.distance(self.goal, place) > SAME_PLACE_TILES
        if moved or fighting != self.fighting:
            self.goal, self.fighting = view.centre([place]), fighting
            units = self.units
        else:
            room = SAME_PLACE_TILES + len(self.units) // 8
            units = [
                unit
                for unit in self.units
                if unit.order == "idle" and not unit.walking and view.distance(unit, place) > room
            ]
        if units and fighting:
            view.attack_move(units, place)
        elif units:
            view.move(units, place)

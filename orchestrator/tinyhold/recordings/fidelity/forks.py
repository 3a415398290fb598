"""Simulates on from a recorded moment, with the orders that the recording shows after it."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from core_ext.tinyhold import positions
from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.forward_model import fork_from_view
from core_ext.tinyhold.layout import Layout
from core_ext.tinyhold.rules import RuleBook
from core_ext.tinyhold.snaps import Order
from core_ext.tinyhold.view import View
from orchestrator.tinyhold.recordings.fidelity.states import TILE, State, state_of
from orchestrator.tinyhold.recordings.fidelity.stints import Stint
from orchestrator.tinyhold.rules import Catalog
from orchestrator.tinyhold.wire.following import NO_TICK_LIMIT


class _Given(NamedTuple):
    slot: int
    command: dict[str, Any]  # without its units
    units: list[tuple[int, int]]  # ids and uids


class Forks:
    """Snapshots show no commands of the enemy, so each is told from a change in a unit's order."""

    def __init__(self, layout: Layout, rules: Catalog) -> None:
        self._layout, self._rules = layout, rules
        self._books: dict[tuple[tuple[str, int], ...], RuleBook] = {}
        self.ticks: list[int] = []  # of the recording's snapshots
        self._given: dict[int, dict[str, _Given]] = defaultdict(dict)  # by the tick before

    def note(self, before: Stint, after: Stint) -> None:
        if command := _command_between(before.order, after.order):
            unit, given = after.actor, self._given[before.last.tick]
            group = given.setdefault(f"{unit.owner}{command}", _Given(unit.owner, command, []))
            group.units.append((unit.id, unit.uid))

    def states(
        self, start: State, free: int | None = None, arena: Mapping[str, int] = {}
    ) -> Iterator[State]:
        """From `start` on, at the recording's ticks. The unit `free` picks its own targets."""
        if (changes := tuple(arena.items())) not in self._books:
            self._books[changes] = RuleBook(self._rules | {"arena": self._rules["arena"] | arena})
        engine = Engine(self._books[changes], self._layout, 0, NO_TICK_LIMIT, bases=False)
        actors = list(start.actors.values())
        positions.restore(engine, start.tick, start.used_deposits, start.stocks, actors)
        # A restored archer would have to aim anew, and a fork's bow is drawn.
        engine = fork_from_view(View(engine, 0), start.tick)
        state = start
        yield state
        for index in range(bisect_right(self.ticks, start.tick), len(self.ticks)):
            for slot, command, units in self._given.get(state.tick, {}).values():
                alive = [n for n, uid in units if n in state.actors and state.actors[n].uid == uid]
                obeying = [n for n in alive if n != free or command["kind"] != "attack"]
                if obeying:
                    engine.submit(slot, command | {"units": obeying})
            engine.advance(self.ticks[index])
            if engine.outcome:
                return
            state = state_of(engine, self._rules)
            yield state


def _command_between(old: Order, new: Order) -> dict[str, Any] | None:
    if (old.kind, old.to, old.sweep) != (new.kind, new.to, new.sweep):
        if new.to and new.kind == "move":
            to = {"x": new.to.tx * TILE + TILE // 2, "y": new.to.ty * TILE + TILE // 2}
            return {"kind": "move", "to": to}
        if new.to:
            to = {"tx": new.to.tx, "ty": new.to.ty}
            return {"kind": "attack-move", "to": to, "sweep": new.sweep}
        if new.kind == "hold":
            return {"kind": "hold"}
    is_named = new.kind in ("attack", "heal", "follow", "gather") and not new.to
    if is_named and new.target is not None and (old.kind, old.target) != (new.kind, new.target):
        is_next_tree = old.kind == new.kind == "gather"
        return None if is_next_tree else {"kind": new.kind, "target": new.target}
    return None

"""Cuts each actor's life into stints, in each of which it does one thing."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from core_ext.tinyhold.snaps import EntitySnap, Order
from orchestrator.tinyhold.recordings.fidelity.states import State, extra_spending, order_of

REMEMBERED = 5  # stints of each actor, which is the most that a topic needs


@dataclass(slots=True)
class Stint:
    doing: tuple[object, ...]  # the stint lasts while this stays the same
    actor: EntitySnap  # as it is in `first`
    order: Order
    first: State
    last: State
    crew: int = 0  # the pawns at work on a building
    paid: float = 0  # for repairs, by the owner of a building with a crew

    @property
    def at_end(self) -> EntitySnap:
        return self.last.actors[self.actor.id]

    @property
    def ticks(self) -> int:
        return self.last.tick - self.first.tick


class Lives:
    def __init__(self) -> None:
        self.stints: dict[int, list[Stint]] = {}  # the latest of each actor, by its id

    def see(self, state: State, actors: Iterable[EntitySnap]) -> Iterator[list[Stint]]:
        """Yields the latest stints of each of these actors that has just begun a new one."""
        crews: Counter[int | None] | None = None
        for actor in actors:
            doing: tuple[object, ...]
            order, crew = order_of(actor), 0
            if order.kind == "gather":
                doing = (actor.uid, order.phase)
            elif actor.order:
                doing = (actor.uid, order, actor.movement is None)
            else:
                crews = crews_of(state) if crews is None else crews
                doing = (actor.uid, actor.built, crew := crews[actor.id])
            life = self.stints.get(actor.id, [])
            if life and (stint := life[-1]).doing == doing:
                if crew and actor.built:
                    stint.paid += extra_spending(stint.last, state, actor.owner)
                stint.last = state
                continue
            earlier = life[1 - REMEMBERED :] if life and life[-1].actor.uid == actor.uid else []
            life = self.stints[actor.id] = [
                *earlier,
                Stint(doing, actor, order, state, state, crew),
            ]
            yield life


def crews_of(state: State) -> Counter[int | None]:
    """How many pawns stand at each building to build or repair it."""
    standing = (actor.order for actor in state.actors.values() if not actor.movement)
    return Counter(order.target for order in standing if order and order.kind == "build")

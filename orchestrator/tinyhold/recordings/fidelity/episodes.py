"""Something that happened in a recording, and the same measured in a fork of the simulation."""

from collections.abc import Mapping
from typing import NamedTuple

from core_ext.tinyhold.snaps import EntitySnap
from orchestrator.tinyhold.recordings.fidelity.forks import Forks
from orchestrator.tinyhold.recordings.fidelity.states import State
from orchestrator.tinyhold.recordings.fidelity.stints import Lives, Stint
from orchestrator.tinyhold.recordings.fidelity.topics import Topic

PATIENCE = 120  # ticks that a fork gets, beyond twice the recorded time


class Episode(NamedTuple):
    topic: Topic
    recorded: float
    actor: EntitySnap
    start: State
    end: int  # a tick
    forks: Forks

    def simulated(self, arena: Mapping[str, int] = {}) -> float | None:
        """None if something else happens to the actor in the simulation."""
        lives, wanted = Lives(), self.topic.stints
        end = self.end if wanted == 1 else 2 * self.end - self.start.tick + PATIENCE
        life: list[Stint] = []
        for state in self.forks.states(self.start, self.actor.id, arena):
            if state.tick > end or not (actor := state.same(self.actor)):
                break
            [life] = list(lives.see(state, [actor])) or [life]
            if len(life) == max(wanted, 2):
                break
        return self.topic.measure(life[:wanted]) if len(life) >= wanted else None


def episode_of(topic: Topic, life: list[Stint], forks: Forks) -> Episode | None:
    """`life` ends with a stint that has just begun."""
    stints = life[-2:-1] if topic.stints == 1 else life[-topic.stints :]
    if len(stints) < topic.stints or (recorded := topic.measure(stints)) is None:
        return None
    start = stints[0].last if topic.forks_late else stints[0].first
    return Episode(topic, recorded, stints[0].actor, start, stints[-1].last.tick, forks)

"""Goes through recordings, and simulates a sample of what they show."""

from collections import Counter, defaultdict
from itertools import chain
from random import Random

from orchestrator.tinyhold.recordings.fidelity import findings
from orchestrator.tinyhold.recordings.fidelity.clues import Clues
from orchestrator.tinyhold.recordings.fidelity.episodes import Episode, episode_of
from orchestrator.tinyhold.recordings.fidelity.fights import FightFinder
from orchestrator.tinyhold.recordings.fidelity.findings import Finding
from orchestrator.tinyhold.recordings.fidelity.forks import Forks
from orchestrator.tinyhold.recordings.fidelity.states import State, state_of
from orchestrator.tinyhold.recordings.fidelity.stints import Lives
from orchestrator.tinyhold.recordings.fidelity.topics import CHASE, LEASH, TOPICS
from orchestrator.tinyhold.recordings.file import RecordingFile
from orchestrator.tinyhold.recordings.playhead import ROOMY, Playhead
from orchestrator.tinyhold.rules import Catalog
from orchestrator.tinyhold.wire.captures import DEPOSITS, UNTOUCHED_TICKS, usual_deposits

SAMPLE = 24  # episodes of each topic in each game, at most
LONGEST_STEP = 32  # ticks between two snapshots; after a longer gap, nothing is known of them
FIGHT_ROWS = ("The bot's loss in a fight, % of hit points", "Its enemy's loss in a fight, %")
FIGHT_BLUR = 10


class Examination:
    """`arena` holds the numbers to simulate with. All others come from each game's catalog."""

    def __init__(self, arena: Catalog) -> None:
        self.arena, self.ticks = arena, 0  # the ticks that were examined
        self._clues = Clues()
        self._pairs: dict[str, list[tuple[float, float | None]]] = defaultdict(list)
        self._to_fit: dict[str, list[Episode]] = defaultdict(list)

    def add(self, file: RecordingFile) -> None:
        first = file.started.snapshot
        if first.tick < UNTOUCHED_TICKS:
            for rule, kind in DEPOSITS.items():
                self._clues.values[rule] += [e.amount for e in first.entities if e.type == kind]
        arena = self.arena | usual_deposits(first) | ROOMY
        playhead = Playhead(file, file.rules | {"arena": arena})
        forks = Forks(playhead.engine.landscape.layout, playhead.rules)
        finder = FightFinder(forks)
        sample = self._go_through(playhead, forks, finder)
        for topic in TOPICS:
            self._pairs[topic.name] += [(e.recorded, e.simulated()) for e in sample[topic.name]]
        for topic in (LEASH, CHASE):
            self._to_fit[topic.name] += sample[topic.name]
        for fight in finder.fights[:SAMPLE]:
            end = fight.simulated_end()
            for name, side in zip(FIGHT_ROWS, (file.slot % 2, 1 - file.slot % 2), strict=True):
                self._pairs[name].append((fight.loss(side, fight.end), fight.loss(side, end)))

    def behaviour(self) -> list[Finding]:
        blurs = {topic.name: topic.blur for topic in TOPICS}
        blurs |= dict.fromkeys(FIGHT_ROWS, FIGHT_BLUR)
        return [findings.compared(name, self._pairs[name], blurs[name]) for name in blurs]

    def numbers(self) -> list[Finding]:
        clues, arena = self._clues, self.arena
        exact = (*DEPOSITS, "refundPercent", "siteHpPercent")
        return [
            *(findings.read_off(name, clues.values[name], arena[name]) for name in exact),
            findings.least_damage(clues.blows, arena["minDamage"]),
            findings.queue_limit(clues, arena["queueLimit"]),
            findings.limit("maxBuildings", clues.most_buildings, 0, arena["maxBuildings"]),
            *(findings.fitted(t, self._to_fit[t.name], arena[t.name]) for t in (CHASE, LEASH)),
        ]

    def _go_through(
        self, playhead: Playhead, forks: Forks, finder: FightFinder
    ) -> dict[str, list[Episode]]:
        sample: dict[str, list[Episode]] = defaultdict(list)
        seen: Counter[str] = Counter()
        random, lives = Random(0), Lives()
        before: State | None = None
        for _ in chain([0], playhead.roll()):
            state = state_of(playhead.engine, playhead.rules)
            forks.ticks.append(state.tick)
            if before and state.tick - before.tick <= LONGEST_STEP:
                self.ticks += state.tick - before.tick
                self._clues.see(before, state, playhead)
                finder.see(before, state)
            else:
                lives = Lives()
            for life in lives.see(state, state.actors.values()):
                if len(life) > 1:
                    forks.note(life[-2], life[-1])
                for topic in (*TOPICS, LEASH, CHASE):
                    if episode := episode_of(topic, life, forks):
                        # Reservoir sampling gives every episode the same chance.
                        seen[topic.name] += 1
                        if seen[topic.name] <= SAMPLE:
                            sample[topic.name].append(episode)
                        elif (place := random.randrange(seen[topic.name])) < SAMPLE:
                            sample[topic.name][place] = episode
            before = state
        return sample

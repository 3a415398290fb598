"""Chooses the next game of a probe from the results so far, which may arrive in any order.

An opponent's settings on one map compete only with each other, in a `Niche`. A niche gets CPU time
in proportion to its promise, and little once it has a sure winner, so that one strong opponent
cannot hide the others. All scores are the opponent's.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from orchestrator.bot import Parameter
from orchestrator.studies.probing.variation import Changes, Variation

PRIOR_GAMES = 3  # untried settings count as this many games at their niche's mean score
SURE = 2.5  # standard errors above a half, at which a niche has a sure winner
MOST_NOVELTY = 0.75  # the share of a niche's games that may go to new settings
MANY_SETTINGS = 600  # past this, new settings get rarer, since each is stored in the manifest
PROMISING = 0.4  # the estimated score from which a niche's leader is worth confirming
FAVOUR = 8  # the favourite's doubt fades this many times as slowly
FEWEST_FAMILIES = 3  # that are confirmed, however badly they score


class Candidate(NamedTuple):
    family: int  # which opponent
    map: int
    changes: Changes


@dataclass
class Tally:
    games: int = 0
    points: float = 0.0
    seconds: float = 0.0

    def add(self, score: float, seconds: float) -> None:
        self.games += 1
        self.points += score
        self.seconds += seconds


@dataclass
class Niche:
    family: int
    map: int
    total: Tally = field(default_factory=Tally)
    tried: dict[Changes, Tally] = field(default_factory=dict)
    scorers: dict[Changes, Tally] = field(default_factory=dict)  # those with any points
    leader: Changes = ()
    estimate: float = 0.0  # of the leader's score
    error: float = 0.0  # the standard error of that

    def add(self, changes: Changes, score: float, seconds: float) -> None:
        self.total.add(score, seconds)
        (tally := self.tried.setdefault(changes, Tally())).add(score, seconds)
        if score:
            self.scorers[changes] = tally
        beliefs = {key: _moments(*self.belief(key)) for key in self.scorers or [min(self.tried)]}
        self.leader = max(beliefs, key=lambda key: beliefs[key][0] - beliefs[key][1])
        self.estimate, self.error = beliefs[self.leader]

    def belief(self, changes: Changes) -> tuple[float, float]:
        """The two parameters of a beta distribution of these settings' true score."""
        tally = self.tried[changes]
        usual = min((self.total.points + 0.25) / (self.total.games + 1), 0.5)
        lost = tally.games - tally.points
        return tally.points + PRIOR_GAMES * usual, lost + PRIOR_GAMES * (1 - usual)

    @property
    def is_settled(self) -> bool:
        return self.estimate - SURE * self.error > 0.5


class Search:
    def __init__(
        self,
        families: Sequence[Mapping[str, Parameter]],
        maps: int,
        seed: int,
        is_allowed: Callable[[Candidate], bool] = lambda _: True,
        favourite: int | None = None,
    ) -> None:
        """Each family must have some settings that are allowed. A `favourite` gets more time."""
        self._dice, self._is_allowed, self._favourite = Random(seed), is_allowed, favourite
        self.variations = [Variation(parameters, self._dice) for parameters in families]
        self._families = [[Niche(f, m) for m in range(maps)] for f in range(len(families))]
        self._niches = [niches[m] for m in range(maps) for niches in self._families]
        self._unasked = self._niches[::-1]
        self._known: list[dict[Changes, None]] = [{} for _ in families]  # as ordered sets
        self.total = Tally()
        self.first: list[Candidate] = []  # asked for before any other

    def ask(self, is_exploring: bool = True) -> Candidate:
        """Once it stops exploring, it only sorts out the settings that have scored."""
        if self.first:
            return self.first.pop(0)
        while self._unasked and self._unasked[-1].total.games:
            self._unasked.pop()
        niche = self._unasked.pop() if self._unasked else self._pick_niche(is_exploring)
        changes = self._pick_changes(niche, is_exploring) if niche.tried else ()
        while not self._is_allowed(candidate := Candidate(niche.family, niche.map, changes)):
            changes = self.variations[niche.family].at_random()
        return candidate

    def tell(self, candidate: Candidate, score: float, seconds: float) -> None:
        seconds = max(seconds, 1e-4)
        self.total.add(score, seconds)
        self._known[candidate.family][candidate.changes] = None
        self._niche(candidate).add(candidate.changes, score, seconds)

    def finalists(self) -> list[Candidate]:
        """The leaders to confirm, the most promising first."""
        played = [niche for niche in self._niches if niche.total.games]
        played.sort(key=lambda niche: (-bool(niche.scorers), niche.error - niche.estimate))
        families: set[int] = set()
        chosen = []
        for niche in played:
            is_wanted = niche.family not in families and len(families) < FEWEST_FAMILIES
            if is_wanted or niche.estimate >= PROMISING:
                families.add(niche.family)
                chosen.append(Candidate(niche.family, niche.map, niche.leader))
        return chosen

    def has_scored(self, candidate: Candidate) -> bool:
        """Whether its opponent has, on that map and with any settings."""
        return bool(self._niche(candidate).scorers)

    def cost(self, candidate: Candidate) -> float:
        """The CPU seconds of one of its games."""
        tally = self._niche(candidate).tried.get(candidate.changes, self.total)
        return tally.seconds / tally.games

    def _niche(self, candidate: Candidate) -> Niche:
        return self._families[candidate.family][candidate.map]

    def _pick_niche(self, is_exploring: bool) -> Niche:
        if not (played := [niche for niche in self._niches if niche.total.games]):
            return self._dice.choice(self._niches)
        usual_cost = self.total.seconds / self.total.games
        best = [max(n.estimate * bool(n.scorers) for n in niches) for niches in self._families]

        def share(niche: Niche) -> float:
            credit = FAVOUR if niche.family == self._favourite else 1
            doubt = 1 / (1 + niche.total.seconds / usual_cost / credit)  # fades with the time spent
            if niche.is_settled:
                return doubt / 2
            promise = niche.estimate**2 + 1e-6
            if not is_exploring:
                return promise
            if not self.variations[niche.family].parameters:
                return promise * niche.error + doubt**2
            # Scattered wins, beyond one lucky game, show a slope that is worth climbing.
            promise += 3 * max(niche.total.points - 1, 0) / niche.total.games
            # An opponent that scores on any map is more likely to score on this one.
            return min(promise + doubt * (1 + 4 * best[niche.family]), 1)

        rates = [share(niche) * niche.total.games / niche.total.seconds for niche in played]
        return self._dice.choices(played, rates)[0]

    def _pick_changes(self, niche: Niche, is_exploring: bool) -> Changes:
        dice, leader = self._dice, niche.tried[niche.leader]
        if not self.variations[niche.family].parameters:
            return ()
        # A leader that keeps winning plays on, so defaults that are enough stay as they are.
        novelty = min(1 - leader.points / leader.games, MOST_NOVELTY) * is_exploring
        if niche.scorers and dice.random() >= novelty:
            return self._hopeful(niche)
        return self._newcomer(niche)

    def _hopeful(self, niche: Niche) -> Changes:
        """Thompson sampling among the settings that have scored."""
        return max(niche.scorers, key=lambda key: self._dice.betavariate(*niche.belief(key)))

    def _newcomer(self, niche: Niche) -> Changes:
        """Settings that scored on another map, a neighbour of some that scored, or random ones."""
        dice, variation = self._dice, self.variations[niche.family]
        known = self._known[niche.family]
        parent = None
        sources = [other for other in self._families[niche.family] if other.scorers]
        if sources and dice.random() < 0.7:
            weights = [
                other.estimate * (len(sources) if other is niche else 1) for other in sources
            ]
            parent = self._hopeful(dice.choices(sources, weights)[0])
            if parent not in niche.tried:
                return parent
        if dice.random() * sum(map(len, self._known)) > MANY_SETTINGS:
            return dice.choice(list(known))
        return variation.at_random() if parent is None else variation.near(parent)


def _moments(won: float, lost: float) -> tuple[float, float]:
    """The mean and the standard deviation of a beta distribution."""
    mean = won / (won + lost)
    return mean, math.sqrt(mean * (1 - mean) / (won + lost + 1))

"""Leagues whose versions have known strengths, played by the real schedule."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

from orchestrator.analysis.logistic import ELO_PER_LOGIT
from orchestrator.analysis.ratings import rate
from orchestrator.analysis.results import Floats, Ints
from orchestrator.game import Conditions
from orchestrator.store.league import LeagueRecord, Member
from orchestrator.studies.league.agenda import Lineup
from orchestrator.studies.league.schedule import Schedule
from orchestrator.studies.league.strengths import Strengths

BUILT_IN_ELO = (0, -600, -300, -150, -50, 150)  # the first is the anchor
FIRST_ELO = -100
CHANGE = (-5, 30)  # the mean and the spread of what an edit of the best version so far is worth
PLACING = ("greeting", "placing")
BEFORE_THE_TOP = (*PLACING, "styles", "scale")
ROUND_ROBINS = 10  # played for each league, to average their luck
CYCLE_ELO = 100  # the most that one style gains against another


@dataclass
class World:
    chances: Floats  # the row's expected score against the column
    pair_luck: float  # the share of the random variance that is common to both games of a seed

    @classmethod
    def draw(
        cls, rng: np.random.Generator, versions: int, cycles: bool, pair_luck: float = 0.0
    ) -> "World":
        own = [float(FIRST_ELO)]
        while len(own) < versions:
            own.append(max(own) + rng.normal(*CHANGE))
        elo = np.array([*BUILT_IN_ELO, *own])
        style = rng.uniform(0, 2 * np.pi, len(elo))
        lead = elo[:, None] - elo + cycles * CYCLE_ELO * np.sin(style[:, None] - style)
        return cls(expit(lead / ELO_PER_LOGIT), pair_luck)

    def limit_elo(self, meetings: Floats) -> Floats:
        """The ratings that endless games in these proportions would give.

        Without cycles these are the true strengths, whatever the proportions.
        """
        size = len(meetings)
        points = 1e6 * meetings * self.chances[:size, :size]
        strength = Strengths(points, np.zeros(size, int)).strength
        return np.asarray(ELO_PER_LOGIT * (strength - strength[0]))

    def round_robin(self, games: int, rng: np.random.Generator) -> Floats:
        """The strengths that a round robin of this many independent games finds."""
        size = len(self.chances)
        each = round(games / (size * (size - 1) / 2))
        wins = np.triu(rng.binomial(each, self.chances), 1).astype(float)
        return Strengths(wins + np.tril(each - wins.T, -1), np.zeros(size, int)).strength


class SimulatedLeague:
    def __init__(
        self, world: World, rng: np.random.Generator, min_games: int = 1000, levels: int = 0
    ) -> None:
        """In the `world`, any `levels` stand between the built-in bots and the versions."""
        self._world, self._rng = world, rng
        self.record = LeagueRecord("bot-0", [], Conditions("{}", 1), min_games, 10.0)
        self._rounds: list[tuple[Ints, Ints, Floats]] = []
        self.total_games = 0
        for number in range(len(BUILT_IN_ELO)):
            self._enrol(f"bot-{number}", f"bot-{number}")
        for level in range(1, levels + 1):
            self._enrol(f"level-{level}", f"level-{level}").level = level
        size = len(self.record.members)
        self.schedule = Schedule(Lineup(self.record), np.zeros((size, size)), np.zeros(size))

    def add(self) -> None:
        self._enrol(f"mine-{len(self.record.family('mine')) + 1}", "mine")
        self.schedule.enrol(Lineup(self.record))

    def play(self, stages: tuple[str, ...] | None = None) -> None:
        """Until it is settled, or has passed these stages."""
        while (agenda := self.schedule.agenda()).needs and agenda.stage in (stages or agenda.stage):
            pairs = self.schedule.next_round(agenda, self._rng)
            shared, own = self._rng.normal(size=(len(pairs), 1)), self._rng.normal(size=pairs.shape)
            luck = self._world.pair_luck**0.5 * shared + (1 - self._world.pair_luck) ** 0.5 * own
            first_won = ndtr(luck) < self._world.chances[pairs[:, :1], pairs[:, 1:]]
            a, b, score = pairs.ravel(), pairs[:, ::-1].ravel(), 1.0 * (first_won ^ [0, 1]).ravel()
            self.schedule.begin(a, b)
            self.schedule.finish(a, b, score, 0.0)
            self._rounds.append((a, b, score))
            self.total_games += len(score)

    def games(self) -> pd.DataFrame:
        a, b, score = map(np.concatenate, zip(*self._rounds, strict=True))
        names = pd.Index(self.schedule.lineup.names)
        bot_a, bot_b = (pd.Categorical.from_codes(side, names) for side in (a, b))
        seed = np.arange(len(score)) // 2
        return pd.DataFrame({"bot_a": bot_a, "bot_b": bot_b, "score_a": score, "seed": seed})

    def _enrol(self, name: str, family: str) -> Member:
        member = Member(name, family, datetime.now(UTC), built_in=family != "mine")
        self.record.members.append(member)
        return member


class Trial(NamedTuple):
    games: int
    regret: float  # how many Elo the version that it names is behind the best
    round_robin_regret: float  # the same, for a round robin of three times as many games
    is_best: bool
    round_robin_is_best: float
    newcomer_margin: float  # half its 95% interval after 1,000 games, against the other versions
    anchored_margin: float  # the same, against the anchor
    coverage: float  # the share of the final intervals that hold the true rating


def trial(seed: int, versions: int, cycles: bool, pair_luck: float = 0.0) -> Trial:
    """Each version arrives once the last has been placed, and the top is settled at the end.

    The best version is the one that an endless round robin would put first.
    """
    rng = np.random.default_rng(seed)
    world = World.draw(rng, versions, cycles, pair_luck)
    league, first = SimulatedLeague(world, rng), len(BUILT_IN_ELO)
    for _ in range(versions):
        league.play(BEFORE_THE_TOP)
        league.add()
        league.play(PLACING)
    *others, newcomer = (names := league.schedule.lineup.names)[first:]
    placed = rate(league.games(), names[0])
    margin = placed.margin_of({newcomer: 1.0, **dict.fromkeys(others, -1 / len(others))})
    league.play()

    table = rate(league.games(), names[0]).table.set_index("bot").loc[names]
    limit = world.limit_elo(league.schedule.points + league.schedule.points.T)
    true = world.limit_elo(1 - np.eye(len(names)))[first:]
    regret = true.max() - true[table["elo"].to_numpy()[first:].argmax()]
    peers = [world.round_robin(3 * league.total_games, rng) for _ in range(ROUND_ROBINS)]
    regrets = true.max() - true[np.array(peers)[:, first:].argmax(axis=1)]
    return Trial(
        league.total_games,
        regret,
        regrets.mean(),
        regret == 0,
        (regrets == 0).mean(),
        margin,
        placed.margin_of({newcomer: 1.0, names[0]: -1.0}),
        ((table["low"] <= limit) & (limit <= table["high"])).iloc[1:].mean(),
    )

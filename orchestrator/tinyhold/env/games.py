"""Which games an environment plays."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from orchestrator.errors import ArenaError
from orchestrator.game import Setup, check_seed
from orchestrator.installed import load_game
from orchestrator.studies.drills.freezing import find_drill
from orchestrator.studies.drills.naming import DrillName
from orchestrator.tinyhold.drill_match import DrillMatch
from orchestrator.tinyhold.env.opponents import Opponents, Pool
from orchestrator.tinyhold.match import Bots, Match
from orchestrator.tinyhold.setups import engine_for
from orchestrator.tournament.options import check_range, make_conditions
from orchestrator.tournament.plan import MapNames, find_maps

DEFAULT_OPPONENT = "expert"
# Far above the seeds that tournaments begin with, so that a rating is on games not trained on.
SEEDS = (2**32, 2**53)

Reward = Callable[[Match, int], float]


@dataclass
class Games:
    """The options that all environments share; docs/learning.md describes them."""

    opponent: Opponents | Pool | None = None
    map: MapNames | None = None
    drill: DrillName | None = None
    side: int | None = None
    rules: str | Path | None = None
    max_ticks: int | None = None
    online: bool = False
    reward: Reward | None = None
    render_mode: str | None = None
    flat: bool = False
    masks: bool = False

    def __post_init__(self) -> None:
        game, usual = load_game("tinyhold"), None
        if self.render_mode not in (None, "rgb_array"):
            raise ArenaError(f"The only render_mode is 'rgb_array', not {self.render_mode!r}.")
        if self.masks and not self.flat:
            raise ArenaError("`masks=True` goes with `flat=True`.")
        if self.side is not None:
            check_range("`side`", self.side, 0, 1)
        if self.drill is None:
            self.maps = find_maps(game, self.map)
            self.conditions = make_conditions(game, self.rules, self.max_ticks, online=self.online)
        else:
            found = find_drill(game, self.drill, self.map, self.rules, self.max_ticks, self.online)
            self.conditions, self.maps, usual = found.conditions, list(found.maps), found.opponent
        if self.conditions.teams:
            raise ArenaError("The environments are for games of two players, not of teams.")
        if self.side is None and self.conditions.drill:
            self.side = self.conditions.drill.side
        opponent = (usual or DEFAULT_OPPONENT) if self.opponent is None else self.opponent
        self.pool = opponent if isinstance(opponent, Pool) else Pool(opponent)

    def setup(self, map_number: int, seed: int) -> Setup:
        check_seed(seed)
        return Setup(self.maps[map_number], seed, self.conditions)

    def match(self, setup: Setup, bots: Bots) -> Match:
        if self.conditions.drill:
            return DrillMatch.of_setup(setup, bots)
        return Match.of(engine_for(setup), bots)

    def samples(self) -> list[Match]:
        """A game on each map, from which to take the sizes of the spaces."""
        return [self.match(self.setup(n, 0), [None, None]) for n in range(len(self.maps))]

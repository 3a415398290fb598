"""Staging and scoring one game of a drill, for tournaments and in the caller's own process."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

import msgspec

from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.layout import Layout
from core_ext.tinyhold.referee import Referee
from core_ext.tinyhold.rules import RuleBook
from orchestrator.drill import checked_score, new_drill, running_drill
from orchestrator.game import Setup, check_seed
from orchestrator.tinyhold.drill import Drill
from orchestrator.tinyhold.maps import blank_size
from orchestrator.tinyhold.match import Bots, Match, blank_start
from orchestrator.tinyhold.position import engine_at, position_of
from orchestrator.tinyhold.rules import Catalog, rule_book
from orchestrator.tinyhold.setups import layout_for

if TYPE_CHECKING:
    from orchestrator.replay.replay import Replay
    from orchestrator.studies.drills.naming import DrillName


class Staged:
    """A drill that has set its position. It judges copies of the game, so it cannot change it."""

    def __init__(self, setup: Setup) -> None:
        frozen = setup.conditions.drill
        assert frozen
        self._name, self.drill = frozen.name, new_drill(frozen, Drill)
        match = Match.of(
            engine_at(frozen.position, setup, {}) if frozen.position else _beginning(setup)
        )
        with running_drill(self._name):
            # Not Random(seed), whose numbers a bot could draw too.
            self.drill.stage(match, Random(f"drill {setup.seed}"))
        self.position = position_of(match.engine)

    def attach(self, referee: Referee, engine: Engine) -> None:
        if type(self.drill).is_over is not Drill.is_over:
            referee.is_over = partial(self._is_over, engine)

    def score(self, engine: Engine, side: int) -> float:
        with running_drill(self._name):
            score = checked_score(self._name, self.drill.score(Match.of(engine.clone())))
        return score if side == self.drill.side else 1 - score

    def _is_over(self, engine: Engine) -> bool:
        with running_drill(self._name):
            return bool(self.drill.is_over(Match.of(engine.clone())))


def _beginning(setup: Setup) -> Engine:
    conditions = setup.conditions
    if setup.map.content is None and (size := blank_size(setup.map.name)):
        layout, book = _blank(size, conditions.rules)
    else:
        layout, book = layout_for(setup), rule_book(conditions.rules)
    return Engine(book, layout, setup.seed, conditions.max_ticks, conditions.online)


@lru_cache(maxsize=4)
def _blank(size: int, rules: str) -> tuple[Layout, RuleBook]:
    layout, catalog = blank_start(size, 2, msgspec.json.decode(rules, type=Catalog))
    return layout, RuleBook(catalog)


class DrillMatch(Match):
    """One game of a drill. With the same seed and bots, it is the game that a tournament plays.

    Without `bots`, the drill's opponent is seated if it has one, and other slots wait for commands.
    """

    def __init__(
        self,
        drill: DrillName,
        seed: int = 0,
        *,
        bots: Bots | None = None,
        map: str | None = None,
        rules: str | Path | None = None,
        online: bool = False,
    ) -> None:
        # Imported here, since every bot imports this module, and these are slow.
        from orchestrator.installed import load_game
        from orchestrator.studies.drills.freezing import find_drill

        maps = None if map is None else [map]
        found = find_drill(load_game("tinyhold"), drill, maps, rules, online=online)
        self._opponent = found.opponent
        self._begin(Setup(found.maps[0], seed, found.conditions), bots)

    @classmethod
    def of_setup(
        cls, setup: Setup, bots: Bots | None = None, opponent: str | None = None
    ) -> DrillMatch:
        match = cls.__new__(cls)
        match._opponent = opponent
        match._begin(setup, bots)
        return match

    @property
    def side(self) -> int:
        """The side that the drill is about."""
        return self._staged.drill.side

    @property
    def position(self) -> bytes:
        """What the drill staged, as a run stores it."""
        return self._staged.position

    def again(self, seed: int, bots: Bots | None = None) -> DrillMatch:
        """A new game of the same drill. This is quicker than naming the drill again."""
        return self.of_setup(replace(self._setup, seed=seed), bots, self._opponent)

    def score(self, side: int | None = None) -> float:
        """The drill's score as the game stands. The two sides' scores add up to 1."""
        return self._staged.score(self.engine, self.side if side is None else side)

    def watch(self, ticks: int | None = None) -> Replay:
        from orchestrator.replay.replay import verdict  # here, since it is slow to import

        replay = super().watch(ticks)
        if self.outcome is None:
            return replay
        return replace(replay, verdict=verdict(replay.sides, "drill", self.score(0)))

    def clone(self, bots: Bots | None = None) -> DrillMatch:
        copy = type(self).__new__(type(self))
        vars(copy).update(vars(self))
        copy._adopt(self.engine.clone(), bots)
        return copy

    def _begin(self, setup: Setup, bots: Bots | None) -> None:
        check_seed(setup.seed)
        self._setup, self._staged = setup, Staged(setup)
        engine = engine_at(self._staged.position, setup, {})
        if bots is None and self._opponent:
            slots = range(engine.players)
            bots = [None if slot % 2 == self.side else self._opponent for slot in slots]
        self._adopt(engine, bots)

    def _seated(self) -> Referee:
        referee = super()._seated()
        if referee.is_over is None:
            self._staged.attach(referee, self.engine)
        return referee

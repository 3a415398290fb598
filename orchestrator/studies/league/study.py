"""Plays a league: chooses games, follows what other processes add, and rests when it is settled."""

from __future__ import annotations

import math
import time
from collections.abc import Generator, Iterator
from dataclasses import replace

import msgspec
from numpy.random import default_rng

from orchestrator.errors import BotError
from orchestrator.game import MAX_SEED
from orchestrator.progress import Progress
from orchestrator.store.league import KIND, changing_league, league_stamp, read_league
from orchestrator.store.manifest import StudyRecord
from orchestrator.studies.league.agenda import Lineup
from orchestrator.studies.league.entrants import Entrants
from orchestrator.studies.league.schedule import Schedule
from orchestrator.studies.league.standings import Standings
from orchestrator.studies.league.tally import tally
from orchestrator.studies.study import Study
from orchestrator.text import inert
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.entrant import Entrant
from orchestrator.tournament.bots.versions.first_game import Checker
from orchestrator.tournament.labels import conditions_hash
from orchestrator.tournament.plan import GameSpec, Plan

POLL_SECONDS = 0.25  # how often a resting league looks for newcomers


class LeagueStudy(Study):
    """It keeps nothing but the games, from which it finds again what is left to do."""

    kind = KIND

    def __init__(
        self, arena: Arena, checker: Checker, waits: bool, deadline: float, max_games: int
    ) -> None:
        super().__init__(arena, 0)
        self._waits, self._deadline, self._max_games = waits, deadline, max_games
        with changing_league(arena.path) as record:
            for member in record.members:
                member.problem = ""  # its cause may have been mended
        lineup, conditions = Lineup(record), conditions_hash(arena.game, record.conditions)
        points, seconds, self._seed = tally(arena.run(), lineup.names, conditions)
        if len(arena) and not points.any():
            arena.notify(
                "This release simulates the game differently, so the ratings start afresh. "
                "Every version and every earlier game is kept."
            )
        self._record, self._schedule = record, Schedule(lineup, points, seconds)
        self._numbers = {name: number for number, name in enumerate(lineup.names)}
        self._entrants = Entrants(arena, checker)
        self._stamp: object = None
        self._task, self._begun, self._has_subset = "", 0, False

    def play(self) -> Generator[Progress, None, None]:
        while self._may_begin():
            self._follow_record()
            if self._schedule.agenda().needs:
                yield from self._play_while_needed()
            elif self._waits:
                yield from self._rest()
            else:
                return

    def _play_while_needed(self) -> Iterator[Progress]:
        numbers = self._numbers
        try:
            for _, row in self.results(self._specs()):
                a, b = numbers[row.bot_a], numbers[row.bot_b]
                self._schedule.finish(a, b, row.score_a, row.cpu_seconds)
                yield self.progress(self._task)
        except BotError as error:
            self._entrants.blame(error)
        self._entrants.set_aside_withdrawn()
        self._schedule.forget_unfinished()
        self._begun = self.done

    def _specs(self) -> Iterator[GameSpec]:
        """Round after round, while the games of the last are still being played."""
        while pairs := self._next_round():
            for a, b in pairs:
                if self.arena.withdrawn or not self._may_begin():
                    return
                if self._has_news():
                    break
                names, get = self._schedule.lineup.names, self._entrants.get
                if (first := get(names[a])) and (second := get(names[b])):
                    self._schedule.begin(a, b)
                    self._schedule.begin(b, a)
                    yield from self._pair(first, second)

    def _next_round(self) -> list[list[int]]:
        self._follow_record()
        agenda = self._schedule.agenda()
        pairs: list[list[int]] = self._schedule.next_round(agenda, default_rng(self._seed)).tolist()
        if pairs:
            lacking = sum(need.games for need in agenda.needs if need.games < math.inf)
            self.total = min(self._begun + max(int(lacking), 2 * len(pairs)), self._max_games)
            self._task = agenda.task
        return pairs

    def _pair(self, first: Entrant, second: Entrant) -> Plan:
        """Every pair has a seed of its own, and the seeds take the maps in turn."""
        maps, seed = self._record.maps, self._seed
        self._seed, self._begun = seed + 1, self._begun + 2
        plan = Plan([(first, second)], maps, range(seed, seed + 1), self._record.conditions)
        if not self._has_subset:
            self._note_subset(plan)
        return replace(plan, maps=[maps[seed % len(maps)]])

    def _note_subset(self, plan: Plan) -> None:
        """Say which games are rated: all that today's simulation has played."""
        subset = msgspec.structs.replace(self.arena.subset(plan), bots=[], seed=0, seeds=MAX_SEED)
        if (study := StudyRecord(KIND, {KIND: subset}, {})) != self.arena.manifest.study:
            self.arena.note_study(study)
        self._has_subset = True

    def _rest(self) -> Iterator[Progress]:
        status = Standings.of(self.arena.run()).status
        self.arena.notify(inert(f"{status} Resting until a version is added; Ctrl-C stops."))
        self.total = self.done
        while not self._has_news():
            yield self.progress("Resting")
            time.sleep(POLL_SECONDS)

    def _has_news(self) -> bool:
        return league_stamp(self.arena.path) != self._stamp

    def _follow_record(self) -> None:
        if self._has_news():
            self._stamp, self._record = league_stamp(self.arena.path), read_league(self.arena.path)
            for member in self._record.members[len(self._numbers) :]:
                self._numbers[member.name] = len(self._numbers)
                self.arena.notify(inert(f"{member.name} has joined."))
            self._schedule.enrol(Lineup(self._record))

    def _may_begin(self) -> bool:
        return self._begun + 2 <= self._max_games and time.monotonic() < self._deadline

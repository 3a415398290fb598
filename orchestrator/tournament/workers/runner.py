"""Plays games with the engine in this process, and keeps their bots loaded from one to the next."""

import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from orchestrator.game import Game, Played
from orchestrator.store.records import GameRow, Logs, Record, Records, SeatRow, storable
from orchestrator.tournament.bots.frozen import FrozenVersion
from orchestrator.tournament.bots.seats.host import BotHost, Seated, allowance_of
from orchestrator.tournament.bots.seats.python_seat import Allowance
from orchestrator.tournament.bots.seats.seat import Aftermath, LoadedBot
from orchestrator.tournament.bots.seats.unfrozen_files import check_opened, check_pinned
from orchestrator.tournament.options import Limits
from orchestrator.tournament.workers.messages import Reply, Side, Task

# A batch is cut short at either limit, so that results keep reaching the disk.
BATCH_SECONDS, BATCH_BYTES = 1.5, 16 << 20
MAX_LOADED = 64  # bots, each with a process of its own


class Runner:
    """`is_interactive` lifts the limits of Python bots, and lets them use the terminal."""

    def __init__(
        self, game: Game, limits: Limits, is_interactive: bool = False, within: Path | None = None
    ) -> None:
        self._game, self._limits = game, limits
        self._allowance = Allowance(is_interactive=True) if is_interactive else allowance_of(limits)
        self.host = BotHost(game, within)
        self.versions: dict[str, FrozenVersion] = {}  # by digest; the caller adds what it needs
        # The key is the code's digest and a copy number, since a bot may have several seats in a
        # game. The most recently used comes last.
        self._loaded: dict[tuple[str, int], LoadedBot] = {}

    def close(self) -> None:
        try:
            while self._loaded:
                self._loaded.popitem()[1].close()
        finally:
            self.host.close()

    def play(self, tasks: Sequence[Task]) -> Reply:
        results: list[Record] = []
        started, size = time.monotonic(), 0
        for task in tasks:
            results.append(record := self.play_game(task))
            size += record.size
            is_full = size > BATCH_BYTES or time.monotonic() - started > BATCH_SECONDS
            if is_full or record.fatal_slots:  # the driver may now withdraw that bot
                break
        return Reply(Records.of(results), time.monotonic() - started)

    def play_game(self, task: Task, is_retry: bool = False) -> Record:
        started = time.process_time()
        sides = task.sides * (2 if task.setup.conditions.teams else 1)
        seats = []
        for slot, side in enumerate(sides):
            number = sum(other.code == side.code for other in sides[:slot])
            seats.append(Seated(self._load(side, number), side.settings))
        try:
            played, aftermaths = self.host.play(task.setup, seats)
        except BaseException:
            while self._loaded:  # some are in mid-game
                self._loaded.popitem()[1].close()
            raise
        if not is_retry and any(after.maybe_external for after in aftermaths):
            return self.play_game(task, is_retry=True)
        for side, after in zip(sides, aftermaths, strict=True):
            check_pinned(side.label, self.versions[side.code])
            check_opened(side.label, self.versions[side.code], after.opened)
        for seat in played.seats:
            if (seat.error or "").startswith("The bot timed out"):  # that turn was never counted
                seat.think_seconds = max(seat.think_seconds, self._limits.turn_timeout)
        return self._record(task, played, aftermaths, started)

    def _load(self, side: Side, number: int) -> LoadedBot:
        if (bot := self._loaded.pop((side.code, number), None)) is None:
            self._make_room()
            allowance = self._allowance._replace(observer=side.observer)
            bot = self.host.load(side.label, self.versions[side.code], self._limits, allowance)
        self._loaded[side.code, number] = bot
        return bot

    def _make_room(self) -> None:
        """Unload the least recently used bots. The last three may be seated in the current game."""
        while len(self._loaded) > 3 and (
            len(self._loaded) >= MAX_LOADED or psutil.virtual_memory().percent > 80
        ):
            self._loaded.pop(next(iter(self._loaded))).close()

    def _record(
        self, task: Task, played: Played, aftermaths: Sequence[Aftermath], started: float
    ) -> Record:
        game_id, (a, b), setup = task.game_id, task.sides, task.setup
        seats = [
            SeatRow(
                game_id,
                slot,
                side.label,
                side.fingerprint,
                seat.think_seconds,
                seat.rejected_commands,
                seat.error and storable(seat.error),
                tuple(seat.totals),
            )
            for slot, (seat, side) in enumerate(zip(played.seats, (a, b, a, b), strict=False))
        ]
        logs = Logs.of(played.logs) if played.logs else None
        row = GameRow(
            game_id=game_id,
            game=self._game.name,
            map=task.map_label,
            seed=setup.seed,
            bot_a=a.label,
            bot_b=b.label,
            score_a=played.score_a,
            outcome=played.outcome,
            ticks=played.ticks,
            unit_ticks=played.unit_ticks,
            state_hash=played.state_hash,
            cpu_seconds=time.process_time() - started + sum(s.cpu_seconds for s in played.seats),
            fingerprint_a=a.fingerprint,
            fingerprint_b=b.fingerprint,
            repeatable=a.repeatable and b.repeatable and not setup.conditions.realtime,
            conditions=task.conditions_hash,
            rules_hash=task.rules_hash,
            sim_version=self._game.sim_version,
        )
        return Record(
            row,
            seats,
            played.timeline.tobytes(),
            played.commands,
            logs,
            output=[(slot, seat.output) for slot, seat in enumerate(played.seats) if seat.output],
            fatal_slots=[slot for slot, seat in enumerate(played.seats) if seat.fatal],
            files=[(slot, after.files) for slot, after in enumerate(aftermaths) if after.files],
            sought=[(slot, after.sought) for slot, after in enumerate(aftermaths) if after.sought],
        )

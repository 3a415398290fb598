"""Plays games in this process."""

import time
import traceback
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, chdir
from functools import partial
from pathlib import Path
from typing import NoReturn

from orchestrator.bot import BaseBot, Parameter
from orchestrator.errors import ArenaError
from orchestrator.game import WATCH_CALLS, WATCH_SLOT, Game, Played, Player
from orchestrator.store.records import GameRow, LogRow, Record, SeatRow
from orchestrator.tournament.bots.code import Code, Opened, Settings, kind_named
from orchestrator.tournament.bots.in_place import check_unchanged
from orchestrator.tournament.bots.sandbox import seed_generators
from orchestrator.tournament.options import Limits
from orchestrator.tournament.workers.memory import hoarder, ran_out
from orchestrator.tournament.workers.messages import (
    WATCH_GAME,
    WATCH_IMPORTING,
    Faults,
    Reply,
    Task,
)

BATCH_SECONDS = 1.5  # after which a batch is cut short, so that results keep reaching the disk
MAX_TEXT = 8000  # characters of an error or a logged text
HOARDED = "MemoryError: the bot held more than half of the memory limit, and its opponent ran out"
OUR_FRAMES = ("orchestrator/", "core_ext/", "<frozen")


class Runner:
    def __init__(self, game: Game, folder: Path, watch: memoryview, limits: Limits) -> None:
        self._limits = limits
        self._game, self._folder, self._watch = game, folder, watch
        self._codes: dict[str, Code] = {}
        self._opened: dict[str, Opened] = {}
        self._exits = ExitStack()
        self._fresh = True

    def close(self) -> None:
        self._exits.close()

    def inspect(self, name: str, code: Code) -> dict[str, Parameter]:
        self._codes[code.digest] = code
        return self._open(name, code.digest, slot=0).parameters()

    def play(self, tasks: Sequence[Task], codes: Sequence[Code], faults: Faults) -> Reply:
        self._codes |= {code.digest: code for code in codes}
        results: list[Record | str] = []
        started, spent = time.monotonic(), False
        for index, task in enumerate(tasks):
            self._watch[WATCH_GAME] = index
            record = self._play(task, faults.get(index, {}))
            spent = any(ran_out(seat.error) for seat in record.seats)
            # Memory that earlier games leaked is not this game's fault: it gets a new process.
            if self._fresh or not spent:
                results.append(record)
            self._fresh = spent
            if spent or time.monotonic() - started > BATCH_SECONDS:
                break
        return Reply(results, time.monotonic() - started, faults, spent)

    def _play(self, task: Task, faults: Mapping[int, str]) -> Record:
        started = time.process_time()
        players: list[Player] = []
        seated: tuple[list[object], ...] = [], []  # by side
        for slot in range(4 if task.setup.conditions.teams else 2):
            side = task.sides[slot % 2]
            if any(other % 2 == slot % 2 for other in faults):
                players.append(_forfeit)
            else:
                opened = self._open(side.label, side.code, slot)
                players.append(partial(_seat, opened, side.settings, seated[slot % 2]))
        seed_generators(task.setup.seed)
        with chdir("."):  # back from wherever a bot goes
            played = self._game.play(task.setup, players, self._watch)
        self._watch[WATCH_SLOT] = -1
        if (
            not faults
            and (culprit := hoarder(played, seated, self._limits.memory_limit)) is not None
        ):
            return self._play(task, {culprit: HOARDED})
        for slot, reason in faults.items():
            for seat in played.seats[slot % 2 :: 2]:
                seat.error = reason
        return self._record(task, played, started)

    def _open(self, name: str, digest: str, slot: int) -> Opened:
        code, watch = self._codes[digest], self._watch
        check_unchanged(name, code.details.get("in_place", {}))
        if digest not in self._opened:
            watch[WATCH_CALLS] += 1
            watch[WATCH_SLOT], watch[WATCH_IMPORTING] = slot, True
            try:
                code.unpack(self._folder / digest)
                kind = kind_named(code.kind)
                opening = kind.open_code(code, self._folder / digest, self._game, self._limits)
                self._opened[digest] = self._exits.enter_context(opening)
            except ArenaError as error:
                raise ArenaError(f"The bot {name} cannot be loaded. {error}") from None
            except (Exception, SystemExit):
                cause = self._tidy(traceback.format_exc(), digest)
                raise ArenaError(f"The bot {name} cannot be loaded.\n{cause}") from None
            finally:
                watch[WATCH_SLOT], watch[WATCH_IMPORTING] = -1, False
        return self._opened[digest]

    def _record(self, task: Task, played: Played, started: float) -> Record:
        game_id, (a, b), setup = task.game_id, task.sides, task.setup
        seats = [
            SeatRow(
                game_id,
                slot,
                side.label,
                side.fingerprint,
                seat.think_seconds,
                seat.rejected_commands,
                seat.error and self._tidy(seat.error, side.code),
                tuple(seat.totals),
            )
            for slot, (seat, side) in enumerate(zip(played.seats, (a, b, a, b), strict=False))
        ]
        logs: list[LogRow] = [
            (game_id, slot, tick, _storable(name), None, _storable(value))
            if isinstance(value, str)
            else (game_id, slot, tick, _storable(name), float(value), None)
            for slot, tick, name, value in played.logs
        ]
        timeline = played.timeline.tobytes()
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
        output = [(slot, seat.output) for slot, seat in enumerate(played.seats) if seat.output]
        fatal = [slot for slot, seat in enumerate(played.seats) if seat.fatal]
        return Record(row, seats, timeline, played.commands, logs, output, fatal)

    def _tidy(self, error: str, digest: str) -> str:
        """A traceback without the arena's frames or folders, which differ from worker to worker."""
        lines, hidden = [], False
        for line in error.replace(f"{self._folder / digest}/", "").rstrip().split("\n"):
            if not line.startswith("    "):
                hidden = line.startswith('  File "') and any(part in line for part in OUR_FRAMES)
            if not hidden:
                lines.append(line)
        return _storable("\n".join(lines))


def _seat(opened: Opened, settings: Settings, seated: list[object]) -> BaseBot:
    seated.append(bot := opened.seat(settings))
    return bot


def _forfeit() -> NoReturn:
    raise ArenaError("forfeited")


def _storable(text: str) -> str:
    if len(text) > MAX_TEXT:
        text = f"{text[: MAX_TEXT // 2]} [...] {text[-MAX_TEXT // 2 :]}"
    return text.encode(errors="backslashreplace").decode()

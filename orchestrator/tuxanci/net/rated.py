"""Rated duels in real time, in which outside clients have seats."""

import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial

from core_ext.tuxanci.engine import Engine
from core_ext.tuxanci.names import FIRE, SWITCH
from core_ext.tuxanci.referee import Referee
from core_ext.tuxanci.view import View
from orchestrator.bot import Remote
from orchestrator.errors import ArenaError
from orchestrator.game import Pace, Setup
from orchestrator.outside.process import BotProcess
from orchestrator.program import Program
from orchestrator.seating import show_life
from orchestrator.system.ports import reserved
from orchestrator.system.time_limit import TimeLimit
from orchestrator.tuxanci.arenas import for_download
from orchestrator.tuxanci.net.door import LOOPBACK, Door
from orchestrator.tuxanci.net.pacing import tick_times
from orchestrator.tuxanci.net.server import Server
from orchestrator.tuxanci.rules import TICK_SECONDS
from orchestrator.tuxanci.setups import engine_for

MAX_WAITING = 8  # actions that came early, and wait for a later tick


class ClientSeat(Remote):
    """One game of one outside client. Its actions wait here for their tick."""

    def __init__(self, program: Program, settings: Mapping[str, float]) -> None:
        self.program, self.settings = program, settings
        self.waiting: deque[int] = deque()
        self.trouble: str | None = None  # completes "The bot ..."

    def on_start(self, view: View) -> None:
        pass

    def on_turn(self, view: View) -> None:
        """Give at most one move and then one fire or switch, as a Python bot may in a tick."""
        if self.waiting and self.waiting[0] not in (FIRE, SWITCH):
            view.move(self.waiting.popleft())
        if self.waiting and self.waiting[0] in (FIRE, SWITCH):
            (view.fire if self.waiting.popleft() == FIRE else view.switch)()


class _DuelServer(Server):
    """Each seat has its own port, so that no client can take the other's tux."""

    def __init__(self, engine: Engine, doors: Mapping[int, Door], seats: Mapping[int, ClientSeat]):
        super().__init__(engine, list(doors.values()), max_players=len(engine.slots))
        self.names |= {slot: f"slot{slot}" for slot in engine.slots}
        self._unclaimed = {door: slot for slot, door in doors.items()}
        self._seats = seats

    def count(self) -> int:
        return len(self.names) - len(self._unclaimed)

    def free_slot(self, door: Door) -> int | None:
        return self._unclaimed.pop(door, None)

    def on_join(self, slot: int) -> None:
        """Nobody gets `init` until all are here, so that they start together."""
        if not self._unclaimed:
            for player in self.players:
                super().on_join(player)

    def keep_time(self) -> None:
        if self._unclaimed:  # a client need not ping before its `init`
            for peer in self.players.values():
                peer.heard = self._clock()
        super().keep_time()

    def on_action(self, slot: int, action: int) -> None:
        seat = self._seats[slot]
        if len(seat.waiting) < MAX_WAITING and not self._unclaimed:
            seat.waiting.append(action)
        else:
            seat.refused += 1

    def on_leave(self, slot: int, why: str) -> None:
        self._seats[slot].trouble = why


class _Table:
    """The server and the clients' processes of one duel."""

    def __init__(
        self,
        setup: Setup,
        engine: Engine,
        seats: Mapping[int, ClientSeat],
        exits: ExitStack,
        on_wait: Callable[[], None],
    ) -> None:
        self._seats, self._on_wait = seats, on_wait
        ports = {slot: seat.program.entry.port or 0 for slot, seat in seats.items()}
        if len(fixed := list(filter(None, ports.values()))) > len(set(fixed)):
            raise ArenaError(f"Both clients connect to port {fixed[0]}. Give one of them {{port}}.")
        exits.enter_context(reserved(fixed, on_wait))
        arena = for_download(setup.map, setup.seed)
        doors = {
            slot: exits.enter_context(closing(Door((LOOPBACK, port), *arena)))
            for slot, port in ports.items()
        }
        self._processes: dict[int, BotProcess] = {}
        exits.callback(self._end_processes)
        self._server = exits.enter_context(closing(_DuelServer(engine, doors, seats)))
        for slot, seat in seats.items():
            self._processes[slot] = BotProcess(seat.program, seat.settings, doors[slot].address[1])

    def gather(self) -> None:
        """Wait until all have joined, or one has failed to."""
        time_limit = {
            slot: TimeLimit(process.activity, self._seats[slot].program.start_timeout)
            for slot, process in self._processes.items()
        }
        while absent := self._seats.keys() - self._server.players.keys():
            for slot in absent:
                if time_limit[slot].is_spent():
                    seconds = self._seats[slot].program.start_timeout
                    self._seats[slot].trouble = f"did not join within {seconds:g} seconds"
            if not self.serve_until(time.monotonic() + TICK_SECONDS / 5):
                return

    def serve_until(self, deadline: float) -> bool:
        """False once a client has failed."""
        self._on_wait()
        self._server.serve_until(deadline)
        for slot, seat in self._seats.items():
            process = self._processes[slot]
            if not seat.error and (trouble := process.ending() or seat.trouble):
                seat.error = f"The bot {trouble}.{process.tail()}"
        return not any(seat.error for seat in self._seats.values())

    def _end_processes(self) -> None:
        for slot, process in self._processes.items():
            self._seats[slot].cpu_seconds = process.activity.cpu_seconds()
            process.ending(wait=4 * TICK_SECONDS)  # it has been sent `end`
            self._seats[slot].output = process.end()


def host_duel(
    setup: Setup, engine: Engine, referee: Referee, bots: Sequence[object], watch: memoryview
) -> None:
    if referee.failures:
        return
    seats = {slot: bot for slot, bot in enumerate(bots) if isinstance(bot, ClientSeat)}
    with ExitStack() as exits:
        table = _Table(setup, engine, seats, exits, partial(show_life, watch))
        table.gather()
        for due in tick_times():
            if engine.outcome or referee.failures or not table.serve_until(due):
                break
            referee.run(engine.tick + 1)
    for slot, seat in seats.items():
        if seat.error:
            referee.failures[slot] = ArenaError(seat.error)


class OutsideClient:
    """An entry of bots.toml as a Tuxánci player. It is started anew for each game."""

    def __init__(self, program: Program) -> None:
        if not program.entry.command:
            raise ArenaError(
                "A Tuxánci client connects to the arena: give it a command, not a url."
            )
        self._program = program

    def seat(self, settings: Mapping[str, float], realtime: bool) -> ClientSeat:
        return ClientSeat(self._program, settings)

    def find_pace(self, setup: Setup) -> Pace:
        return Pace(realtime=True, repeatable=False, reason="keeps its own clock, as clients do.")

    def seconds_per_tick(self, setup: Setup, realtime: bool) -> float:
        seat = self.seat({}, realtime)
        with ExitStack() as exits:
            _Table(setup, engine_for(setup), {0: seat}, exits, lambda: None).gather()
        if seat.error:
            raise ArenaError(seat.error)
        return TICK_SECONDS

    def close(self) -> None:
        pass

"""An entry of bots.toml as a TinyHold player. Its idle processes are kept for later games."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager

from core_ext.websocket import BotFailure
from orchestrator.errors import ArenaError
from orchestrator.game import Pace, Setup
from orchestrator.program import Program, Trial
from orchestrator.system.ports import reserved
from orchestrator.tinyhold.rules import rule_book
from orchestrator.tinyhold.setups import engine_for
from orchestrator.tinyhold.wire.host import pace_check, preload_trial
from orchestrator.tinyhold.wire.host.link import Link
from orchestrator.tinyhold.wire.host.seat import RemoteSeat

MAX_IDLE = 4  # enough for a bot that has every seat


class WebSocketBot:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._idle: list[Link] = []

    def seat(self, settings: Mapping[str, float], realtime: bool) -> RemoteSeat:
        link = next((link for link in self._idle if link.settings == settings), None)
        if link:
            self._idle.remove(link)
        return RemoteSeat(link or Link(self._program, settings), realtime, self._keep)

    def find_pace(self, setup: Setup) -> Pace:
        with self._spare_link() as link:
            link.wants_preload = False
            try:
                link.open(rule_book(setup.conditions.rules).catalog)
            except BotFailure as failure:
                raise ArenaError(link.explain(failure)) from None
            return pace_check.find_pace(link, setup)

    def try_preload(self, realtime: bool, repeatable: bool) -> Trial:
        with self._spare_link() as link:
            return preload_trial.try_preload(link, realtime, repeatable)

    def seconds_per_tick(self, setup: Setup, realtime: bool) -> float:
        with self._spare_link() as link:
            return pace_check.seconds_per_tick(link, engine_for(setup), setup.map.name, realtime)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _keep(self, link: Link) -> None:
        self._idle.append(link)
        if link.lease:
            link.lease.lend()
        if len(self._idle) > MAX_IDLE:
            self._idle.pop(0).close()

    @contextmanager
    def _spare_link(self) -> Iterator[Link]:
        ports = filter(None, [self._program.entry.port])
        with reserved(ports, lambda: None), closing(Link(self._program, {})) as link:
            yield link

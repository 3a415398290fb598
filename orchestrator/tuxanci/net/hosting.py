"""A free-standing server, with bots of our own among the players."""

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing

from core_ext.tuxanci.engine import MAX_PLAYERS, Engine
from core_ext.tuxanci.referee import Referee
from orchestrator.bot import account_of
from orchestrator.errors import ArenaError
from orchestrator.game import MapSource
from orchestrator.tuxanci.arenas import for_download, make_field
from orchestrator.tuxanci.bot import Bot
from orchestrator.tuxanci.net.door import LOOPBACK, Address, Door
from orchestrator.tuxanci.net.lines import wire_name
from orchestrator.tuxanci.net.master import PUBLISH, UNPUBLISH, tell_master
from orchestrator.tuxanci.net.pacing import tick_times
from orchestrator.tuxanci.net.server import Server
from orchestrator.tuxanci.rules import Rules

MAX_SERVER_NAME = 16  # bytes; with more, the status could pass the size of a datagram


class Host:
    """Listens as soon as it is created. `run` plays until `stop` is set, and then closes it."""

    def __init__(
        self,
        arena: MapSource,
        seed: int = 0,
        *,
        bots: Sequence[tuple[str, Bot]] = (),
        address: Address = (LOOPBACK, 0),
        rules: Rules = Rules(),  # noqa: B008 (frozen)
        name: str = "tinyhold-arena",
        max_players: int = MAX_PLAYERS,
        master: Address | None = None,
        notify: Callable[[str], None] = lambda text: None,
    ) -> None:
        if not len(bots) <= max_players <= MAX_PLAYERS:
            raise ArenaError(f"{len(bots)} bots do not fit in a game of {max_players} players.")
        if len(name.encode(errors="replace")) > MAX_SERVER_NAME or not name.isprintable():
            raise ArenaError(f"A server's name has up to {MAX_SERVER_NAME} bytes, on one line.")
        field = make_field(arena, seed)
        self.engine = Engine(field, seed, items=rules.items, max_items=rules.max_items)
        names = {self.engine.join(): wire_name(bot_name) for bot_name, _ in bots}
        self._bots = [bot for _, bot in bots]
        self._notify, self.stop = notify, threading.Event()
        with ExitStack() as exits:
            door = exits.enter_context(closing(Door(address, *for_download(arena, seed))))
            self.address = door.address
            server = Server(
                self.engine, [door], name.encode().decode("latin-1"), max_players, notify
            )
            self.server = exits.enter_context(closing(server))
            self.server.names |= names
            if master:
                tell_master(master, PUBLISH, self.address[1])
                exits.callback(tell_master, master, UNPUBLISH, self.address[1])
            self._exits = exits.pop_all()

    def run(self) -> None:
        with self._exits:
            referee = Referee(self.engine, self._bots)
            for due in tick_times():
                self.server.serve_until(due)
                if self.stop.is_set():
                    return
                referee.run(self.engine.tick + 1)
                while referee.failures:
                    slot, failure = referee.failures.popitem()
                    cause = account_of(failure)
                    self._notify(f"{self.server.names[slot]} failed, and stands still.\n{cause}")
                    referee.unseat(slot)

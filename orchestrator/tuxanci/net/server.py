"""The server's side of the protocol, for a game that players join and leave."""

import itertools
import random
import selectors
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from core_ext.tuxanci.engine import MAX_PLAYERS, Engine
from core_ext.tuxanci.names import DIRECTIONS, FIRE, SWITCH
from core_ext.tuxanci.staging import slot_with
from orchestrator.tuxanci.net import lines
from orchestrator.tuxanci.net.door import Address, Door
from orchestrator.tuxanci.net.lines import HALF_TUX, Line, datagram, words_of

RESEND_SECONDS = 0.1
MAX_SENDS = 31
MAX_STRANGERS = 1024  # the most peers that are remembered; others are still answered
TABLE_ROWS = 100
_STRANGERS_COMMANDS = ("hello", "status", "list", "echo")
_PLAYERS_COMMANDS = ("event", "check", "chat", "ping", "module", "end")


@dataclass
class Unchecked:
    data: bytes
    due: float
    sends: int = 1


@dataclass(eq=False)
class Peer:
    door: Door
    address: Address
    heard: float
    slot: int | None = None
    unchecked: dict[int, Unchecked] = field(default_factory=dict)

    def send(self, data: bytes) -> None:
        self.door.send(data, self.address)


class Server:
    """Its owner ticks the engine, and calls `serve_until` between two ticks."""

    def __init__(
        self,
        engine: Engine,
        doors: Sequence[Door],
        name: str = "tinyhold-arena",
        max_players: int = MAX_PLAYERS,
        notify: Callable[[str], None] = lambda text: None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.engine, self.doors, self._name, self._max_players = engine, doors, name, max_players
        self._notify, self._clock, self._started = notify, clock, clock()
        self.names: dict[int, str] = {}  # by slot
        self.players: dict[int, Peer] = {}  # by slot
        self._peers: dict[tuple[Door, Address], Peer] = {}
        self._departed: list[int] = []
        self._table: list[tuple[str, int]] = []
        self._sweep_at = self._started + 1
        self._checks = itertools.count(random.SystemRandom().randrange(lines.MAX_ID))
        self._selector = selectors.DefaultSelector()
        for door in doors:
            self._selector.register(door.udp, selectors.EVENT_READ, door)
        engine.take_news()

    def serve_until(self, deadline: float) -> None:
        self.tell_news()
        self.keep_time()
        while True:
            for key, _ in self._selector.select(max(deadline - self._clock(), 0)):
                with suppress(OSError):
                    for _ in range(64):  # a flood at one door must not stop the clock
                        self.receive(key.data, *key.data.udp.recvfrom(lines.MAX_BYTES))
            if self._clock() >= deadline:
                return

    def close(self) -> None:
        self.tell_news()
        for peer in self.players.values():
            peer.send(b"end\n")
        self._selector.close()

    def receive(self, door: Door, data: bytes, address: Address) -> None:
        peer = self._peers.get((door, address)) or Peer(door, address, self._clock())
        text = lines.first_line(data)
        allowed = _STRANGERS_COMMANDS if peer.slot is None else _PLAYERS_COMMANDS
        command = next(filter(text.startswith, allowed), None)
        if command is None:
            # Two servers that were made to greet each other would trade errors for ever.
            if not text.startswith("error"):
                peer.send(datagram("error", lines.BAD_COMMAND))
            return
        peer.heard = self._clock()
        if len(self._peers) < MAX_STRANGERS:
            self._peers[door, address] = peer
        rest = text.partition(" ")[2]
        words = words_of(rest)
        first = lines.number(words[0]) if words else None
        if peer.slot is None:
            self._answer_stranger(peer, command, words, data[: lines.MAX_BYTES])
        elif command == "event" and first in (*DIRECTIONS, FIRE, SWITCH):
            self.on_action(peer.slot, first)
        elif command == "check" and first is not None:
            peer.unchecked.pop(first, None)
        elif command == "chat" and words:
            message = f"{self.names[peer.slot]}:{rest}"
            self._send(Line("chat", (), message), self.players.values())
            self._notify(lines.readable(message))
        elif command == "end":
            self._drop(peer, "left the game")

    def _answer_stranger(self, peer: Peer, command: str, words: list[str], data: bytes) -> None:
        if command == "echo":
            peer.send(data)
        elif command == "status":
            status = {
                "name": self._name,
                "version": lines.VERSION,
                "clients": self.count(),
                "maxclients": self._max_players,
                "uptime": int(self._clock() - self._started),
                "arena": peer.door.arena_name,
            }
            peer.send("".join(f"{k}: {value}\n" for k, value in status.items()).encode("latin-1"))
        elif command == "list":
            count = lines.number(words[0]) if words else None
            rows = self._table + [("---", 0)] * TABLE_ROWS
            rows = rows[: TABLE_ROWS if count is None else min(max(count, 0), TABLE_ROWS)]
            if rows:
                peer.send(b"".join(datagram(*row) for row in rows))
        elif len(words) >= 2:
            if words[0] not in lines.VERSIONS:
                peer.send(datagram("error", lines.BAD_VERSION))
            elif (slot := self.free_slot(peer.door)) is None:
                peer.send(datagram("error", lines.FULL))
            else:
                self.names[slot] = words[1][: lines.MAX_NAME_BYTES]
                self.tell_news()
                peer.slot, self.players[slot] = slot, peer
                self._peers[peer.door, peer.address] = peer
                self.on_join(slot)

    def count(self) -> int:
        return len(self.names) - len(self._departed)

    def free_slot(self, door: Door) -> int | None:
        is_full = self.count() >= self._max_players or len(self.engine.slots) == MAX_PLAYERS
        self.tell_news()
        return None if is_full else self.engine.join()

    def on_join(self, slot: int) -> None:
        peer = self.players[slot]
        tux_id, x, y, *_ = self.engine.tux_fields(slot)
        start = Line("init", (tux_id, x + HALF_TUX, y + HALF_TUX, -1), peer.door.arena_name)
        self._send(start, [peer])
        for other in self.engine.slots:
            self._send(Line("newtux", self.engine.tux_fields(other), self.names[other]), [peer])
        for fields in self.engine.item_fields():
            self._send(Line("additem", fields), [peer])
        self._notify(f"{lines.readable(self.names[slot])} joined.")

    def on_action(self, slot: int, action: int) -> None:
        self.engine.act(slot, action)
        self.tell_news()

    def on_leave(self, slot: int, why: str) -> None:
        name, points = self.names[slot], self.engine.totals(slot)["points"]
        if points > 0:
            self._table = sorted([*self._table, (name, points)], key=lambda row: -row[1])
            del self._table[TABLE_ROWS:]
        self._departed.append(slot)
        self._notify(f"{lines.readable(name)} {why}, with a score of {points}.")

    def _drop(self, peer: Peer, why: str) -> None:
        del self._peers[peer.door, peer.address]
        if peer.slot is not None:
            del self.players[peer.slot]
            self.on_leave(peer.slot, why)

    def tell_news(self) -> None:
        for command, audience, fields in self.engine.take_news():
            name = self.names[slot_with(self.engine, fields[0])] if command == "newtux" else ""
            self._send(Line(command, fields, name), self._among(audience))

    def _among(self, audience: int) -> list[Peer]:
        return [peer for slot, peer in self.players.items() if audience >> slot & 1]

    def _send(self, line: Line, peers: Iterable[Peer]) -> None:
        check = None
        if line.command in lines.CHECKED:
            check = 2 * (next(self._checks) % (lines.MAX_ID // 2)) + 2  # objects have odd ids
            line = line._replace(numbers=(*line.numbers, check))
        data = line.encode()
        for peer in peers:
            peer.send(data)
            if check:
                peer.unchecked[check] = Unchecked(data, self._clock() + RESEND_SECONDS)

    def keep_time(self) -> None:
        """Resend what is due. Once a second, drop silent peers, resend the tuxes and ping."""
        now = self._clock()
        for peer in self.players.values():
            for check, waiting in list(peer.unchecked.items()):
                if waiting.due <= now:
                    peer.send(waiting.data)
                    waiting.due = max(waiting.due + RESEND_SECONDS, now)
                    waiting.sends += 1
                    if waiting.sends == MAX_SENDS:
                        del peer.unchecked[check]
        if now < self._sweep_at:
            return
        self._sweep_at += int(now - self._sweep_at) + 1
        for peer in list(self._peers.values()):
            if now - peer.heard > lines.SILENCE_SECONDS:
                peer.send(b"end\n")
                self._drop(peer, f"was silent for {lines.SILENCE_SECONDS:g} seconds")
        while self._departed:
            slot = self._departed.pop()
            self._send(Line("del", self.engine.tux_fields(slot)[:1]), self.players.values())
            self.engine.leave(slot)
            del self.names[slot]
        for slot, name in self.names.items():
            line = Line("newtux", self.engine.tux_fields(slot), name)
            self._send(line, self._among(self.engine.near_others(slot)))
        self._send(Line("ping"), self.players.values())

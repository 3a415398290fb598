"""Plays one of our bots on a server."""

import re
import select
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from core_ext.tuxanci.field import Field
from orchestrator.errors import ArenaError
from orchestrator.game import MapSource
from orchestrator.tuxanci import arena_file
from orchestrator.tuxanci.arenas import for_download, make_field
from orchestrator.tuxanci.bot import Bot
from orchestrator.tuxanci.net import lines
from orchestrator.tuxanci.net.client import Client
from orchestrator.tuxanci.net.door import DOWNLOAD_SECONDS, RECEIVE_BUFFER, Address
from orchestrator.tuxanci.net.pacing import tick_times

STATUS_TRIES = 20


def parse_address(text: str) -> Address:
    host, colon, port = text.strip().partition(":")
    if not host or (colon and not (re.fullmatch("[0-9]{1,5}", port) and 0 < int(port) < 65536)):
        raise ArenaError(f"{text!r} is not HOST or HOST:PORT, with a port from 1 to 65535.")
    return host, int(port or lines.PORT)


def join(
    address: Address,
    bot: Bot,
    name: str,
    *,
    arena: MapSource | None = None,
    seconds: float | None = None,
    seed: int = 0,
    notify: Callable[[str], None] = lambda text: None,
) -> int:
    """Play until the server ends the game, the time is up or Ctrl-C; returns the bot's score."""
    # Ask for the status from a separate port. The server sends `end` to a port that has been silent
    # for 5 seconds, as this one would be after a long download.
    with _connected(address) as link:
        address, served = link.getpeername(), _ask_arena(link)
    if arena is None:
        field = download_arena(address, served)
    elif (given := for_download(arena, seed)[0]) == served:
        field = make_field(arena, seed)
    else:
        raise ArenaError(f"The server plays the arena {served[:32]}, but --map is {given}.")
    with _connected(address) as link:
        client = Client(field, bot, name, partial(_send, link), notify, seed)
        began = time.monotonic()
        try:
            for due in tick_times():
                if client.ended or (seconds is not None and due - began > seconds):
                    break
                client.tick()
                _listen(link, due, client.receive)
        except KeyboardInterrupt:
            pass
        finally:
            _send(link, b"end\n")
    if client.ended:
        notify("The server has ended the game.")
    return client.engine.totals(0)["points"] if client.view else 0


@contextmanager
def _connected(address: Address) -> Iterator[socket.socket]:
    with socket.socket(type=socket.SOCK_DGRAM) as link:
        link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER)
        try:
            link.connect(address)  # from here on, only the server's datagrams arrive
        except (OSError, TypeError) as error:
            cause = getattr(error, "strerror", error)
            raise ArenaError(f"Cannot reach {address[0]}:{address[1]}: {cause}.") from None
        link.setblocking(False)
        yield link


def _send(link: socket.socket, data: bytes) -> None:
    with suppress(OSError):  # treated like a datagram lost on the way
        link.send(data)


def _listen(link: socket.socket, deadline: float, receive: Callable[[bytes], None]) -> None:
    while select.select([link], [], [], max(deadline - time.monotonic(), 0))[0]:
        with suppress(OSError):
            for _ in range(256):
                receive(link.recv(1024))
        if time.monotonic() >= deadline:
            return


def _ask_arena(link: socket.socket) -> str:
    status: dict[str, str] = {}
    for _ in range(STATUS_TRIES):
        _send(link, b"status\n")
        for _ in range(5):
            deadline = time.monotonic() + lines.SILENCE_SECONDS / STATUS_TRIES / 5
            _listen(link, deadline, lambda data: status.update(lines.parse_status(data)))
            if status.get("arena"):
                return status["arena"]
    host, port = link.getpeername()
    raise ArenaError(f"No Tuxánci server answers at {host}:{port}.")


def download_arena(address: Address, name: str) -> Field:
    deadline = time.monotonic() + DOWNLOAD_SECONDS
    try:
        with socket.create_connection(address, lines.SILENCE_SECONDS) as connection:
            connection.sendall(lines.datagram("GETARENA", name))
            with connection.makefile("rb") as stream:
                header = stream.readline(lines.MAX_BYTES)
                if not (found := re.fullmatch(rb"OK ([0-9]{1,12})\s*", header)):
                    raise ValueError(f"the server says {lines.first_line(header)!r}")
                if (size := int(found[1])) > arena_file.MAX_FILE_BYTES:
                    raise ValueError(f"it has more than {arena_file.MAX_FILE_BYTES >> 20} MB")
                content = bytearray()
                while len(content) < size:
                    if time.monotonic() > deadline or not (more := stream.read1(1 << 16)):
                        raise ValueError(f"only {len(content):,} of {size:,} bytes came")
                    content += more
        return Field(arena_file.parse(bytes(content[:size])).layout)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ArenaError(
            f"Cannot download the arena {name[:32]}: {cause}. Give its file with --map."
        ) from None

"""A server's port: UDP for the game, and TCP for downloading the arena."""

import errno
import socket
import socketserver
import threading
import time
from contextlib import suppress
from typing import Any

from orchestrator.errors import ArenaError
from orchestrator.tuxanci.net.lines import MAX_BYTES, SILENCE_SECONDS, first_line, words_of

Address = tuple[str, int]

LOOPBACK = "127.0.0.1"
MAX_DOWNLOADS = 32  # at once
DOWNLOAD_SECONDS = 120.0
RECEIVE_BUFFER = 1 << 20


class _Downloads(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = MAX_DOWNLOADS

    def __init__(self, address: Address, name: str, archive: bytes) -> None:
        super().__init__(address, socketserver.BaseRequestHandler)
        self._name, self._archive = name, archive
        self._room = threading.Semaphore(MAX_DOWNLOADS)

    def verify_request(self, request: Any, client_address: Any) -> bool:
        return self._room.acquire(blocking=False)

    def finish_request(self, request: Any, client_address: Any) -> None:
        with suppress(OSError):
            if words_of(first_line(_read_request(request))) == ["GETARENA", self._name]:
                request.settimeout(DOWNLOAD_SECONDS)
                request.sendall(b"OK %d\n" % len(self._archive))
                request.sendall(self._archive)
            else:
                request.sendall(b"[Error] Arena not found\n")
        self._room.release()


def _read_request(connection: socket.socket) -> bytes:
    request, deadline = b"", time.monotonic() + SILENCE_SECONDS
    while b"\n" not in request and len(request) < MAX_BYTES:
        connection.settimeout(max(deadline - time.monotonic(), 0.001))
        if not (more := connection.recv(MAX_BYTES)):
            break
        request += more
    return request


class Door:
    """Port 0 picks a port that is free for both UDP and TCP."""

    def __init__(self, address: Address, arena_name: str, archive: bytes) -> None:
        self.arena_name = arena_name
        for tries_left in reversed(range(1 if address[1] else 20)):
            self.udp = socket.socket(type=socket.SOCK_DGRAM)
            try:
                self.udp.bind(address)
                self.address: Address = self.udp.getsockname()
                self._downloads = _Downloads(self.address, arena_name, archive)
                break
            except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
                self.udp.close()
                if not tries_left or getattr(error, "errno", None) != errno.EADDRINUSE:
                    cause = getattr(error, "strerror", error)
                    raise ArenaError(
                        f"Cannot listen on {address[0]}:{address[1]}: {cause}."
                    ) from None
        self.udp.setblocking(False)
        self.udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER)
        threading.Thread(target=self._downloads.serve_forever, args=(0.05,), daemon=True).start()

    def send(self, data: bytes, address: Address) -> None:
        with suppress(OSError):  # treated like a datagram lost on the way
            self.udp.sendto(data, address)

    def close(self) -> None:
        self._downloads.shutdown()
        self._downloads.server_close()
        self.udp.close()

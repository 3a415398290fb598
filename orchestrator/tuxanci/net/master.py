"""Telling a master server, which lists public games, that ours has started or ended."""

import socket
import struct

from orchestrator.errors import ArenaError
from orchestrator.tuxanci.net.door import Address
from orchestrator.tuxanci.net.lines import SILENCE_SECONDS

PUBLISH, UNPUBLISH = b"p", b"u"


def tell_master(master: Address, what: bytes, port: int) -> None:
    try:
        with socket.create_connection(master, SILENCE_SECONDS) as connection:
            connection.sendall(struct.pack("=cII", what, port, 0))
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ArenaError(
            f"Cannot reach the master server {master[0]}:{master[1]}: {cause}."
        ) from None

"""The driver's end of `ray_host`, and the settings that keep a private Ray to itself."""

import atexit
import os
import shutil
import site
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from multiprocessing.connection import Pipe
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from orchestrator.errors import ArenaError
from orchestrator.system.guard import Guarded

PRIVATE = "local"  # Ray's word for a new one, in place of an address
MAX_FOLDER_BYTES = 39  # in a longer folder, Ray's socket paths would pass the system's limit
KNOCK_SECONDS = 10
QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # that feature would upload the working directory
}


def default_address() -> str:
    """The Ray that the user's program has joined with `ray.init`, or else that of `RAY_ADDRESS`."""
    if (ray := sys.modules.get("ray")) and ray.is_initialized():
        return str(ray.get_runtime_context().gcs_address)
    return os.environ.get("RAY_ADDRESS") or PRIVATE


def private_environment(folder: Path) -> dict[str, str]:
    """For a Ray that keeps its files in the folder. The user's settings for Ray do not apply."""
    # Without this file in its home folder, Ray asks cloud metadata addresses where it is.
    (folder / "ray_bootstrap_config.yaml").write_text("{}")
    return {
        **{name: value for name, value in os.environ.items() if not name.startswith("RAY_")},
        **dict.fromkeys(("HOME", "TMPDIR", "RAY_TMPDIR"), str(folder)),
        **QUIET,
        "PYTHONUSERBASE": site.getuserbase(),  # which would otherwise follow HOME
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on every system: listen on loopback only
        "RAY_AUTH_MODE": "token",  # keeps out the machine's other users
        "RAY_AUTH_TOKEN": os.urandom(32).hex(),
        "RAY_memory_monitor_refresh_ms": "0",  # the arena limits each bot's memory itself
    }


class Host:
    """Starts in the background. Its methods are those of `ray_host.Client`."""

    def __init__(self, address: str, cpus: int) -> None:
        self.address, self.cpus, self.is_closed = address, cpus, False
        self.tickets = count()
        self._lock = threading.Lock()
        roomy = len(os.fsencode(tempfile.gettempdir())) <= MAX_FOLDER_BYTES - len("/arena-12345678")
        self._folder = folder = Path(
            tempfile.mkdtemp(prefix="arena-", dir=None if roomy else "/tmp")
        )
        environment = private_environment(folder) if address == PRIVATE else os.environ | QUIET
        # Ray lets its workers import from its working directory, so that must not be the user's.
        if paths := environment.get("PYTHONPATH"):
            absolute = (str(Path(path).absolute()) for path in paths.split(os.pathsep))
            environment["PYTHONPATH"] = os.pathsep.join(absolute)
        self._channel, theirs = Pipe()
        arguments = map(str, (theirs.fileno(), address, cpus))
        with theirs, (folder / "host.log").open("w") as log:
            command = [sys.executable, "-P", "-m", f"{__package__}.ray_host", *arguments]
            self._process = Guarded(command, environment, folder, log, [theirs.fileno()], folder)

    def tell(self, method: str, *arguments: object) -> None:
        """Call a method that returns nothing, without waiting for it."""
        with self._exchange():
            self._channel.send((method, arguments))

    def ask(self, method: str, *arguments: object) -> Any:
        with self._exchange():
            self._channel.send((method, arguments))
            return self._channel.recv()

    def close(self) -> None:
        if not self.is_closed:
            self.is_closed = True
            self._process.end()
            self._channel.close()
            # The guard does not remove the folder if Ray failed by itself.
            shutil.rmtree(self._folder, ignore_errors=True)

    @contextmanager
    def _exchange(self) -> Iterator[None]:
        with self._lock:
            if self.is_closed:
                raise ArenaError("Another run of this process has closed its connection to Ray.")
            try:
                yield
            except BaseException as error:  # such as Ctrl-C, which may leave half a message
                log = (self._folder / "host.log").read_text(errors="replace")[-2000:].strip()
                self.close()
                if not isinstance(error, EOFError | OSError):
                    raise
                if self.address == PRIVATE:
                    raise ArenaError(f"Ray failed. --workers 0 plays without it.\n{log}") from None
                raise ArenaError(f"Cannot reach Ray at {self.address}: {log}") from None


class RayLink:
    """Keeps a host until the process ends, so that only its first run waits for Ray."""

    def __init__(self) -> None:
        self._host: Host | None = None
        atexit.register(self.close)

    def host(self, address: str, cpus: int) -> Host:
        host = self._host
        is_small = host and address == PRIVATE and host.cpus < cpus
        if not host or host.is_closed or host.address != address or is_small:
            self.close()
            _knock(address)
            host = self._host = Host(address, cpus)
        return host

    def close(self) -> None:
        if self._host:
            self._host.close()


def _knock(address: str) -> None:
    """Fail early if nothing listens. Ray would retry for many minutes."""
    try:
        url = urlsplit(address if "://" in address else f"//{address}")
        if url.port:
            socket.create_connection((url.hostname, url.port), KNOCK_SECONDS).close()
    except (OSError, ValueError) as error:
        raise ArenaError(f"Cannot reach Ray at {address}: {error}.") from None


LINK = RayLink()

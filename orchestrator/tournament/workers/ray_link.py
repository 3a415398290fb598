"""This process's connection to Ray: a private one on loopback, or an existing cluster."""

import atexit
import logging
import os
import shutil
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from orchestrator.errors import ArenaError
from orchestrator.system.guard import Guarded
from orchestrator.tournament.workers.ray_private import override

MAX_FOLDER_BYTES = 39  # in a longer folder, Ray's socket paths would pass the system's limit
KNOCK_SECONDS = 10
QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # that feature would upload the working directory
}
PRIVATE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on every system: listen on loopback only
    "RAY_AUTH_MODE": "token",  # keeps out the machine's other users
    # The arena limits memory itself, and knows which bot to blame.
    "RAY_memory_monitor_refresh_ms": "0",
}


class _Host:
    """The driver's end of `ray_host`."""

    def __init__(self, cpus: int) -> None:
        self.cpus = cpus
        roomy = len(os.fsencode(tempfile.gettempdir())) <= MAX_FOLDER_BYTES - len("/arena-12345678")
        self.folder = Path(tempfile.mkdtemp(prefix="arena-", dir=None if roomy else "/tmp"))
        self.environment = PRIVATE | {"RAY_AUTH_TOKEN": os.urandom(32).hex()}
        self._answer, theirs = os.pipe()
        arguments = map(str, (self.folder, cpus, theirs))
        with (self.folder / "host.log").open("w") as log:
            self._process = Guarded(
                [sys.executable, "-P", "-m", f"{__package__}.ray_host", *arguments],
                os.environ | QUIET | self.environment | {"TMPDIR": str(self.folder)},
                output=log,
                descriptors=[theirs],
                folder=self.folder,
            )
        os.close(theirs)

    def address(self) -> str:
        if address := os.read(self._answer, 256).decode().strip():
            return address
        raise ArenaError(
            "it did not start. --workers 0 plays without it.\n"
            + (self.folder / "host.log").read_text(errors="replace")[-2000:]
        )

    def stop(self) -> None:
        os.close(self._answer)
        self._process.end()
        # The guard does not remove the folder if Ray failed by itself.
        shutil.rmtree(self.folder, ignore_errors=True)


class RayLink:
    """Kept until the process ends, so that only its first run waits for Ray."""

    def __init__(self) -> None:
        self._host: _Host | None = None
        self._address: str | None = None  # of the cluster that was asked for
        self._connected = False
        atexit.register(self.close)

    @property
    def is_private(self) -> bool:
        return self._host is not None

    def prepare(self, address: str | None, cpus: int) -> None:
        """Returns at once, while a private Ray starts in the background."""
        if "ray" in sys.modules and sys.modules["ray"].is_initialized() and not self._connected:
            return  # the user's own connection
        if address != self._address or (self._host and self._host.cpus < cpus):
            self.close()
        if address and not self._connected:
            _knock(address)
        self._address = address
        if address is None and self._host is None:
            self._host = _Host(cpus)

    def connect(self) -> None:
        # PYTHONBREAKPOINT is listed so that it is restored afterwards. Ray sets it to its own
        # debugger.
        variables = QUIET | {"PYTHONBREAKPOINT": os.environ.get("PYTHONBREAKPOINT", "")}
        variables |= self._host.environment if self._host else {}
        logging.getLogger("ray.widgets").setLevel(logging.WARNING)  # it asks for ipywidgets
        with _environment(variables), _sigterm_kept():
            import ray

            if ray.is_initialized():
                return
            _reread_environment(private=self.is_private)
            try:
                address = self._host.address() if self._host else self._address
                ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
            except BaseException as error:
                where = f"at {self._address}" if self._address else "on this machine"
                self._connected = True  # so that `close` also shuts down a partial connection
                self.close()
                if isinstance(error, Exception):
                    raise ArenaError(f"Cannot reach Ray {where}: {error}") from None
                raise
        self._connected = True
        atexit.unregister(self.close)
        atexit.register(self.close)  # to run before Ray's own handler, which sleeps

    def close(self) -> None:
        if self._connected:
            sys.modules["ray"].shutdown()
        if self._host:
            self._host.stop()
        self._host, self._address, self._connected = None, None, False


def _knock(address: str) -> None:
    """Fail early if nothing listens. Ray would retry for many minutes, mostly ignoring Ctrl-C."""
    try:
        url = urlsplit(address if "://" in address else f"//{address}")
        if url.port:
            socket.create_connection((url.hostname, url.port), KNOCK_SECONDS).close()
    except (OSError, ValueError) as error:
        raise ArenaError(f"Cannot reach Ray at {address}: {error}.") from None


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    """Set variables only within the block, so that the user's child processes do not get them."""
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)


@contextmanager
def _sigterm_kept() -> Iterator[None]:
    """Restore our SIGTERM handler, which Ray replaces with a plain exit."""
    handler = signal.getsignal(signal.SIGTERM)
    yield
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, handler)


def _reread_environment(private: bool) -> None:
    """Make Ray reread its settings. It reads them once, and may have been used already."""
    from ray._private import ray_constants
    from ray._raylet import AuthenticationTokenLoader, Config  # type: ignore[attr-defined]

    override(ray_constants, "ENABLE_RAY_CLUSTER", not private)
    override(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False)
    Config.initialize("")
    AuthenticationTokenLoader.instance().reset_cache()


LINK = RayLink()

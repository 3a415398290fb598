"""The engine's end of the first of the processes in `main`."""

import os
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path

from orchestrator.installed import game_location
from orchestrator.system.guard import Guarded

ENVIRONMENT = {"PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1", "PYTHONIOENCODING": "utf-8:replace"}


class Spawner:
    """The process from which all loaders are forked. It is started when first needed."""

    def __init__(self, game: str, folder: Path) -> None:
        self._game, self._folder = game, folder
        self._process: Guarded | None = None
        self._control: socket.socket | None = None
        self._lock = threading.Lock()

    def fork_loader(self, descriptors: list[int]) -> None:
        with self._lock:
            if self._control and self._process and self._process.status() is None:
                with suppress(ConnectionError):
                    socket.send_fds(self._control, [b"."], descriptors)
                    return
                # It was killed. If its guard were ended before it has noticed, the folder would go.
                self._process.status(wait=5.0)
            self._control = self._start()
            with suppress(ConnectionError):  # the caller then finds that its loader is lost
                socket.send_fds(self._control, [b"."], descriptors)

    def close(self) -> None:
        if self._control and self._process:
            self._process.end()
            self._control.close()

    def _start(self) -> socket.socket:
        self.close()
        control, theirs = socket.socketpair()
        with theirs:
            arguments = [game_location(self._game), str(theirs.fileno())]
            self._process = Guarded(
                [sys.executable, "-P", "-m", f"{__package__}.main", *arguments],
                os.environ | ENVIRONMENT,
                descriptors=[theirs.fileno()],
                folder=self._folder,
            )
        return control

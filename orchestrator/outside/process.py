"""A bot's program: starting it, reading what it prints, and ending it."""

import fcntl
import os
import re
import secrets
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from orchestrator.outside import keeper
from orchestrator.outside.activity import Activity
from orchestrator.outside.config import KEY, Entry, fill

KEPT_BYTES = 32 << 10  # of the output of one game
TAIL_LINES = 15
_PRINTED_KEY = re.compile(rf"botklic=({KEY})")


@dataclass(frozen=True)
class Program:
    """An entry of bots.toml, ready to run in this process."""

    entry: Entry
    folder: Path  # its frozen working directory
    turn_timeout: float
    start_timeout: float
    on_ready: Callable[[], None] = lambda: None  # for a game to call once the bot has started
    # For a game's trial to call between openings, with a way to end the bot.
    reset_files: Callable[[Callable[[], object]], object] = lambda end: None


def fresh_key() -> str:
    return secrets.token_hex(16)


class BotProcess:
    """The command runs in a shell, with an open and silent standard input."""

    def __init__(self, program: Program, settings: Mapping[str, float], port: int) -> None:
        entry = program.entry
        self.key = entry.key or fresh_key()
        self._keys = {self.key}
        defaults = {name: bounds.default for name, bounds in entry.parameters.items()}
        values = {**defaults, **settings, "port": port, "key": self.key}
        variables = {name: fill(text, values) for name, text in entry.env.items()}
        variables[keeper.COMMAND_VARIABLE] = fill(entry.command, values)
        # A file and not a pipe: a bot that waited for us to read would look as if it were done.
        self._output = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        fcntl.fcntl(self._output, fcntl.F_SETFL, os.O_APPEND)  # so that it can be emptied
        self._keeper = subprocess.Popen(
            [sys.executable, "-P", keeper.__file__],
            stdin=subprocess.PIPE,
            stdout=self._output,
            stderr=subprocess.STDOUT,
            cwd=program.folder,
            env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONHASHSEED": "0"} | variables,
            start_new_session=True,
        )
        self.activity = Activity(parent=self._keeper.pid)

    def ending(self, wait: float = 0) -> str | None:
        """How it ended, as in "the bot ..."; None if it still runs."""
        try:
            status = self._keeper.wait(wait)
        except subprocess.TimeoutExpired:
            return None
        number = -status if status < 0 else status - 128
        if 0 < number < signal.NSIG:
            return f"was ended by signal {number} ({signal.strsignal(number)})"
        return f"exited with status {status}"

    def adopt_printed_key(self) -> bool:
        """Use the key of the first botklic= link in the output, if there is one yet."""
        printed = os.pread(self._output.fileno(), 1 << 20, 0).decode(errors="replace")
        if found := _PRINTED_KEY.search(printed):
            self.key = found[1]
            self._keys.add(self.key)
        return bool(found)

    def peek_output(self) -> str:
        """The end of what it has printed since `take_output`, without keys."""
        start = max(os.fstat(self._output.fileno()).st_size - KEPT_BYTES, 0)
        text = os.pread(self._output.fileno(), KEPT_BYTES, start).decode(errors="replace")
        if start:  # the cut may have gone through a key
            text = f"[{start:,} bytes are left out.]\n" + re.sub(r"^[\w-]{1,128}", "", text)
        return self.without_keys(text)

    def take_output(self) -> str:
        text = self.peek_output()
        self._output.truncate(0)
        return text

    def tail(self) -> str:
        """Its last lines, to follow an error message."""
        lines = [line[:300] for line in self.peek_output().rstrip().splitlines()[-TAIL_LINES:]]
        return "\n  ".join(["\nIts last output:", *lines]) if lines else ""

    def without_keys(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, "[key]")
        return _PRINTED_KEY.sub("botklic=[key]", text)

    def end(self) -> str:
        """Returns the rest of its output."""
        assert self._keeper.stdin
        self._keeper.stdin.close()
        self._keeper.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._keeper.wait(5 * keeper.GRACE_SECONDS)
        with self._output:
            return self.peek_output()

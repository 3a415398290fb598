"""A bot's program: starting it, reading what it prints, and ending it."""

import os
import re
import secrets
from collections.abc import Callable, Mapping

from orchestrator.outside.config import KEY, fill
from orchestrator.program import Program
from orchestrator.system.activity import Activity
from orchestrator.system.guard import Guarded
from orchestrator.system.processes import describe_ending
from orchestrator.system.scratch import temporary_log

KEPT_BYTES = 32 << 10  # of the output of one game
MAX_OUTPUT = 64 << 20  # bytes of uncollected output, above which the bot is ended
GRACE_SECONDS = 1.0
TAIL_LINES = 15
PYTHON_VARIABLES = {"PYTHONUNBUFFERED": "1", "PYTHONHASHSEED": "0"}
_PRINTED_KEY = re.compile(rf"botklic=({KEY})")


def fresh_key() -> str:
    return secrets.token_hex(16)


class BotProcess:
    """Runs the command in a shell. Its standard input stays open, and nothing is written to it."""

    def __init__(
        self,
        program: Program,
        settings: Mapping[str, float],
        port: int,
        adapt_variables: Callable[[Mapping[str, str]], Mapping[str, str]] = dict,
    ) -> None:
        entry = program.entry
        self.key = entry.key or fresh_key()
        self._keys = {self.key}
        defaults = {name: bounds.default for name, bounds in entry.parameters.items()}
        values = {**defaults, **settings, "port": port, "key": self.key}
        variables = {name: fill(text, values) for name, text in entry.env.items()}
        self.variables = adapt_variables(os.environ | PYTHON_VARIABLES | variables)
        # Output goes to a file, because a bot that blocked on a full pipe would seem to have
        # finished its turn. The file is opened for appending, so that it can be emptied while the
        # bot runs.
        self._output = temporary_log()
        self._command = Guarded(
            fill(entry.command, values),
            self.variables,
            cwd=program.folder,
            output=self._output,
            grace_seconds=GRACE_SECONDS,
            max_output=MAX_OUTPUT,
        )
        self.activity = Activity(parent=self._command.guard_pid)

    def ending(self, wait: float = 0) -> str | None:
        """Words that complete "The bot ..." with how it ended; None if it still runs."""
        if (status := self._command.status(wait)) is None:
            return None
        return f"{'was ended by' if status < 0 else 'exited with'} {describe_ending(status)}"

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
        self._command.end()
        with self._output:
            return self.peek_output()

"""The arena in the part of the real game: whole snapshots, and no word of its own numbers."""

import json

from orchestrator.tinyhold.recording.recorder import Recorder


def record(folder, messages, bot="mine"):
    """Gives what the recorder reported."""
    reports = []
    with Recorder(folder, bot, reports.append).connection() as tap:
        for message in messages:
            tap.from_game(message if isinstance(message, bytes) else json.dumps(message).encode())
    return reports

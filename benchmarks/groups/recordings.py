"""What a recording costs, beside keeping the same messages with gzip."""

import gzip
import tempfile
from collections.abc import Iterator
from pathlib import Path
from time import process_time

import msgspec

from benchmarks.row import Row
from orchestrator.tinyhold import Match
from orchestrator.tinyhold.recordings.recorder import COMPRESSION, Recorder

MAPS = ("random-open-48", "random-forest-96")
FIRST_TICK, TURNS = 4000, 100


def measure() -> Iterator[Row]:
    for name in MAPS:
        match = Match(name, 1, bots=["turtle", "economy"]).step(FIRST_TICK)
        messages = [
            msgspec.json.encode({"type": kind, "snapshot": match.step(4).snapshot()})
            for kind in ["gameStarted", *["turn"] * TURNS]
        ]
        with tempfile.TemporaryDirectory() as folder:
            start = process_time()
            with Recorder(Path(folder), "bot", lambda text: None).connection() as tap:
                for message in messages:
                    tap(True, message)
            seconds, size = process_time() - start, next(Path(folder).iterdir()).stat().st_size
        start = process_time()
        plain_size = len(gzip.compress(b"\n".join(messages), COMPRESSION))
        plain_seconds = process_time() - start
        yield Row(
            f"Recording on {name}: the CPU time over that of gzip alone",
            seconds / plain_seconds,
            "times",
            at_most=1,
            detail=f"{1000 * seconds / TURNS:.1f} ms and {size / TURNS / 1000:.1f} kB a turn; "
            f"gzip {1000 * plain_seconds / TURNS:.1f} ms and {plain_size / TURNS / 1000:.1f} kB",
        )

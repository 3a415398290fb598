"""Recordings of served games: `recorder` writes them, in the format of docs/recordings.md."""

FORMAT = 1
SUFFIX = ".jsonl.gz"

"""Recordings of served games: `recorder` writes them and `file` reads them (docs/recordings.md)."""

FORMAT = 1
SUFFIX = ".jsonl.gz"

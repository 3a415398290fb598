"""Recordings of served games: `recorder` writes them and `file` reads them (docs/real-game.md)."""

FORMAT = 1
SUFFIX = ".jsonl.gz"

"""The notes on which of the user's files a bot has touched.

The file log is a file, so that it outlives a bot that crashes. Each of its entries is a
letter, a path and a NUL.
"""

import os
from pathlib import Path

READ = "r"  # or found to exist
FOLDER = "f"  # that was found to exist
ABSENT = "a"
LISTED = "l"  # with a glob for its path
WROTE = "w"


def read_file_log(path: Path) -> list[tuple[str, str]]:
    """Takes the entries out of the log."""
    if not path.stat().st_size:
        return []
    entries = os.fsdecode(path.read_bytes()).split("\0")[:-1]
    os.truncate(path, 0)
    return [(entry[0], entry[1:]) for entry in entries]

"""The notes on which of the user's files a bot has touched.

The file log is a file, so that it outlives a bot that crashes. Each of its entries is a
letter, a path and a NUL.
"""

import os
from pathlib import Path

READ = "r"  # the file was read, or found to exist
FOLDER = "f"  # a folder was found to exist
ABSENT = "a"
LISTED = "l"  # a folder was listed; the path is a glob
WROTE = "w"


def read_file_log(path: Path) -> list[tuple[str, str]]:
    """Return the entries, and empty the log."""
    if not path.stat().st_size:
        return []
    entries = os.fsdecode(path.read_bytes()).split("\0")[:-1]
    os.truncate(path, 0)
    return [(entry[0], entry[1:]) for entry in entries]

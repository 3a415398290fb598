"""The notes on which of the user's files a bot has touched.

The file log is a file, so that it outlives a bot that crashes. Each of its entries is a
letter, a path and a NUL.
"""

import glob
import os
from collections import defaultdict
from pathlib import Path

OPENED = "o"  # for reading
TESTED = "t"  # for its existence, size or time; or renamed or removed
WROTE = "w"
LISTED = "l"  # the path is a glob
# These are noted only in a mirror.
FOUND = "f"  # by a listing
UNSEEN = "u"  # it may read files unseen; in place of a path, why
REFUSED = "r"  # a file could not be copied in; in place of a path, the message


def read_file_log(path: Path) -> defaultdict[str, list[str]]:
    """Return the paths of each kind, and empty the log."""
    entries = defaultdict(list)
    if path.stat().st_size:
        for entry in os.fsdecode(path.read_bytes()).split("\0")[:-1]:
            entries[entry[0]].append(entry[1:])
        os.truncate(path, 0)
    return entries


def sought_in(log: defaultdict[str, list[str]], top: str) -> frozenset[str]:
    """Globs for what the bot looked for in the copy `top`, as paths of the originals."""
    written = map(Path, map(os.path.normpath, log[WROTE]))
    output = {str(place) for path in written for place in (path, *path.parents)}
    tested = set(map(os.path.normpath, log[TESTED])) - output  # as before it makes a folder
    globs = map(os.path.normpath, [*map(glob.escape, [*log[OPENED], *tested]), *log[LISTED]])
    top = glob.escape(top)
    return frozenset(found.removeprefix(top) for found in globs if found.startswith(f"{top}/"))

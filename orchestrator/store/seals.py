"""A part's two checksums, which are stored in its footer. Both also cover its table and its name.

One covers the whole file. The other covers the footer, which Parquet's own checksums do not, so
that a few pages can be read safely. Parts of format 1 have only the first.
"""

import mmap
from pathlib import Path
from zlib import crc32

WHOLE, FOOTER = b"tinyhold-arena crc32 ", b"tinyhold-arena footer crc32 "
_DIGITS = 8
BLANK_SEALS = {"footer": FOOTER + b"0" * _DIGITS, "checksum": WHOLE + b"0" * _DIGITS}


def seal(path: Path, content: mmap.mmap) -> None:
    for kind in (FOOTER, WHOLE):
        digits, checksum = _checksum(path, content, kind)
        content[digits] = checksum


def is_sealed(path: Path, content: mmap.mmap, kind: bytes) -> bool:
    digits, checksum = _checksum(path, content, kind)
    return content[digits] == checksum


def _checksum(path: Path, content: mmap.mmap, kind: bytes) -> tuple[slice, bytes]:
    """Its place and its value."""
    place = max(content.rfind(kind), 0)
    digits = slice(place + len(kind), place + len(kind) + _DIGITS)
    checksum = crc32(f"{path.parent.name}/{path.name}".encode())
    with memoryview(content) as view:
        if kind == WHOLE:
            checksum = crc32(view[digits.stop :], crc32(view[:place], checksum))
        else:  # a file ends with its footer, the footer's length, and four letters
            footer = len(view) - 8 - int.from_bytes(content[-8:-4], "little")
            checksum = crc32(view[footer:place], checksum)
    return digits, b"%08x" % checksum

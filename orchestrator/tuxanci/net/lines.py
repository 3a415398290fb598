"""The protocol's datagrams. Text is Latin-1, which carries any bytes through unchanged."""

import re
from typing import NamedTuple

PORT = 6800
VERSION = "0.21.0"
VERSIONS = "0.20.0 0.21.0 0.2.99"
MAX_BYTES = 127  # the protocol's limit of 128 includes a C string's terminator
MAX_NAME_BYTES = 31
MAX_ID = 1_000_000
SILENCE_SECONDS = 5.0
HALF_TUX = 15  # `init` gives a tux's centre, and the other lines its corner
BAD_VERSION, BAD_COMMAND, FULL = 1, 3, 5

# For each command of a server: how many words follow, and which of them is not a number.
_FORMS: dict[str, tuple[int, int | None]] = {
    "init": (6, 4),
    "newtux": (19, 7),
    "event": (2, None),
    "shot": (9, None),
    "kill": (1, None),
    "additem": (8, None),
    "del": (2, None),
    "module movetux": (3, None),
    "module moveshot": (6, None),
    "error": (1, None),
    "ping": (0, None),
    "end": (0, None),
}
CHECKED = ("init", "additem", "del")  # their last number is a check id
_NUMBER = re.compile(r"-?[0-9]{1,9}")


class Line(NamedTuple):
    command: str
    numbers: tuple[int, ...] = ()
    text: str = ""  # an arena's or a player's name, or a chat message

    def encode(self) -> bytes:
        words: list[object] = list(self.numbers)
        if self.text:
            words.insert(_FORMS.get(self.command, (0, 0))[1] or 0, self.text)
        return datagram(self.command, *words)


def datagram(*words: object) -> bytes:
    return " ".join(map(str, words)).encode("latin-1")[: MAX_BYTES - 1] + b"\n"


def first_line(data: bytes) -> str:
    """What either end reads of a datagram, with spaces for control characters."""
    line = data[:MAX_BYTES].partition(b"\n")[0]
    return re.sub(rb"[\0-\x1f\x7f]", b" ", line).decode("latin-1")


def words_of(text: str) -> list[str]:
    return [word for word in text.split(" ") if word]  # UTF-8 bytes can be Latin-1 whitespace


def number(word: str) -> int | None:
    return int(word) if _NUMBER.fullmatch(word) else None


def wire_name(name: str) -> str:
    """A name of one word, within the length that the original can take."""
    word = "_".join(name.split()).encode(errors="replace")[:MAX_NAME_BYTES]
    return word.decode(errors="ignore").encode().decode("latin-1") or "tux"


def readable(text: str) -> str:
    return text.encode("latin-1").decode(errors="replace")


def parse_server_line(data: bytes) -> Line | None:
    """None for what is malformed. Answers to queries are not lines."""
    text = first_line(data)
    if text.startswith("chat "):
        return Line("chat", (), text[5:])
    words = words_of(text)
    length = 2 if words[:1] == ["module"] else 1
    command, words = " ".join(words[:length]), words[length:]
    count, name_at = _FORMS.get(command, (-1, None))
    if len(words) != count:
        return None
    name = "" if name_at is None else words.pop(name_at)
    if not all(map(_NUMBER.fullmatch, words)):
        return None
    return Line(command, tuple(map(int, words)), name)


def parse_status(data: bytes) -> dict[str, str]:
    pairs = (line.partition(": ") for line in data.decode("latin-1").split("\n"))
    return {key: value.strip() for key, colon, value in pairs if colon}

"""Small helpers for names and messages."""

import difflib
import hashlib
from collections.abc import Iterable, Sequence


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to follow "there is no such name"."""
    by_lower_case = {other.lower(): other for other in known}
    if close := difflib.get_close_matches(name.lower(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[close[0]]!r}?"
    return f"Choose from: {', '.join(sorted(by_lower_case.values())) or 'none'}."


def inert(text: str) -> str:
    """The text with its control characters spelled out, so that a terminal only shows it."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def say(text: str) -> None:
    """How a command that goes on for a while tells what happens, unless it is given another way."""
    print(inert(text), flush=True)


def printable(text: str) -> str:
    """The text on one line, with its control characters escaped."""
    return inert(text).replace("\n", r"\n")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def joined(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(int(seconds), 60))


def digest(*parts: object) -> str:
    """A 16-digit hex hash of bytes and plain values, which is the same on every machine."""
    state = hashlib.blake2b(digest_size=8)
    for part in parts:
        data = part if isinstance(part, bytes) else ascii(part).encode()
        state.update(len(data).to_bytes(8) + data)
    return state.hexdigest()

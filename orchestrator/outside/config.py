"""Reads and checks bots.toml."""

import re
import shlex
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from orchestrator.errors import ArenaError
from orchestrator.program import PLACEHOLDER, Entry
from orchestrator.reading import read_text
from orchestrator.text import did_you_mean

BOTS_FILE = Path("bots.toml")
MAX_FILE_BYTES = 1_000_000
KEY = r"[A-Za-z0-9_-]{16,128}"
_URL = re.compile(r"ws://(?:127\.0\.0\.1|localhost):([0-9]{1,5})/?", re.IGNORECASE)
_ONLY_WITH_COMMAND = ("cwd", "files", "build", "env", "port", "parameters")


def fill(text: str, values: Mapping[str, object]) -> str:
    return PLACEHOLDER.sub(lambda found: str(values[found[1]]), text)


def without_key(entry: Entry) -> Entry:
    public = msgspec.structs.replace(entry, key="")
    if entry.key:
        public.command = entry.command.replace(entry.key, "{key}")
        public.build = entry.build and entry.build.replace(entry.key, "{key}")
        public.env = {name: text.replace(entry.key, "{key}") for name, text in entry.env.items()}
    return public


def rewrite(entry: Entry, words: Mapping[str, str]) -> None:
    """Replace whole words, or paths, in the entry's command and variables."""
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![\w./-])(?:{choices})(?![\w.-])")

    def rewritten(text: str) -> str:
        return pattern.sub(lambda found: words[found[0]], text) if words else text

    entry.command, entry.library = rewritten(entry.command), words.get(entry.library, entry.library)
    entry.env = {name: rewritten(text) for name, text in entry.env.items()}


def read_tables(path: Path = BOTS_FILE) -> dict[str, Any]:
    """The file's entries, unchecked, so that a mistake in one does not stop the others."""
    if not path.exists():
        return {}
    try:
        tables = tomllib.loads(read_text(path, MAX_FILE_BYTES).replace("\N{NBSP}", " "))
    except RecursionError:
        raise ArenaError(f"Cannot read {path}: it is nested too deeply.") from None
    except ValueError as error:
        raise ArenaError(f"Cannot read {path}: {error}.") from None
    for name, table in tables.items():
        if not isinstance(table, dict):
            raise ArenaError(f"In {path}, {name!r} must follow a bot's name in brackets: [mine].")
    return tables


def read_entry(name: str, folder: Path) -> Entry:
    return check_entry(name, read_tables(folder / BOTS_FILE)[name])


def check_entry(name: str, table: dict[str, Any]) -> Entry:
    try:
        entry = msgspec.convert(_tidied(table), Entry, strict=False)
        (_check_url if entry.url else _check_library if entry.library else _check_command)(entry)
        if entry.key and not re.fullmatch(KEY, entry.key):
            raise ValueError("key must be 16 to 128 letters, digits, _ and -")
    except ValueError as error:
        cause = str(error).replace("`$.", "`").rstrip(".")
        raise ArenaError(f"In {BOTS_FILE}, [{name}]: {cause}{'.' * (cause[-1] != '?')}") from None
    return entry


def _tidied(table: dict[str, Any]) -> dict[str, Any]:
    tidy = {key.strip().lower(): value for key, value in table.items()}
    if len(tidy) < len(table):
        raise ValueError("a key is given twice, in different letter case")
    for key in sorted(tidy.keys() - set(Entry.__struct_fields__)):
        raise ValueError(f"there is no key {key!r}. {did_you_mean(key, Entry.__struct_fields__)}")
    for key in ("command", "build"):
        if isinstance(tidy.get(key), list):
            tidy[key] = shlex.join(map(_as_text, tidy[key]))
    if isinstance(tidy.get("files"), str):
        tidy["files"] = [tidy["files"]]
    if isinstance(tidy.get("env"), dict):
        tidy["env"] = {name: _as_text(value) for name, value in tidy["env"].items()}
    if "version" in tidy:
        tidy["version"] = _as_text(tidy["version"])
    return {key: value.strip() if isinstance(value, str) else value for key, value in tidy.items()}


def _as_text(value: object) -> str:
    if isinstance(value, dict | list):
        raise ValueError("command, env and version hold texts or numbers, not tables or lists")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _check_url(entry: Entry) -> None:
    for key in ("command", "library", *_ONLY_WITH_COMMAND):
        if getattr(entry, key):
            raise ValueError(f"{key} cannot go with url, which is for a bot that already runs")
    found = _URL.fullmatch(entry.url)
    if not found or not 0 < int(found[1]) < 65536:
        raise ValueError("url must be ws://127.0.0.1:PORT or ws://localhost:PORT")
    entry.port = int(found[1])


def _check_library(entry: Entry) -> None:
    for key in ("command", "port", "key"):
        if getattr(entry, key):
            raise ValueError(f"{key} cannot go with library, which the arena loads itself")
    _check_texts_and_ranges(entry)


def _check_command(entry: Entry) -> None:
    if not entry.command:
        raise ValueError("it needs a command, a library, or the url of a bot that already runs")
    _check_texts_and_ranges(entry)
    try:
        shlex.split(entry.command)
    except ValueError as error:
        raise ValueError(f"command cannot be read: {str(error).lower()}") from None
    known, used = {"port", "key", *entry.parameters}, entry.placeholders()
    for name in sorted(used - known):
        raise ValueError(f"there is no placeholder {{{name}}}. {did_you_mean(name, known)}")
    if "port" not in used and entry.port is None:
        raise ValueError("put {port} in command or env, or give the bot's own: port = 7777")
    for name in entry.parameters:
        if name in ("port", "key") or name not in used:
            raise ValueError(f"parameters.{name} needs a placeholder of its own in command or env")


def _check_texts_and_ranges(entry: Entry) -> None:
    texts = [entry.command, entry.library, entry.cwd, entry.build or "", *(entry.files or ())]
    if "\0" in "".join([*texts, *entry.env, *entry.env.values()]):
        raise ValueError("command, library, cwd, build, files and env cannot hold a NUL character")
    for name in entry.env:
        if not name or "=" in name:
            raise ValueError(f"{name!r} in env is not the name of a variable")
    for name, bounds in entry.parameters.items():
        if not -1e15 < bounds.low <= bounds.default <= bounds.high < 1e15:
            raise ValueError(f"parameters.{name} needs finite numbers with low <= default <= high")
        if isinstance(bounds.low, float) or isinstance(bounds.high, float):
            bounds.default = float(bounds.default)

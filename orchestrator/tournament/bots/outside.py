"""The `Kind` of bots that are programs of their own, named in bots.toml."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from orchestrator.bot import BaseBot, Parameter
from orchestrator.errors import ArenaError
from orchestrator.game import Game, OpenGame, Outsider, Pace, Setup
from orchestrator.installed import installed_bots
from orchestrator.outside.config import BOTS_FILE, Entry, check_entry, read_tables
from orchestrator.outside.files import BotFiles
from orchestrator.text import digest
from orchestrator.tournament.bots import in_place
from orchestrator.tournament.bots.code import MAX_FILES, Code, Listing, Settings, check_size, pack
from orchestrator.tournament.bots.python import FOLDER
from orchestrator.tournament.options import Limits

KEY_MARK = b"[the key from bots.toml]"


def listings(game: Game) -> Iterator[Listing]:
    for name, table in read_tables().items() if isinstance(game, OpenGame) else ():
        try:
            entry = _without_key(check_entry(name, table))
        except ArenaError as error:
            yield Listing(name, str(error), {})
            continue
        defaults = {key: bounds.default for key, bounds in entry.parameters.items()}
        yield Listing(name, entry.command or entry.url, defaults)


def freeze(name: str, game: Game) -> Code | None:
    if not isinstance(game, OpenGame) or (table := read_tables().get(name)) is None:
        return None
    if name in installed_bots(game):
        raise ArenaError(f"{name!r} is both an installed bot and in {BOTS_FILE}. Rename the entry.")
    given = check_entry(name, table)
    entry = _without_key(given)
    if os.path.isfile(script := FOLDER / f"{name}.py") and script.name not in entry.command:  # noqa: PTH113
        raise ArenaError(f"{name!r} is both {script} and in {BOTS_FILE}. Rename one of them.")
    details: dict[str, object] = {"name": name, "has_key": bool(given.key), "port": entry.port}
    if entry.url:
        details["entry"] = msgspec.to_builtins(entry)
        version = entry.version or os.urandom(16)
        return Code("outside", digest(entry.port, version), details, pack({}), key=given.key)
    try:
        found = BotFiles(entry, MAX_FILES)
        check_size(name, [path.stat().st_size for path in found.files])
    except ArenaError as error:
        hint = "Give its folder, and no more, as cwd"
        raise ArenaError(f"In {BOTS_FILE}, [{name}]: {str(error).rstrip('.')}. {hint}.") from None
    files = {str(path.relative_to(found.root)): path.read_bytes() for path in sorted(found.files)}
    if given.key:  # a run stores no key, not even one that is written into the bot's source
        keyed = details["keyed"] = [path for path in files if given.key.encode() in files[path]]
        files |= {path: files[path].replace(given.key.encode(), KEY_MARK) for path in keyed}
    _rewrite(entry, found.renamed)
    entry.cwd = str(found.home.relative_to(found.root))
    details |= {"entry": msgspec.to_builtins(entry), **found.layout()}
    programs = in_place.digests(found.programs)
    if not found.names_files:  # an interpreter may differ from node to node
        details["in_place"] = programs
    contents = [*(part for file in files.items() for part in file), *programs.values()]
    return Code("outside", digest(details["entry"], *contents), details, pack(files), key=given.key)


def try_out(
    name: str, code: Code, game: Game, limits: Limits, setup: Setup, notify: Callable[[str], None]
) -> Code:
    if code.details["has_key"] and not code.key:  # a run stores no keys
        entry = code.details["name"]
        if entry not in (tables := read_tables()):
            raise ArenaError(f"The bot {name} needs its key from [{entry}] in {BOTS_FILE}.")
        code = replace(code, key=check_entry(entry, tables[entry]).key)
    with tempfile.TemporaryDirectory(prefix="arena-bots-") as folder:
        code.unpack(Path(folder))
        with open_code(code, Path(folder), game, limits) as bot:
            try:
                pace = _pace(name, code, game, bot.outsider, notify)
                seconds = bot.outsider.seconds_per_tick(setup, pace.realtime)
            except ArenaError as error:
                raise ArenaError(f"The bot {name} cannot start. {error}") from None
    if pace.reason:
        verdict = "is marked unrepeatable" if not pace.realtime else "plays in real time"
        notify(f"{name} {verdict}, because it {pace.reason}")
    return replace(
        code, repeatable=pace.repeatable, realtime=pace.realtime, seconds_per_tick=seconds
    )


@contextmanager
def open_code(code: Code, folder: Path, game: Game, limits: Limits) -> Iterator[OutsideBot]:
    from orchestrator.outside.process import Program

    if not isinstance(game, OpenGame):
        raise ArenaError(f"{game.name} is not played by outside programs.")
    entry = msgspec.convert(code.details["entry"] | {"key": code.key}, Entry)
    for path in code.details.get("keyed", ()):
        content = (folder / path).read_bytes()
        (folder / path).write_bytes(content.replace(KEY_MARK, code.key.encode()))
    for path in code.details.get("executables", ()):
        (folder / path).chmod(0o700)
    for path, target in code.details.get("links", {}).items():
        with suppress(FileExistsError):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).symlink_to(target)
    (home := folder / entry.cwd).mkdir(parents=True, exist_ok=True)
    program = Program(entry, home, limits.turn_timeout, limits.import_timeout)
    with closing(game.outsider(program)) as outsider:
        yield OutsideBot(entry, outsider, code.realtime)


class OutsideBot:
    def __init__(self, entry: Entry, outsider: Outsider, realtime: bool) -> None:
        self._entry, self.outsider, self._realtime = entry, outsider, realtime

    def parameters(self) -> dict[str, Parameter]:
        return self._entry.declared()

    def seat(self, settings: Settings) -> BaseBot:
        return self.outsider.seat(settings, self._realtime)


def _pace(
    name: str, code: Code, game: Game, outsider: Outsider, notify: Callable[[str], None]
) -> Pace:
    """Remembered by the code's digest, which includes whatever decides how the bot plays."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tinyhold-arena")
    path = cache / f"pace-{digest(game.name, game.sim_version, code.digest)}.json"
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(path.read_bytes(), type=Pace)
    notify(f"Trying out {name} for a few seconds.")
    if (pace := outsider.find_pace()) is None:
        return Pace(realtime=False, repeatable=False, reason="")
    entry = code.details["entry"]
    if "command" in entry or "version" in entry:
        with suppress(OSError):
            cache.mkdir(parents=True, exist_ok=True)
            path.write_bytes(msgspec.json.encode(pace))
    return pace


def _without_key(entry: Entry) -> Entry:
    public = msgspec.structs.replace(entry, key="")
    _rewrite(public, {entry.key: "{key}"} if entry.key else {})
    return public


def _rewrite(entry: Entry, changes: dict[str, str]) -> None:
    for old in sorted(changes, key=len, reverse=True):
        entry.command = entry.command.replace(old, changes[old])
        entry.env = {name: text.replace(old, changes[old]) for name, text in entry.env.items()}

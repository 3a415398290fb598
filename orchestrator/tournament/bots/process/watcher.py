"""Notes in a file log which of the user's files a bot touches, as far as Python can tell.

It cannot see what compiled code and child processes do. "The two checks" in docs/versions.md cover
those.
"""

import _thread
import glob
import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType
from typing import Any

from orchestrator.system.backups import Backups
from orchestrator.tournament.bots.process.file_log import ABSENT, FOLDER, LISTED, READ, WROTE
from orchestrator.tournament.bots.process.messages import Launch

MAX_DATABASE_BYTES = 256 << 20
SOURCE_SUFFIXES = (".py", ".pyx", ".pxd")
_stat = os.stat


class Watcher:
    def __init__(self, launch: Launch) -> None:
        self.has_written = False  # if so, the bot may have data left to flush at exit
        self._launch, self._is_users = launch, launch.ownership.is_users
        self._file_log = os.open(launch.file_log or os.devnull, os.O_WRONLY | os.O_APPEND)
        self._backups = Backups(Path(launch.backups)) if launch.backups else None  # only in place
        self._noted: set[tuple[str, str]] = set()
        self._made: set[str] = set()  # files that the bot created; reading them is not logged
        self._thread = _thread._local()
        self._handlers: dict[str, Callable[..., None]] = {
            "open": self._open,
            "import": lambda name, file, *_: self._read(file),
            "os.stat": self._read,
            "ctypes.dlopen": self._read,
            "sqlite3.connect": self._connect,
            "subprocess.Popen": self._run,
            "os.listdir": self._list,
            "os.scandir": self._list,
            "glob.glob/2": lambda pattern, _, folder, __: self._glob(folder or ".", pattern),
            "pathlib.Path.glob": self._glob,
            "pathlib.Path.rglob": lambda folder, pattern: self._glob(folder, f"**/{pattern}"),
            "os.mkdir": self._make_folder,
            "os.rename": self._rename,
            "os.symlink": lambda _, link, *__: self._write(link),
            "os.truncate": lambda name, _: self._write(name),
            "os.remove": self._remove,
            "os.rmdir": self._remove,
            "shutil.rmtree": self._remove,
        }

    def start(self) -> None:
        handlers = self._handlers

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers and not getattr(self._thread, "is_paused", False):
                with self.paused():
                    handlers[event](*arguments)

        # Python has no audit event for `Path.exists` and the like, which all call `os.stat`.
        def watched_stat(path: Any, **keywords: Any) -> os.stat_result:
            if keywords.get("dir_fd") is None:
                hook("os.stat", (path,))
            return _stat(path, **keywords)

        sys.addaudithook(hook)
        for supported in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            supported.add(watched_stat)
        os.stat = watched_stat
        if self._backups:
            self._divert_databases()

    @contextmanager
    def paused(self) -> Iterator[None]:
        before, self._thread.is_paused = getattr(self._thread, "is_paused", False), True
        try:
            yield
        finally:
            self._thread.is_paused = before

    def note_absent(self, path: str) -> None:
        if not os.access(path, os.F_OK):
            self._note(ABSENT, path)

    def _note(self, kind: str, path: str) -> None:
        if (kind, path) not in self._noted:
            self._noted.add((kind, path))
            os.write(self._file_log, os.fsencode(f"{kind}{path}\0"))

    def _own(self, name: object) -> str | None:
        """The absolute path, if it is one of the user's. A `..` stays, as a link may precede it."""
        if not isinstance(name, str | bytes | os.PathLike) or "\0" in (name := os.fsdecode(name)):
            return None
        path = name if name.startswith("/") else f"{os.getcwd()}/{name}"
        return path if self._is_users(os.path.normpath(path)) else None

    def _open(self, name: object, mode: object, flags: int) -> None:
        # In place, ignore the user's cached bytecode. Python would miss an edit that was made
        # within the same second and kept the file's length.
        folder, is_cached, _ = str(name).partition("/__pycache__/")
        if self._backups and is_cached and str(name).endswith(".pyc") and self._own(folder):
            raise FileNotFoundError(name)
        if isinstance(name, int) or os.path.isdir(str(name)):  # as `tempfile` opens its folder
            return
        access = flags & os.O_ACCMODE
        if access != os.O_WRONLY and not flags & (os.O_TRUNC | os.O_EXCL):
            self._read(name)
        if access != os.O_RDONLY:
            self._write(name, replaces=bool(flags & os.O_TRUNC), adds=bool(flags & os.O_APPEND))

    def _read(self, name: object) -> None:
        if not (path := self._own(name)) or self._was_made(path):
            return
        # Reading source to show a traceback does not count as using the file.
        if path.endswith(SOURCE_SUFFIXES) and self._callers() & {"linecache", "inspect"}:
            return
        try:
            mode = _stat(path).st_mode
        except OSError:
            return self._note(ABSENT, path)
        if stat.S_ISREG(mode):
            self._note(READ, path)
        elif stat.S_ISDIR(mode):
            self._note(FOLDER, path)

    def _was_made(self, path: str) -> bool:
        return bool(self._made) and not self._made.isdisjoint(map(str, _and_above(path)))

    def _write(self, name: object, replaces: bool = False, adds: bool = False) -> None:
        self.has_written |= "/__pycache__" not in str(name) and not isinstance(name, int)
        if not (path := self._own(name)):
            return
        exists = os.access(path, os.F_OK)
        if (WROTE, path) not in self._noted:
            self._note(WROTE, path)
            if self._launch.copy and path.startswith(f"{self._launch.copy}/"):
                with suppress(OSError):  # the folder may exist in place, and be empty
                    Path(path).parent.mkdir(parents=True, exist_ok=True)
            if replaces or not exists:
                self._made.add(os.path.normpath(path))
        # Another program may be adding to the same log, and an undo would lose its lines.
        if self._backups and not (adds and exists and path.endswith(".log")):
            folder, last = os.path.split(os.path.normpath(path) if path.endswith("/") else path)
            self._backups.save(os.path.join(os.path.realpath(folder), last))
            if os.path.isfile(path):  # the path may be a link, so save its target too
                self._backups.save(os.path.realpath(path))

    def _make_folder(self, name: Any, _mode: int, folder: int | None) -> None:
        if folder in (None, -1) and not os.access(name, os.F_OK):
            self._write(name)

    def _remove(self, name: Any, folder: int | None = None) -> None:
        if folder in (None, -1) and os.access(name, os.F_OK):
            self._write(name)

    def _rename(self, source: object, target: object, *folders: int | None) -> None:
        if all(folder in (None, -1) for folder in folders):
            self._read(source)
            self._write(source)
            self._write(target, replaces=True)

    def _connect(self, database: object) -> None:
        self.has_written = True
        self._read(_database_file(database))

    def _divert_databases(self) -> None:
        """Give the bot copies of SQLite files, as an undo could lose another program's changes."""
        with suppress(ImportError):
            import _sqlite3

            connect = _sqlite3.connect

            def connect_to_copy(database: Any, *arguments: Any, **keywords: Any) -> Any:
                with self.paused():
                    if name := _database_file(database):
                        database = os.fsdecode(database).replace(name, self._private_copy(name), 1)
                return connect(database, *arguments, **keywords)

            _sqlite3.connect = connect_to_copy

    def _private_copy(self, name: str) -> str:
        self._read(name)
        path = Path(name).resolve()
        assert self._backups
        copy = self._backups.place_for(str(path)).with_suffix(".db")
        if not self._own(name) or (path.is_file() and path.stat().st_size > MAX_DATABASE_BYTES):
            return name
        self._note(WROTE, str(path))
        for ending in ("", "-wal") if not copy.exists() else ():
            with suppress(FileNotFoundError):
                shutil.copy(f"{path}{ending}", f"{copy}{ending}")
        return str(copy)

    def _run(self, program: Any, words: Any, *_: object) -> None:
        if isinstance(program, str | os.PathLike):
            self._read(shutil.which(program))

    def _list(self, name: Any) -> None:
        # Importing lists folders too, and a glob has been noted with its own pattern.
        if not self._callers() & {"importlib", "glob", "rglob"}:
            self._glob("." if name is None else name, "*")

    def _glob(self, folder: object, pattern: Any) -> None:
        if isinstance(folder, str | bytes | os.PathLike):
            start = glob.escape(os.path.abspath(os.fsdecode(folder)))
            path = self._own(os.path.join(start, os.fsdecode(pattern)))
            if path and not self._was_made(path):
                self._note(LISTED, path)

    def _callers(self) -> set[str]:
        """The names of the packages and functions on the stack, up to the user's own code."""
        names = set()
        frame: FrameType | None = sys._getframe()
        while frame and not self._is_users(frame.f_code.co_filename):
            names |= {frame.f_globals.get("__name__", "").partition(".")[0], frame.f_code.co_name}
            frame = frame.f_back
        return names


def _and_above(path: str) -> list[Path]:
    normal = Path(os.path.normpath(path))
    return [normal, *normal.parents]


def _database_file(database: object) -> str | None:
    if not isinstance(database, str | bytes | os.PathLike):
        return None
    name = os.fsdecode(database)
    if name.startswith("file:"):
        name = name.removeprefix("file:").removeprefix("//").partition("?")[0]
    return None if name in ("", ":memory:") else name

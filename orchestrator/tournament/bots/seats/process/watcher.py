"""Notes in a file log which of the user's files a bot touches, as far as Python can tell.

In a mirror, it also has each original copied in just before the bot touches it. It cannot see what
compiled code and child processes do; the two checks of docs/internals/freezing.md cover those.
"""

import _thread
import glob
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial, wraps
from pathlib import Path
from types import FrameType
from typing import Any

from orchestrator.errors import ArenaError
from orchestrator.tournament.bots.seats.process.file_log import (
    FOUND,
    LISTED,
    OPENED,
    REFUSED,
    TESTED,
    UNSEEN,
    WROTE,
)
from orchestrator.tournament.bots.seats.process.messages import Launch

SOURCE_SUFFIXES = (".py", ".pyx", ".pxd")
UNAUDITED_TESTS = ("stat", "lstat", "access", "readlink")  # behind `Path.exists` and the like
TESTS = ("os.stat", "os.chdir", "os.rmdir", "os.chmod", "os.utime")
STARTS = ("os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork", "os.forkpty")
# Importing lists folders too, and a glob has been noted with its own pattern.
OTHER_LISTERS = {"importlib._bootstrap", "importlib.metadata", "glob", "rglob"}


class Watcher:
    def __init__(self, launch: Launch) -> None:
        self.has_written = False  # if so, the bot may have data left to flush at exit
        self._launch, self._is_users = launch, launch.ownership.is_users
        self._file_log = os.open(launch.file_log or os.devnull, os.O_WRONLY | os.O_APPEND)
        self._loader = os.getpid()
        self._noted: set[tuple[str, str]] = set()
        self._touched: set[tuple[str, str]] = set()
        # What was at each path that the bot has renamed something to; None where it made the file.
        self._came_from: dict[str, str | None] = {}
        self._thread = _thread._local()
        # One thread must not find a file that another is still copying in.
        self._lock = _thread.RLock() if launch.originals else nullcontext()
        self._mirror = None
        if launch.originals:
            from orchestrator.tournament.bots.mirror import Mirror

            self._mirror = Mirror(launch.copy, launch.originals)
        test = partial(self._touch, TESTED)
        self._handlers: dict[str, Callable[..., object]] = {
            "open": self._open,
            "import": self._import,
            "ctypes.dlopen": self._load_library,
            "sqlite3.connect": self._connect,
            "subprocess.Popen": self._run,
            "os.listdir": self._list,
            "os.scandir": self._list,
            "glob.glob/2": lambda pattern, _, folder, __: self._glob(folder or ".", pattern),
            "pathlib.Path.glob": self._glob,
            "pathlib.Path.rglob": lambda folder, pattern: self._glob(folder, f"**/{pattern}"),
            "os.mkdir": partial(self._touch, WROTE),
            "os.rename": self._rename,
            "os.symlink": self._link,
            "os.truncate": lambda name, _: self._open(name, None, os.O_RDWR),
            "os.link": lambda name, *_: self._open(name, None, os.O_RDWR),
            **dict.fromkeys(["os.remove", "shutil.rmtree"], self._remove),
            **dict.fromkeys(TESTS, test),
            **dict.fromkeys(STARTS, lambda *_: self._note_unseen("starts a child process")),
        }

    def start(self) -> None:
        handlers = self._handlers

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers and not getattr(self._thread, "is_paused", False):
                with self.paused():
                    handlers[event](*arguments)

        def audited(test: Callable[..., object]) -> Callable[..., object]:
            @wraps(test)
            def audited_test(path: object, *arguments: object, **keywords: object) -> object:
                if keywords.get("dir_fd") is None:
                    hook("os.stat", (path,))
                return test(path, *arguments, **keywords)

            for supported in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
                if test in supported:
                    supported.add(audited_test)
            return audited_test

        sys.addaudithook(hook)
        for name in UNAUDITED_TESTS:
            setattr(os, name, audited(getattr(os, name)))

    @contextmanager
    def paused(self) -> Iterator[None]:
        before, self._thread.is_paused = getattr(self._thread, "is_paused", False), True
        try:
            with self._lock:
                yield
        except ArenaError as error:  # the bot might catch an exception, and play without the file
            self._note(REFUSED, str(error))
            os._exit(1)
        finally:
            self._thread.is_paused = before

    def bring(self, path: str) -> None:
        is_in_place = self._origin(normal := os.path.normpath(path)) == normal
        if self._mirror and is_in_place and (original := self._original(path)):
            with self.paused():
                self._mirror.bring(original)

    def note_absent(self, module: str) -> None:
        """`module` is a path without a suffix, at which an import has looked."""
        with self.paused():
            for path, ending in ((f"{module}.py", ""), (module, "/*.py")):
                self.bring(path)
                if not os.path.exists(path):
                    self._note(LISTED, glob.escape(path) + ending)

    def _note(self, kind: str, path: str) -> None:
        if (kind, path) not in self._noted:
            self._noted.add((kind, path))
            os.write(self._file_log, os.fsencode(f"{kind}{path}\0"))

    def _note_unseen(self, deed: str) -> None:
        if self._mirror and os.getpid() != self._loader:  # which only forks the bot's own process
            self._note(UNSEEN, deed)
            if self._launch.stops_if_unseen:
                os._exit(1)

    def _own(self, name: object) -> str | None:
        """The absolute path, if it is one of the user's. A `..` stays, as a link may precede it."""
        if not isinstance(name, str | bytes | os.PathLike) or "\0" in (name := os.fsdecode(name)):
            return None
        path = name if name.startswith("/") else f"{os.getcwd()}/{name}"
        return path if self._is_users(os.path.normpath(path)) else None

    def _original(self, path: str) -> Path | None:
        """The path of the user's that this one stands for, if it lies in the bot's copy."""
        is_inside = os.path.normpath(path).startswith(f"{self._launch.copy}/")
        return Path(path.removeprefix(self._launch.copy)) if is_inside else None

    def _origin(self, path: str) -> str | None:
        """Where the file at this path was when the bot started; None if the bot has made it."""
        above = path
        while self._came_from and above.strip("/"):
            if above in self._came_from:
                return (origin := self._came_from[above]) and origin + path.removeprefix(above)
            above = os.path.dirname(above)
        return path

    def _touch(self, kind: str, name: object, *_: object) -> None:
        if not (path := self._own(name)) or (kind, path) in self._touched:
            return
        # Reading source to show a traceback does not count as using the file.
        if path.endswith(SOURCE_SUFFIXES) and self._callers() & {"linecache", "inspect"}:
            return
        self.bring(path)
        if origin := self._origin(real := os.path.realpath(path)):
            if self._mirror and kind == OPENED and (original := self._original(origin)):
                cwd = Path(self._launch.cwd.removeprefix(self._launch.copy))
                self._mirror.before_reading(original, real, cwd)
            if self._mirror or kind != TESTED or not os.path.exists(real):
                self._note(kind, path if origin == real else origin)
        self._touched.add((kind, path))

    def _open(self, name: object, _mode: object, flags: int) -> None:
        access, is_replaced = flags & os.O_ACCMODE, flags & (os.O_TRUNC | os.O_EXCL)
        if access != os.O_WRONLY and not is_replaced:
            self._touch(OPENED, name)
        if access != os.O_RDONLY and (path := self._write(name)):
            is_folder = os.path.isdir(path)  # as `tempfile` opens its own
            if is_replaced and not is_folder:
                self._came_from[os.path.realpath(path)] = None

    def _write(self, name: object) -> str | None:
        self.has_written |= "/__pycache__" not in str(name) and not isinstance(name, int)
        if path := self._own(name):
            launch = self._launch
            is_frozen = launch.copy and not self._mirror and path.startswith(f"{launch.copy}/")
            if is_frozen and (WROTE, path) not in self._touched:
                with suppress(OSError):  # the folder may exist among the originals
                    Path(path).parent.mkdir(parents=True, exist_ok=True)
            self._touch(WROTE, path)
        return path

    def _remove(self, name: object, *folders: int | None) -> None:
        if _are_plain(folders) and (path := self._own(name)):
            self._touch(WROTE, path)
            if os.path.lexists(path):
                self._came_from[_entry(path)] = None

    def _rename(self, old_name: object, new_name: object, *folders: int | None) -> None:
        if not (_are_plain(folders) and (old := self._own(old_name))):
            return
        self._touch(TESTED, old)
        self._touch(WROTE, old)
        if os.path.isdir(old):
            self._glob(old, "**")
        if os.path.lexists(old) and (new := self._write(new_name)):
            self._came_from[_entry(new)] = self._origin(_entry(old))
            self._came_from[_entry(old)] = None
            self._touched.clear()

    def _link(self, target: Any, name: object, *_: object) -> None:
        if link := self._write(name):
            self._touch(TESTED, os.path.join(os.path.dirname(link), os.fsdecode(target)))

    def _connect(self, database: object) -> None:
        self.has_written = True
        if isinstance(database, str | bytes | os.PathLike):
            name = os.fsdecode(database)
            if name.startswith("file:"):
                name = name.removeprefix("file:").removeprefix("//").partition("?")[0]
            for ending in ("", "-wal") if name not in ("", ":memory:") else ():
                self._touch(OPENED, name + ending)

    def _import(self, name: str, compiled_file: str | None, *_: object) -> None:
        package = name.partition(".")[0]
        is_known = package in sys.stdlib_module_names or package in self._launch.arena_packages
        if name.startswith("multiprocessing.popen"):  # it starts Python with no audit event
            self._note_unseen("starts a child process")
        elif compiled_file and not (is_known or package == "numpy"):
            self._note_unseen(f"imports compiled code of {package}")
            self._touch(OPENED, compiled_file)

    def _load_library(self, name: object) -> None:
        self._note_unseen("calls compiled code through ctypes")
        self._touch(OPENED, name)

    def _run(self, program: Any, *_: object) -> None:
        self._note_unseen("starts a child process")
        if isinstance(program, str | os.PathLike):
            self._touch(OPENED, program if "/" in str(program) else shutil.which(program))

    def _list(self, name: Any) -> None:
        if not self._callers() & OTHER_LISTERS:
            self._glob("." if name is None else name, "*")

    def _glob(self, folder: object, pattern: Any) -> None:
        if isinstance(folder, str | bytes | os.PathLike):
            self._touch(TESTED, folder)
            start = os.path.realpath(os.fsdecode(folder))
            path = self._own(os.path.join(glob.escape(start), os.fsdecode(pattern)))
            if path and self._origin(start) == start and (LISTED, path) not in self._noted:
                self._note(LISTED, path)
                self._bring_matches(path)

    def _bring_matches(self, pattern: str) -> None:
        top, originals = self._launch.copy, self._launch.originals
        if originals and (outside := pattern.removeprefix(glob.escape(top))) != pattern:
            for original in originals.matches(outside, as_listed=True):
                self.bring(match := f"{top}{original}")
                if os.path.lexists(match):
                    self._note(FOUND, match)

    def _callers(self) -> set[str]:
        """The names of the modules and functions on the stack, up to the user's own code."""
        names = set()
        frame: FrameType | None = sys._getframe()
        while frame and not self._is_users(frame.f_code.co_filename):
            names |= {frame.f_globals.get("__name__", ""), frame.f_code.co_name}
            frame = frame.f_back
        return names


def _are_plain(folders: tuple[int | None, ...]) -> bool:
    """Whether a call's paths are relative to the working directory, and not to a descriptor."""
    return all(folder in (None, -1) for folder in folders)


def _entry(path: str) -> str:
    """The real path, except that a link is not followed in the last step."""
    folder, name = os.path.split(path.rstrip("/"))
    return os.path.join(os.path.realpath(folder), name)

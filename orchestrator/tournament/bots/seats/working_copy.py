"""One seat's copy of a version's files. The bot's changes are collected, and it is then reset."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import ArenaError
from orchestrator.store.versions import OutsideVersion
from orchestrator.tournament.bots.frozen import OURS, FrozenVersion
from orchestrator.tournament.bots.originals import MAX_BYTES, is_hidden, sha256_of, shown

KEY_MARK = b"[the key from bots.toml]"
PARENT_FOLDER = "__"  # stands for ".." in the names of a bot's output

AddFiles = Callable[[str], None]  # it is given a copy's `top`


class _State(NamedTuple):
    mode: int
    inode: int = 0
    size: int = 0
    changed_at: int = 0
    target: str = ""  # of a link


class WorkingCopy:
    """The folder `top` stands for "/", so relative paths work as they do among the originals.

    With `add_files` it serves one game of a check, and no change to it is collected or undone.
    """

    def __init__(
        self, frozen: FrozenVersion, folder: Path, add_files: AddFiles | None = None
    ) -> None:
        version = frozen.version
        self._frozen, self._folder = frozen, folder
        self.top = str(folder / "top")
        self.root = Path(self.top + frozen.origin)
        self.cwd = self.locate(version.cwd)
        self._contents: dict[str, bytes] = {}  # of the files that are not as the archive has them
        self._taken: dict[str, int] = {}  # the bytes already collected from each log
        for name in (version.cwd, *version.folders):
            self.locate(name).mkdir(parents=True, exist_ok=True)
        for name, (content, _, changed_at, _) in frozen.members().items():
            if isinstance(version, OutsideVersion) and name in version.keyed:
                content = content.replace(KEY_MARK, frozen.key.encode())
                self._contents[str(self.locate(name))] = content
            _write(self.locate(name), content, changed_at)
        self.placeholders = {str(self.locate(name)) for name in version.placeholders}
        for name, changed_at in version.placeholders.items():
            self._contents[str(self.locate(name))] = b""
            _write(self.locate(name), b"", changed_at)
        for name, hidden in version.hidden.items():
            if not (place := Path(hidden.place)).is_file() or (
                hidden.in_project and sha256_of(place) != hidden.sha256
            ):
                raise ArenaError(
                    f"Its hidden file {shown(place)} has changed since the bot was frozen, or is "
                    "missing. Hidden files may hold secrets, so they are never stored."
                )
            content = self._contents[str(self.locate(name))] = place.read_bytes()
            _write(self.locate(name), content, place.stat().st_mtime_ns)
        for name in version.executables:
            self.locate(name).chmod(0o700)
        for name, target in version.links.items():
            with suppress(FileExistsError):
                self.locate(name).parent.mkdir(parents=True, exist_ok=True)
                self.locate(name).symlink_to(target)
        if add_files:
            add_files(self.top)
        self._watched = [] if add_files else [self.top]
        self._baseline = self._scan()

    def locate(self, name: str) -> Path:
        """The place of one of the archive's paths."""
        return (self._folder if name.startswith(f"{OURS}/") else self.root) / name

    def settle(self) -> dict[str, bytes]:
        """Make the files as they are now the start of every game, and return what has changed."""
        now = self._scan()
        changed = dict(self._changed_files(now))
        for path in changed:  # backdate it, so that a change in the same clock tick is noticed
            os.utime(path, ns=(now[path].changed_at - 10**8,) * 2)
        self._contents |= changed
        self._baseline = self._scan() if changed else now
        return self._as_output(changed)

    def take_logs(self) -> dict[str, bytes] | None:
        """What has been added to `*.log` files, which stay; None if anything else has changed."""
        now, added = self._scan(), {}
        changed = {path for path, _ in now.items() ^ self._baseline.items()}
        changed = {path for path in changed if path not in now or not stat.S_ISDIR(now[path].mode)}
        if not all(path.endswith(".log") and path in now for path in changed):
            return None
        for path in changed:
            if content := self._untaken(path):
                added[path] = content
                self._taken[path] = now[path].size
        return self._as_output(added)

    def reset(self) -> tuple[dict[str, bytes], set[int]]:
        """Returns a game's changes, and the inodes of the files that it had replaced."""
        now = self._scan()
        if now == self._baseline:
            return {}, set()
        output = self._as_output(dict(self._changed_files(now)))
        replaced = set()
        for path, state in sorted(now.items(), reverse=True):
            before = self._baseline.get(path)
            # Any other file may be a hard link to one of the user's, so it is never written to.
            is_same_file = before and stat.S_ISREG(state.mode) and before.inode == state.inode
            if before != state and not is_same_file:
                is_folder = stat.S_ISDIR(state.mode)
                shutil.rmtree(path, ignore_errors=True) if is_folder else Path(path).unlink()
                del now[path]
        for path, before in sorted(self._baseline.items()):
            if (present := now.get(path)) != before:
                self._restore(path, before)
                if not present:
                    replaced.add(before.inode)
        self._taken.clear()
        self._baseline = self._scan()
        return output, replaced

    def _restore(self, path: str, state: _State) -> None:
        if state.target:
            Path(path).symlink_to(state.target)
        elif stat.S_ISDIR(state.mode):
            Path(path).mkdir(exist_ok=True)
        elif stat.S_ISREG(state.mode):  # into the same inode, which a loader may hold open
            with suppress(FileNotFoundError):
                Path(path).chmod(0o600)
            _write(Path(path), self._first_content(path), state.changed_at)
            Path(path).chmod(stat.S_IMODE(state.mode))

    def _first_content(self, path: str) -> bytes:
        if path in self._contents:
            return self._contents[path]
        [member] = self._frozen.members([os.path.relpath(path, self.root)]).values()
        return member.content

    def _changed_files(self, now: dict[str, _State]) -> Iterator[tuple[str, bytes]]:
        changed = [
            path
            for path, state in now.items()
            if stat.S_ISREG(state.mode) and state != self._baseline.get(path)
        ]
        if sum(now[path].size - self._taken.get(path, 0) for path in changed) > MAX_BYTES:
            largest = os.path.relpath(max(changed, key=lambda path: now[path].size), self.cwd)
            raise ArenaError(
                f"It wrote more than the {MAX_BYTES >> 20} MB that are kept of one game, "
                f"most of it to {largest}."
            )
        for path in changed:
            content, before = self._untaken(path), self._baseline.get(path)
            was_file = before is not None and stat.S_ISREG(before.mode)
            if content != (self._first_content(path) if was_file else None):
                yield path, content

    def _untaken(self, path: str) -> bytes:
        with Path(path).open("rb") as file:
            if (taken := self._taken.get(path, 0)) <= os.fstat(file.fileno()).st_size:
                file.seek(taken)
            return file.read()

    def _as_output(self, contents: dict[str, bytes]) -> dict[str, bytes]:
        output, key = {}, self._frozen.key.encode()
        version = self._frozen.version
        names = [*version.hidden, *filter(is_hidden, version.placeholders)]
        hidden = {str(self.locate(name)) for name in names}
        for path, content in contents.items():
            if path in hidden:  # it may still hold its secrets
                continue
            steps = os.path.relpath(path, self.cwd).split("/")
            name = "/".join(PARENT_FOLDER if step == ".." else step for step in steps)
            output[name] = content.replace(key, b"[key]") if key else content
        return output

    def _scan(self) -> dict[str, _State]:
        states, folders = {}, list(self._watched)
        for folder in folders:
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_symlink():
                        states[entry.path] = _State(stat.S_IFLNK, target=os.readlink(entry))
                    elif entry.name.startswith(".nfs"):  # a removed file that is still open
                        continue
                    elif not entry.is_dir():
                        s = entry.stat()
                        states[entry.path] = _State(s.st_mode, s.st_ino, s.st_size, s.st_mtime_ns)
                    elif entry.name != "__pycache__":
                        states[entry.path] = _State(stat.S_IFDIR)
                        folders.append(entry.path)
        return states


def _write(path: Path, content: bytes, changed_at: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    os.utime(path, ns=(changed_at, changed_at))

"""What a manifest records about each version of a bot, beside the archive of its files.

Paths are relative to the archive's root, unless a comment says otherwise.
"""

import io
import zipfile

import msgspec

from orchestrator.program import Entry


class HiddenFile(msgspec.Struct):
    """A file that is never stored, since it may hold secrets.

    A working copy reads it from its original place, provided that it has not changed.
    """

    place: str  # absolute
    sha256: str
    # The place as seen from the project, which may move. Formats 1 and 2 lack it. They counted
    # each hidden file in a bot's folder, so for them the second check alone judges a change.
    in_project: str = ""


class _Version(msgspec.Struct, tag_field="kind", kw_only=True, omit_defaults=True):
    origin: str = "."  # where the archive's root was, seen from the user's working directory
    cwd: str = "."  # the bot's working directory
    folders: list[str] = []  # that must exist although no stored file is in them
    links: dict[str, str] = {}  # symbolic links, with their targets
    executables: list[str] = []
    hidden: dict[str, HiddenFile] = {}
    placeholders: dict[str, int] = {}  # files that are there but empty, with their times in ns
    pinned: dict[str, str] = {}  # the SHA-256 of each file that it reaches by an absolute path
    # Globs whose matches were all frozen. Any other match was created after freezing.
    searched: list[str] = []
    libraries: list[str] = []  # the installed releases that it uses, with their versions
    same_files_as: str = ""  # an earlier version that had the same files but played differently
    arena: str = ""  # the release that froze it
    first_game: dict[int, str] = {}  # state hashes by tick; the key 0 holds the final hash
    first_setup: str = ""  # a hash of that game's map and rules
    fails_first_game: bool = False

    def agrees_with(self, other: "_Version") -> bool:
        """False if their first games show that something outside their files differed."""
        common = self.first_game.keys() & other.first_game.keys()
        return (self.arena, self.first_setup) != (other.arena, other.first_setup) or all(
            self.first_game[tick] == other.first_game[tick] for tick in common
        )


class PythonVersion(_Version, tag="python", kw_only=True):
    """The bot's class is in the file `main`, the importable `module`, or the file `pickle`."""

    main: str = ""
    is_folder: bool = False  # it was named by its folder, which is its `cwd`
    module: str = ""
    class_name: str = ""
    pickle: str = ""
    overrides: str = ""  # a pickle of what the user's session had changed in its modules
    modules: dict[str, str] = {}  # the place of each top-level module, without a suffix
    built_in: str = ""  # the folder with the built-in bots' modules that it imports
    preload: list[str] = []  # installed modules, to be imported once for all games
    reloads: str = ""  # why it must be imported anew for each game; completes "because it ..."

    @property
    def is_built_in(self) -> bool:
        return self.built_in == "."


class OutsideVersion(_Version, tag="outside", kw_only=True):
    name: str  # of its entry in bots.toml
    entry: Entry  # without its key
    has_key: bool = False
    keyed: list[str] = []  # files in which the key is replaced by a placeholder


Version = PythonVersion | OutsideVersion


def archive_mode(archive: bytes) -> int:
    """The permissions that make an archive no more readable than its least readable member."""
    mode = 0o666
    for entry in zipfile.ZipFile(io.BytesIO(archive)).infolist():
        mode &= entry.external_attr >> 16 | 0o600
    return mode

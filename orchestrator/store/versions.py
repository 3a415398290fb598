"""What a manifest records about each version of a bot, beside the archive of its files.

Paths are relative to the archive's root, unless a comment says otherwise.
"""

import msgspec

from orchestrator.program import Entry


class HiddenFile(msgspec.Struct):
    """It may hold secrets, so it is never stored. A copy takes it from its place, if unchanged."""

    place: str  # absolute
    sha256: str


class _Version(msgspec.Struct, tag_field="kind", kw_only=True, omit_defaults=True):
    origin: str = "."  # where the archive's root was, seen from the user's working directory
    cwd: str = "."  # the bot's working directory
    folders: list[str] = []  # that must exist although no stored file is in them
    links: dict[str, str] = {}  # symbolic links, with their targets
    executables: list[str] = []
    hidden: dict[str, HiddenFile] = {}
    pinned: dict[str, str] = {}  # the SHA-256 of each file that it reaches by an absolute path
    searched: list[str] = []  # globs whose every match was taken, so that other matches are newer
    libraries: list[str] = []  # the installed releases that it uses, with their versions
    same_files_as: str = ""  # an earlier version, which played otherwise with the very same files
    arena: str = ""  # the release that froze it
    first_game: dict[int, str] = {}  # state hashes by tick, and under 0 that of the game's end

    fails_first_game: bool = False

    def agrees_with(self, other: "_Version") -> bool:
        """False if their first games show that something outside their files differed."""
        common = self.first_game.keys() & other.first_game.keys()
        return self.arena != other.arena or all(
            self.first_game[tick] == other.first_game[tick] for tick in common
        )


class PythonVersion(_Version, tag="python", kw_only=True):
    """Its class is in the file `main`, in the importable `module`, or in the file `pickle`."""

    main: str = ""
    is_folder: bool = False  # it was named by its folder, which is its `cwd`
    module: str = ""
    class_name: str = ""
    pickle: str = ""
    overrides: str = ""  # a pickle of what the user's session had changed in its modules
    modules: dict[str, str] = {}  # the place of each top-level module, without a suffix
    built_in: str = ""  # the folder that holds what it imports of the built-in bots
    preload: list[str] = []  # installed modules, to be imported once for all games
    reloads: str = ""  # why it must be imported anew for each game; completes "because it ..."

    @property
    def is_built_in(self) -> bool:
        return self.built_in == "."


class OutsideVersion(_Version, tag="outside", kw_only=True):
    name: str  # of its entry in bots.toml
    entry: Entry  # without its key
    has_key: bool = False
    keyed: list[str] = []  # files in which a mark stands for the key


Version = PythonVersion | OutsideVersion

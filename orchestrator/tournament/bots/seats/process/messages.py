"""What passes between the engine's process and a bot's."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from orchestrator.bot import Parameter
from orchestrator.tournament.bots.originals import Originals
from orchestrator.tournament.bots.ownership import Ownership

# To the bot's side.
LAUNCH = 0  # with a `Launch`
FORK = 1  # begins a game; with the seed of the bot's generators
REQUEST = 2  # with the name and the arguments of a method of `Responder`
TURN = 3  # with the result of `ViewLender.show`
TYPED = 4  # with a line for the bot's standard input
END = 5  # of the game; with the seconds for which to wait for the bot's threads

# From the bot's side.
DONE = 6  # with the answer
FAILED = 7  # with a traceback, and the orders that were given before it
STARTED = 8  # with the id of the process that answers from now on
EXITED = 9  # with the exit status and the CPU seconds of a game's process
STDOUT, STDERR = 10, 11  # with what the bot printed
READING = 12  # the bot waits for a line of input
GAVE_UP = 13  # on threads that were still running

# A game's bells (see core_ext/bell.pxd): one for each slot's process, and then the engine's.
ENGINE_BELL = 1023
BELLS_BYTES = 4 * (ENGINE_BELL + 1)

OUT_OF_MEMORY = 86  # the exit status of a player with too little memory to report its failure


class Launch(NamedTuple):
    """How to load a bot. Paths are absolute, and the fields are those of `PythonVersion`."""

    cwd: str
    ownership: Ownership
    main: str = ""
    module: str = ""
    class_name: str = ""
    pickled: bytes = b""
    overrides: bytes = b""
    modules: Mapping[str, str] = {}
    built_in: str = ""  # only if the installed source differs from the frozen
    preload: Sequence[str] = ()
    reloads: bool = False
    path: Sequence[str] = ()  # more folders for sys.path
    copy: str = ""  # the folder that stands for "/"; empty if it plays among the user's files
    file_log: str = ""  # the file in which its use of files is noted
    originals: Originals | None = None  # if given, `copy` is a mirror that is filled from these
    # Only for a mirror: the arena's packages, whose compiled code reads no file of the user's, and
    # whether to end the bot as soon as it may read one unseen.
    arena_packages: frozenset[str] = frozenset()
    stops_if_unseen: bool = False
    memory_limit: float | None = None
    is_interactive: bool = False  # it prints to the engine's terminal, and reads from it


class Loaded(NamedTuple):
    parameters: dict[str, Parameter]
    methods: frozenset[str]
    reloads: str  # why the bot must be imported anew for each game; empty if it can be forked
    open_files: frozenset[int]  # the inodes of the files that the import left open
    seeds: list[str]  # the seeds that the import gave to random generators


class Imports(NamedTuple):
    """What a bot has imported by the end of a game, or names in an import statement."""

    sources: list[str]  # the user's files
    modules: dict[str, str]  # the place of each of the user's top-level modules
    installed: list[str]  # the names of all other modules
    preload: list[str]  # the installed modules that were actually imported
    data: list[str] | None  # the globs that it declares

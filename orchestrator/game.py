"""The one protocol through which tournaments, the store and the analysis know a game."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import (
    TYPE_CHECKING,
    Any,
    Literal,
    NamedTuple,
    Protocol,
    runtime_checkable,
)

from orchestrator.bot import BaseBot, Parameter
from orchestrator.errors import ArenaError

if TYPE_CHECKING:
    from mmap import mmap

    from matplotlib.figure import Figure

    from orchestrator.program import Program

# With "drill", a game's score is its drill's, and may be any number from 0 to 1.
Outcome = Literal["decided", "draw", "tick-limit", "forfeit", "drill"]
Player = Callable[[], BaseBot]

# A `watch` is an array of int64 which shows that a game goes on, and whose code is running.
# These are indices into it.
WATCH_SLOT = 0  # the slot whose code is running, or -1 while the engine runs
WATCH_CALLS = 1  # grows with each call into a bot

MAX_SEED = 2**63 - 1
LEVEL = "level"  # the parameter of a game's `levelled_bot`


def check_seed(seed: int) -> None:
    if not (hasattr(seed, "__index__") and 0 <= seed <= MAX_SEED):
        raise ArenaError(f"A seed is a whole number from 0 to {MAX_SEED}, not {seed!r}.")


@dataclass(frozen=True)
class FrozenDrill:
    """All that a worker needs to stage and score a drill. See `orchestrator.drill`."""

    name: str  # with its settings
    fingerprint: str
    file: str  # the name of the drill's file; empty for a class that has none
    code: bytes  # the file's content, or else a pickle of the class
    settings: tuple[tuple[str, int | float], ...]
    ticks: int  # its longest duration
    side: int | None  # the one side that bots take against the drill's opponent; None for both
    position: bytes  # that it starts from; empty for the start of an ordinary game
    stored_line: str = field(default="", compare=False)  # how a stored moment really went on


@dataclass(frozen=True)
class Conditions:
    """What must be equal for games to be pooled."""

    rules: str  # canonical JSON
    max_ticks: int
    teams: bool = False
    online: bool = False
    realtime: bool = False
    drill: FrozenDrill | None = None

    @property
    def identity(self) -> tuple[object, ...]:
        """What the hash of the conditions is made from. Stored runs depend on it."""
        of_games = self.rules, self.max_ticks, self.teams, self.online, self.realtime
        return (*of_games, self.drill.fingerprint) if self.drill else of_games


@dataclass(frozen=True)
class MapSource:
    name: str
    content: bytes | None = None  # of a map file, so that it travels with the run

    @property
    def identity(self) -> tuple[str, bytes | None]:
        """A file is the same map under any name."""
        return self.name if self.content is None else "", self.content


@dataclass(frozen=True)
class Setup:
    """Everything that fixes a game but its players."""

    map: MapSource
    seed: int
    conditions: Conditions
    sim_version: int | None = None  # set to replay an older stored game; see `KeepsVersions`
    keeps_refusals: bool = False  # under `debug`, the logs list each order that is refused


@dataclass
class Seat:
    totals: Sequence[int]  # in the order of `Game.totals`
    think_seconds: float
    rejected_commands: int
    error: str | None = None  # why the seat forfeited
    fatal: bool = False  # an outside program hung or died, which counts towards its withdrawal
    output: str = ""  # what an outside program printed
    cpu_seconds: float = 0.0  # of an outside program


@dataclass
class Played:
    """A finished game. Even slots are side A and odd slots are side B."""

    score_a: float
    outcome: Outcome
    ticks: int
    unit_ticks: int  # things on the field, summed over the ticks
    state_hash: str
    seats: Sequence[Seat]
    timeline: array[int]  # int32 rows of slot, tick and then `Game.metrics`
    commands: bytes
    logs: Sequence[tuple[int, int, str, float | str]] = field(default=())  # slot, tick, name, value


class Game(Protocol):
    """Installed under the entry point group `tinyhold_arena.games`."""

    name: str
    sim_version: int
    tick_seconds: float
    default_map: str
    default_max_ticks: int
    bot_class: type[BaseBot]
    totals: tuple[str, ...]  # columns of the players table
    metrics: tuple[str, ...]  # columns of the timeline table
    charts: Mapping[str, tuple[str, ...]]  # a title, and the metrics that add up to its curve
    unit_metrics: tuple[str, ...]  # the metrics that make up the unit mix
    maps: Mapping[str, str]  # a name or a pattern, and its description

    # A game may leave these out. `load_game` then gives it the defaults.
    # A built-in bot of fair strength that never changes, for a league to hold at 0 Elo.
    anchor_bot: str = ""  # by default the first by name
    levelled_bot: str = ""  # its parameter `level` sets its strength, and is highest by default
    varied_maps: tuple[str, ...] = ()  # of each kind and size, for `probe`; or the default map
    strategies: tuple[str, ...] = ()  # the bots of `balance`; or every installed bot

    def load_rules(self, path: Path | None) -> dict[str, Any]:
        """The checked and completed rules of a file, or the defaults."""

    def find_map(self, name: str) -> MapSource:
        """Raises ArenaError, with a suggestion, for a name that is no map."""

    def draw_map(self, setup: Setup) -> Figure: ...

    def starter(self, name: str, language: str) -> Mapping[str, str]:
        """The text of a new bot's files, by their paths under bots/.

        The text under the key "bots.toml" is appended to that file.
        """

    def play(self, setup: Setup, players: Sequence[Player], watch: memoryview) -> Played:
        """Play one game, a player to a slot. A bot that raises forfeits."""

    def replay_hash(self, setup: Setup, commands: bytes, ticks: int) -> str:
        """The state hash that the recorded commands lead to."""


@runtime_checkable
class ChecksConditions(Protocol):
    """Optional, for a game that lacks some of the options."""

    def check_conditions(self, conditions: Conditions) -> None:
        """Raises ArenaError, before a run is begun."""


@runtime_checkable
class ChecksMaps(Protocol):
    """Optional, for a game in which a map may not suit the conditions."""

    def check_map(self, source: MapSource, conditions: Conditions) -> None:
        """Raises ArenaError, before a run is begun."""


@runtime_checkable
class KeepsVersions(Protocol):
    """Optional, for a game that honours `Setup.sim_version`, so that older games still replay."""

    def unchanged_since(self, conditions: Conditions) -> int:
        """The first `sim_version` that played under these conditions as the latest one does."""


class SharedMemory(Protocol):
    """As `orchestrator.system.memory.SharedMemory`."""

    descriptor: int

    def __len__(self) -> int: ...


class ViewLender(Protocol):
    """The engine's end of a view whose bot is in another process."""

    @property
    def memory(self) -> SharedMemory | None: ...

    def opening(self) -> object:
        """The `opening` argument of `borrow_view`. It is pickled once in a game."""

    def show(self) -> bytes:
        """Called before each turn; the result goes to the borrower's `play`."""

    def take(self, orders: bytes) -> int:
        """Carry out the borrower's `orders`, and return the bot's `every_turns`."""

    def holder(self) -> tuple[int, int]:
        """The slot whose process is at work, and a number that changes with each of its turns."""


class ViewBorrower(Protocol):
    """The bot's end of a view whose engine is in another process."""

    def play(self, bot: Any, shown: bytes) -> int:
        """Give the bot its turn, calling `on_start` first if this is its first turn.

        Returns -1 to hand control back to the engine's process. A game in shared memory may instead
        simulate further, and return the slot whose process is to run next.
        """

    def orders(self) -> bytes:
        """The orders of the last turn, even if the bot raised an exception in it."""

    def finish(self) -> Sequence[tuple[int, int, str, float | str]]:
        """What the bot has logged, as in `Played.logs`."""


@runtime_checkable
class SharesViews(Protocol):
    """For a game whose bots have `on_start(view)` and `on_turn(view)`, and order through the view.

    Without it, the arguments and the result of each call into a user's bot are pickled.
    """

    def lend_view(self, view: Any) -> ViewLender: ...

    def borrow_view(self, opening: Any, memory: mmap | None) -> ViewBorrower: ...


@runtime_checkable
class ReplaysOpponents(Protocol):
    """Optional. Without it, a bot repeats a stored game against the opponent's own code."""

    def play_against(
        self, setup: Setup, players: Sequence[Player | None], watch: memoryview, commands: bytes
    ) -> Played:
        """Like `play`, but the side whose players are None repeats its stored commands."""


@runtime_checkable
class HasFights(Protocol):
    """Optional, for `orchestrate balance`."""

    def fights(self, rules: str, seed: int) -> Mapping[tuple[str, str], float]:
        """For each two unit types, the first's score (0 to 1) in a fight of equal cost."""


@runtime_checkable
class HasMicroFights(Protocol):
    """Optional, for `orchestrate balance`."""

    def micro_fights(self, rules: str, seed: int) -> Mapping[tuple[str, str], float]:
        """As `HasFights.fights`, but both sides control each unit as a good player would."""


class Pace(NamedTuple):
    """How an outside bot can be played."""

    realtime: bool
    repeatable: bool
    reason: str  # completes "because it ..."; empty if the bot is fast and repeatable
    failure: str = ""  # how the bot failed during the check, in whole sentences


class Outsider(Protocol):
    """An outside bot and its running processes. Methods raise ArenaError if it cannot start."""

    def seat(self, settings: Mapping[str, float], realtime: bool) -> BaseBot:
        """A player for `Game.play`."""

    def find_pace(self, setup: Setup) -> Pace:
        """Run the pace check, of a few seconds, on the map of that game."""

    def seconds_per_tick(self, setup: Setup, realtime: bool) -> float:
        """Start the bot, and time it briefly."""

    def close(self) -> None: ...


@runtime_checkable
class HasNativeBots(Protocol):
    """A `Game` that the libraries in bots.toml can play."""

    @staticmethod
    def native_bot(library: Path, parameters: Mapping[str, Parameter]) -> type[BaseBot]: ...


@runtime_checkable
class OpenGame(Protocol):
    """A `Game` that the programs in bots.toml can play."""

    def outsider(self, program: Program) -> Outsider: ...

"""What passes between the driver, a supervisor and the process that plays."""

from collections.abc import Mapping
from typing import NamedTuple

from orchestrator.bot import Observer
from orchestrator.game import Setup
from orchestrator.store.records import Record
from orchestrator.tournament.bots.frozen import Settings

# More indices into a `watch`, after those in orchestrator.game.
WATCH_GAME = 2  # the index in its batch of the game being played
WATCH_BUILT_IN = 3  # a bit for each slot whose bot runs in the engine's process
WATCH_PID = 4  # the id of the engine's process
WATCH_BYTES = 5 * 8


class Side(NamedTuple):
    label: str
    fingerprint: str
    code: str  # the `FrozenVersion.digest` of its version
    settings: Settings
    repeatable: bool
    observer: Observer | None = None  # under `debug`


class Task(NamedTuple):
    """A game to play, with all that goes into its rows."""

    game_id: str
    sides: tuple[Side, Side]
    setup: Setup
    map_label: str
    conditions_hash: str
    rules_hash: str


# By game index and slot, why a bot must forfeit without playing.
Faults = Mapping[int, Mapping[int, str]]


class Reply(NamedTuple):
    """Results for the start of a batch, at least one; the driver sends the rest out again."""

    results: list[Record | str]  # a text says why a game could not be played
    seconds: float
    faults: Faults

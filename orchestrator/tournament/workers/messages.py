"""What passes between the driver and a worker."""

from typing import NamedTuple

from orchestrator.bot import Observer
from orchestrator.game import Setup
from orchestrator.store.records import Records
from orchestrator.tournament.bots.frozen import Settings
from orchestrator.tournament.options import Limits


class Job(NamedTuple):
    """What is the same for all batches of a run."""

    token: str  # new for each run
    game: str
    limits: Limits
    hang_seconds: float  # without a sign of life from the engine, after which its worker ends
    cwd: str
    environment: dict[str, str] | None  # the driver's, for the workers of a private Ray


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

    def __str__(self) -> str:
        a, b = self.sides
        return f"{a.label} against {b.label} on {self.map_label}, seed {self.setup.seed}"


Batch = list[Task]


class Reply(NamedTuple):
    """Results for the start of a batch, at least one; the driver sends the rest out again."""

    records: Records
    seconds: float


class Refusal(NamedTuple):
    """A node is unfit for a version, or for every game if there is no `side`."""

    side: Side | None
    cause: str

"""Keeps count of how bots behave in a run, and withdraws those that keep hanging or crashing."""

from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path

from orchestrator.errors import ArenaError
from orchestrator.store.output import files_folder
from orchestrator.store.records import Record, Records
from orchestrator.tournament.bots.frozen import FrozenVersion
from orchestrator.tournament.bots.seats.unfrozen_files import check_sought
from orchestrator.tournament.workers.messages import Batch, Task

MAX_STRIKES = 3  # hangs or deaths in a row, after which a bot is withdrawn


class Conduct:
    def __init__(
        self, run: Path, versions: Mapping[str, FrozenVersion], tell: Callable[[str], None]
    ) -> None:
        self._run, self._versions, self._tell = run, versions, tell
        self.withdrawn: set[str] = set()  # labels
        self.never_withdrawn: set[str] = set()  # labels of bots that play on, whatever they do
        self._strikes: Counter[str] = Counter()
        self._reported: set[str] = set()
        self._writers: set[str] = set()  # the labels of bots that have written files
        self._sought: set[tuple[str, str]] = set()  # (code digest, glob) pairs already checked
        self._failures = 0  # games in a row that the engine could not play

    def note_games(self, batch: Batch, records: Records) -> None:
        """Raises if a bot has looked for a file that was not frozen with it."""
        self._failures = 0
        for place, record in records.notable.items():
            self._note_files(batch[place], record)
            self._report_errors(record)
        # A batch ends with any game in which a bot hangs or dies.
        *earlier, last = batch[: len(records.game_ids)]
        if self._strikes:
            for label in {side.label for task in earlier for side in task.sides}:
                del self._strikes[label]
        ending = records.notable.get(len(earlier))
        self._count_strikes(last, {slot % 2 for slot in ending.fatal_slots} if ending else set())

    def note_failure(self, task: Task, cause: str) -> None:
        self._failures += 1
        if self._failures >= MAX_STRIKES:
            raise ArenaError(f"{MAX_STRIKES} games in a row failed, the last being {task}. {cause}")
        self._tell(f"{task} failed, through no fault of a bot. {cause}")

    def is_withdrawn(self, task: Task) -> bool:
        return bool(self.withdrawn) and any(side.label in self.withdrawn for side in task.sides)

    def _note_files(self, task: Task, record: Record) -> None:
        for slot, patterns in record.sought:
            side = task.sides[slot % 2]
            if new := {(side.code, pattern) for pattern in patterns} - self._sought:
                check_sought(side.label, self._versions[side.code], (p for _, p in new))
                self._sought |= new
        for slot, _ in record.files:
            if (label := task.sides[slot % 2].label) not in self._writers:
                self._writers.add(label)
                folder = files_folder(self._run, label)
                self._tell(
                    f"{label} writes files. Each game starts from its frozen files, and what it "
                    f"wrote is kept in {folder}/GAME_ID."
                )

    def _report_errors(self, record: Record) -> None:
        for seat in record.seats:
            if seat.error and seat.bot not in self._reported:
                self._reported.add(seat.bot)
                self._tell(
                    f"{seat.bot} forfeited game {seat.game_id}. Further errors of this bot are "
                    f"only stored, in the players table.\n{seat.error}"
                )

    def _count_strikes(self, task: Task, fatal_sides: set[int]) -> None:
        for side, label in enumerate(side.label for side in task.sides):
            if side not in fatal_sides:
                del self._strikes[label]
                continue
            self._strikes[label] += 1
            if self._strikes[label] >= MAX_STRIKES and label not in self.never_withdrawn:
                self.withdrawn.add(label)
                self._tell(f"{label} is withdrawn after {MAX_STRIKES} hangs or crashes in a row.")

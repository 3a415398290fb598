"""The base class of a study, which chooses games, reads their results and states a finding.

A study keeps little beside its games. When it is resumed it starts over, finds its games in the
run, and so comes back to where it was.
"""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from orchestrator.errors import ArenaError, Interrupted, NoVerdict, Unfinished
from orchestrator.progress import Progress
from orchestrator.progress_bars import follow
from orchestrator.store.manifest import MANIFEST, StudyRecord
from orchestrator.store.records import GameRow
from orchestrator.studies.kinds import findings_class
from orchestrator.studies.options import check_same_conditions
from orchestrator.text import digest
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.entrant import Entrant
from orchestrator.tournament.bots.naming import BotName
from orchestrator.tournament.plan import GameSpec, Plan

if TYPE_CHECKING:
    from orchestrator.store.stored_run import StoredRun

Notes = TypeVar("Notes")
StudyT = TypeVar("StudyT", bound="Study")


class Study(ABC):
    kind: str  # of its run

    def __init__(self, arena: Arena, total: int) -> None:
        """`total` is the most games that it will ask for."""
        self.arena, self.total, self.done = arena, total, 0

    @abstractmethod
    def play(self) -> Generator[Progress, None, None]:
        """Play until there is a finding. It may be stopped at any event."""

    def progress(self, stage: str) -> Progress:
        return Progress(stage, self.done, self.total)

    def results(self, specs: Iterable[GameSpec]) -> Iterator[tuple[GameSpec, GameRow]]:
        """As `Arena.play`, and each game counts as done."""
        with closing(self.arena.play(specs)) as games:
            for result in games:
                self.done += 1
                yield result

    def save(self, notes: msgspec.Struct, plans: Mapping[str, Plan]) -> None:
        """Store what its findings need beside the games. Each plan's games are rated together."""
        subsets = {name: self.arena.subset(plan) for name, plan in plans.items()}
        self.arena.note_study(StudyRecord(self.kind, subsets, msgspec.to_builtins(notes)))

    def entry(self, given: BotName, bot: Entrant) -> str:
        """A bot as the user named it, with the settings that it has now."""
        if isinstance(given, type):  # a class has a name only in the run that froze it
            name, run = bot.base, f"@{self.arena.path}"
        else:
            text = os.fspath(given)
            name, at, origin = text.partition("@") if bot.origin else (text, "", "")
            name, run = name.partition(":")[0], at + origin
        return replace(bot, base=name, copy=1).name + run


def conduct(opening: AbstractContextManager[StudyT]) -> StudyT:
    """Play a study to its end, with a progress bar. If it stops early, the error names its run."""
    with opening as study:
        try:
            findings_class(study.kind)  # slow to import, and Ray is still starting
            follow(study.play())
        except KeyboardInterrupt:
            raise Interrupted(study.arena.path) from None
        except ArenaError as error:
            if not len(study.arena) or isinstance(error, NoVerdict):
                raise
            raise Unfinished(str(error), study.arena.path) from None
    return study


def gauntlet_request(plan: Plan) -> dict[str, Any]:
    """By option, what must stay the same when a study of one bot is resumed."""
    bot = plan.pairs[0][0]
    return {
        "bot": [bot.name, bot.fingerprint],
        "--against": [[opponent.name, opponent.fingerprint] for _, opponent in plan.pairs],
        "--maps": [digest(source.name, source.content) for source in plan.maps],
        "--seed": plan.seeds.start,
    }


def is_resumed(arena: Arena, plan: Plan, request: dict[str, Any], verb: str) -> bool:
    """Whether the run has games. It is refused if its notes hold another `request`."""
    if not (len(arena) and arena.manifest.study):
        return False
    check_same_conditions(arena, plan.conditions)
    before = arena.manifest.study.notes.get("request", {})
    if changed := [
        option for option in before | request if request.get(option) != before.get(option)
    ]:
        raise ArenaError(
            f"{arena.path} was {verb} with a different {' and '.join(changed)}. Use another --out, "
            f"or the same options; BOT@{arena.path} names a bot as it was before an edit."
        )
    return True


def study_of(run: StoredRun, kind: str, notes: type[Notes]) -> tuple[StudyRecord, Notes]:
    study = run.manifest.study
    if study is None or study.command != kind:
        raise ArenaError(f"{run.path} is not a run of `orchestrate {kind}`.")
    try:
        return study, msgspec.convert(study.notes, notes)
    except msgspec.ValidationError as error:
        raise ArenaError(f"{run.path / MANIFEST} is damaged: {error}") from None

"""What `orchestrate fidelity` says. It holds numbers and fixed words, and nothing from a user."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.errors import ArenaError
from orchestrator.report.sections import Section, Sections
from orchestrator.report.wording import Sheet, clock
from orchestrator.text import counted
from orchestrator.tinyhold.nearest_rules import nearest_rules
from orchestrator.tinyhold.recordings.fidelity.examination import LONGEST_STEP, Examination
from orchestrator.tinyhold.recordings.fidelity.findings import Finding
from orchestrator.tinyhold.recordings.file import Paths, RecordingFile, recordings_in
from orchestrator.tinyhold.rules import Catalog, load_rules
from orchestrator.tinyhold.wire import TICK_SECONDS

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Fidelity(Sections):
    """`recordings` are files or folders. Of `rules`, only the numbers under `arena` are used."""

    def __init__(self, recordings: Paths, rules: str | Path | Catalog | None = None) -> None:
        examination = Examination(load_rules(rules)["arena"])
        self.games = self.arena_games = 0
        self.catalogs: set[str] = set()  # their hashes
        self.skipped: list[str] = []  # why; these name files, so they are not part of the report
        for path in recordings_in(recordings):
            try:
                examination.add(file := RecordingFile(path))
            except ArenaError as error:
                self.skipped.append(str(error))
                continue
            self.games += 1
            self.arena_games += file.hello.arena_rules is not None
            self.catalogs.update(re.findall("^[0-9a-f]{8}$", file.hello.rules_hash))
            self._catalog = file.rules | {"arena": examination.arena}
        if not self.games:
            raise ArenaError("\n".join(self.skipped))
        self.ticks = examination.ticks
        self.behaviour, self.numbers = examination.behaviour(), examination.numbers()

    def fitted_rules(self) -> Catalog | None:
        """The last game's catalog with the numbers that differ, or None if none does."""
        differing = [finding for finding in self.numbers if finding.verdict == "differs"]
        arena = self._catalog["arena"] | {finding.name: finding.recorded for finding in differing}
        return nearest_rules(self._catalog | {"arena": arena})[0] if differing else None

    def summary(self) -> dict[str, object]:
        return {
            "games": self.games,
            "games_against_the_arena": self.arena_games,
            "ticks": self.ticks,
            "catalogs": sorted(self.catalogs),
            "behaviour": [finding._asdict() for finding in self.behaviour],
            "numbers": [finding._asdict() for finding in self.numbers],
        }

    def sections(self) -> Iterator[Section]:
        yield Section("Behaviour (256 units of distance to a tile)", _sheet(self.behaviour))
        yield Section("Numbers under `arena`", _sheet(self.numbers))
        yield Section("In short", sentences=tuple(self._sentences()))

    def figures(self) -> Iterator[tuple[str, Figure]]:
        yield from ()

    def _sentences(self) -> Iterator[str]:
        time, catalogs = clock(self.ticks * TICK_SECONDS), ", ".join(sorted(self.catalogs))
        yield f"Examined: {counted(self.games, 'game')}, {time} of play, catalog {catalogs or '?'}."
        if self.arena_games:
            yield f"The arena hosted {self.arena_games}, which says nothing of the real game."
        if not self.ticks:
            yield f"No two snapshots were within {LONGEST_STEP} ticks of each other."
        findings = self.behaviour + self.numbers
        for verdict in ("differs", "unclear", "not seen"):
            if names := [f.name.partition(",")[0] for f in findings if f.verdict == verdict]:
                yield f"{verdict.capitalize()}: {'; '.join(names)}."
            elif verdict == "differs":
                yield "Nothing was found to differ."
        yield f"{sum(f.verdict == 'agrees' for f in findings)} of {len(findings)} agree."


def _sheet(findings: Sequence[Finding]) -> Sheet:
    rows = [
        [
            str(number),
            finding.name,
            _number(finding.recorded) + "+" * bool(finding.is_lower_bound and finding.recorded),
            _number(finding.simulated),
            f"{finding.observations:,}",
            finding.verdict,
        ]
        for number, finding in enumerate(findings, 1)
    ]
    return Sheet(["#", "What", "Recorded", "Simulated", "Seen", "Verdict"], [rows])


def _number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 100 else f"{value:#.3g}"

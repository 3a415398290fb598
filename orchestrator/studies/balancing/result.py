"""What a balance run found."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from orchestrator.analysis.results import ENOUGH_SEEDS
from orchestrator.report.wording import Sheet, listed, percent
from orchestrator.store.stored_run import StoredRun
from orchestrator.store.subsets import letters
from orchestrator.studies.balancing import figures
from orchestrator.studies.balancing.measures import CHANGE, measure
from orchestrator.studies.balancing.notes import Fight, Notes
from orchestrator.studies.balancing.tallies import tally
from orchestrator.studies.findings import Findings, Section
from orchestrator.studies.study import study_of
from orchestrator.text import counted, printable


class Look(NamedTuple):
    title: str
    item: str
    unit: str
    scale: float = 1
    digits: int = 0


LOOKS = {
    "elo": Look("Strength", "Bot", "Elo"),
    "score": Look("Score against the others", "Bot", "%", 100, 1),
    "nash": Look("Share of the Nash mixture", "Bot", "%", 100),
    "length": Look("Game length", "Length", "seconds", 1, 1),
    "outcome": Look("Games cut short", "By", "%", 100, 1),
    "units": Look("Unit use", "Unit", "mean on the field for a player", 1, 2),
    "fight": Look("Score in fights of equal cost", "Fight", "%", 100, 1),
    "micro-fight": Look("Score in fights of equal cost with micro", "Fight", "%", 100, 1),
}
NUMBERS = ["value", "low", "high", *CHANGE]
FIGHT_SCORE = "The row's score against the column: 50% is even, 100% a win without a scratch."


class Balance(Findings):
    """`table` holds every figure, and `fights` and `micro_fights` each variant's matrix."""

    def __init__(self, run: StoredRun) -> None:
        self.run = run
        study, notes = study_of(run, "balance", Notes)
        self.variants = list(study.subsets)  # the first is the reference
        self._letters = letters(study)
        self._subsets = list(study.subsets.values())
        self._notes = notes
        self._tallies = tally(run, self._subsets)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each `measure`, `item` and `variant`; changes are from the first variant."""
        table = measure(self._tallies, self._notes, self.run.game)
        return table.assign(clear=(table["change_low"] > 0) | (table["change_high"] < 0))

    @cached_property
    def fights(self) -> dict[str, pd.DataFrame]:
        """By variant, the score of the row's unit against the column's."""
        return _matrices(self._notes.fights)

    @cached_property
    def micro_fights(self) -> dict[str, pd.DataFrame]:
        """As `fights`, but both sides control each unit."""
        return _matrices(self._notes.micro_fights)

    def summary(self) -> dict[str, object]:
        table = self.table.astype(object).where(self.table.notna(), None)
        return {
            "variants": self.variants,
            "seeds": self._tallies.seeds,
            "games": int(self._tallies.games.sum()),
            "table": table.to_dict("records"),
            "run": str(self.run.path),
        }

    @property
    def heading(self) -> str:
        return "What the rules change"

    def sections(self) -> Iterator[Section]:
        yield Section("Variants", sentences=tuple(self._introduction()))
        staged = {
            "fight": ("Fights of equal cost", self.fights),
            "micro-fight": ("Fights of equal cost with micro", self.micro_fights),
        }
        for name, look in LOOKS.items():
            rows = self._scaled(name)
            if name == "elo" and (unrated := set(self._tallies.bots) - set(rows["item"])):
                note = f"One-sided results leave {listed(sorted(unrated))} without a measured Elo."
                yield Section("Without a rating", sentences=(note, "See the scores instead."))
            heading, matrices = staged.get(name, ("", {}))
            for variant, matrix in matrices.items():
                title = f"{heading} under {self._letters[variant]}: {variant}"
                yield Section(title, _matrix_sheet(matrix), (FIGHT_SCORE,))
            compared = (rows["variant"] != self.variants[0]).any()
            if compared and (name != "outcome" or rows["value"].any()):
                title = f"{look.title} ({look.unit})"
                yield Section(title, self._sheet(rows, look), figures=(name,))

    def figures(self) -> Iterator[tuple[str, Figure]]:
        for name in ("elo", "nash", "length", "units", "fight", "micro-fight"):
            look, rows = LOOKS[name], self._scaled(name)
            if (rows["variant"] != self.variants[0]).any():
                unit = look.unit[0].upper() + look.unit[1:]
                yield name, figures.changes(look.title, unit, rows, self._letters)

    def _introduction(self) -> Iterator[str]:
        for variant, letter in self._letters.items():
            yield f"{letter}: {variant}"
        seeds, plan = self._tallies.seeds, self._subsets[0]
        yield (
            f"Each played {counted(int(self._tallies.games[0].sum()), 'game')} on the same "
            f"{counted(seeds, 'seed')} of {listed(plan.maps)}. Changes are from A."
        )
        if seeds < plan.seeds:
            yield f"The run is unfinished: {plan.seeds:,} seeds were asked for."
        if seeds < ENOUGH_SEEDS:
            yield f"Intervals need at least {ENOUGH_SEEDS} seeds."
        else:
            yield "Stars mark intervals that leave out 0. Luck alone marks about one in twenty."
            yield "Except for Elo, a figure that is the same on every seed has no interval."

    def _scaled(self, name: str) -> pd.DataFrame:
        rows = self.table[self.table["measure"] == name].copy()
        rows[NUMBERS] *= LOOKS[name].scale
        return rows

    def _sheet(self, rows: pd.DataFrame, look: Look) -> Sheet:
        """A section for each variant, so that more variants make it longer and never wider."""

        def text(number: float, sign: str = "") -> str:
            return "·" if np.isnan(number) else f"{number:{sign}z,.{look.digits}f}"

        before = rows[rows["variant"] == self.variants[0]].set_index("item")["value"]
        sections = []
        for variant in self.variants[1:]:
            section = []
            for row in rows[rows["variant"] == variant].to_dict("records"):
                low, high = row["change_low"], row["change_high"]
                interval = "·" if np.isnan(low) else f"{text(low, '+')} to {text(high, '+')}"
                section.append(
                    [
                        self._letters[variant],
                        printable(row["item"]),
                        text(before.get(row["item"], np.nan)),
                        text(row["value"]),
                        text(row["change"], "+") + ("*" if row["clear"] else " "),
                        interval,
                    ]
                )
            sections.append(section)
        return Sheet(["Variant", look.item, "Before", "After", "Change", "95% interval"], sections)


def _matrices(by_variant: Mapping[str, Sequence[Fight]]) -> dict[str, pd.DataFrame]:
    matrices = {}
    for variant, fights in by_variant.items():
        units = list(dict.fromkeys(u for fight in fights for u in (fight.unit, fight.against)))
        matrix = pd.DataFrame(np.nan, units, units)
        for fight in fights:
            matrix.loc[fight.unit, fight.against] = score = float(np.mean(fight.scores))
            matrix.loc[fight.against, fight.unit] = 1 - score
        if units:
            matrices[variant] = matrix
    return matrices


def _matrix_sheet(matrix: pd.DataFrame) -> Sheet:
    rows = [
        [str(number), printable(unit), *("·" if np.isnan(s) else percent(s) for s in scores)]
        for number, (unit, *scores) in enumerate(matrix.itertuples(), 1)
    ]
    return Sheet(["#", "Unit", *map(printable, matrix.columns)], [rows])

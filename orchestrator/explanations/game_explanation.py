"""Why one game was lost."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np

from orchestrator.explanations import sheets
from orchestrator.explanations.causes import weights_of
from orchestrator.replay.replay import verdict
from orchestrator.replay.review import Battle, Review
from orchestrator.replay.stored import errors_of, review_of
from orchestrator.replay.story import Result, names_of, place_of, story_of
from orchestrator.report.sections import Section, Sections
from orchestrator.report.wording import percent
from orchestrator.text import clock

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from orchestrator.store.stored_run import StoredRun

MAX_BATTLES = 20  # that are told in words
SKETCH_WIDTH, SKETCH_HEIGHT = 60, 7  # characters


class ReviewExplanation(Sections):
    """It is told from the loser's side, or from side A's in a draw. Pairs hold A and then B."""

    def __init__(
        self,
        row: Result,
        review: Review,
        tick_seconds: float,
        address: Sequence[str],
        timeline: bool = False,
        errors: Mapping[int, str] = {},
    ) -> None:
        """`address` holds the arguments with which `orchestrate replay` finds the game.

        `errors` says why slots forfeited.
        """
        self.row, self._tick_seconds, self._address = row, tick_seconds, address
        self.story = story = story_of(review, row, tick_seconds)
        self.side, self.names = story.loser or 0, names_of(row)
        self.ticks, self.lead = np.array(story.ticks), np.outer([1, -1], story.lead)
        self.turning_points, self.battles = story.turning_points, story.battles
        found = story.reckoning
        self.accounts = found.accounts if found else []
        self.force = found.force[0] - found.force[1] if found else None
        self.measures = review.measures(0), review.measures(1)
        self.timeline = review.timeline() if timeline else None
        self.sentences = list(self._sentences(errors))

    def summary(self) -> dict[str, object]:
        row, story, found = self.row, self.story, self.story.reckoning
        return {
            "game_id": row.game_id,
            "bots": [row.bot_a, row.bot_b],
            "score_a": row.score_a,
            "outcome": row.outcome,
            "loser": story.loser,
            "tick": story.tick,
            "tile": story.tile,
            "accounts": [
                {"account": part.name, "amount": part.amount, "text": part.told}
                for part in self.accounts
            ],
            "force": self.force,
            "trade": found and found.trade,
            "deciding_battle": story.deciding and asdict(story.deciding),
            "lead": {"tick": story.ticks, "a": story.lead, "b": self.lead[1].tolist()},
            "turning_points": [asdict(battle) for battle in self.turning_points],
            "battles": [asdict(battle) for battle in self.battles],
            "faults": [
                {
                    m.fault.name: {
                        "size": m.size,
                        "limit": m.fault.limit,
                        "amount": m.amount,
                        "unit": m.fault.unit,
                        "tick": m.tick,
                    }
                    for m in measures
                }
                for measures in self.measures
            ],
            "sentences": self.sentences,
        } | ({} if self.timeline is None else {"timeline": self.timeline})

    def sections(self) -> Iterator[Section]:
        story, order = self.story, (self.side, 1 - self.side)
        name = self.names[self.side]
        title = f"The lead of {name}, in {story.unit}"
        yield Section(title, figures=("lead",), sketch=self._sketch())
        timelines = sheets.timelines(self.timeline or (), self.names, self._tick_seconds)
        yield from (Section(title, sheet) for title, sheet in timelines.items())
        points = tuple(map(self._battle, self.turning_points)) or ("There were none.",)
        yield Section(f"Turning points, as {name} saw them", sentences=points)
        if others := tuple(self._other_battles()):
            yield Section(f"Each other {story.battle_word}", sentences=others)
        if story.reckoning:
            title = f"Why {name} had the force that it had at {self._clock(story.tick)}"
            yield Section(f"{title} (- is against it)", sheets.accounts(story.reckoning))
        sheet = sheets.measures([self.names[n] for n in order], *(self.measures[n] for n in order))
        yield Section("Lost time and other faults (* is more than in sound play)", sheet)
        command = shlex.join(["orchestrate", "replay", *self._address, "--open"])
        title = "In short" if story.loser is None else f"How {name} lost"
        yield Section(title, sentences=tuple(self.sentences), command=command * bool(self._address))

    def figures(self) -> Iterator[tuple[str, Figure]]:
        from orchestrator.explanations.figures import lead

        yield "lead", lead(self.story, self.names, self.side, self._tick_seconds)

    def _sentences(self, errors: Mapping[int, str]) -> Iterator[str]:
        row = self.row
        yield f"{verdict(self.names, row.outcome, row.score_a)}, after {self._clock(row.ticks)}."
        for slot, error in errors.items():
            cause = error.strip().rpartition("\n")[2][:200]
            yield f"{self.names[slot % 2]} failed: {cause}"
        yield from self.story.sentences
        if row.outcome == "forfeit":
            return
        for side in (0, 1) if self.story.loser is None else (self.side,):
            yield from self._faults(side)

    def _faults(self, side: int) -> Iterator[str]:
        """Those that are over their limits, weightiest first."""
        measures = {m.fault: m for m in self.measures[side] if m.size > m.fault.limit}
        for fault in weights_of({fault: measure.size for fault, measure in measures.items()}):
            told, tick = fault.phrase.format(percent(measures[fault].size)), measures[fault].tick
            yield f"{self.names[side]}, {fault.name}: {told}. Look at {self._moment(tick)}."

    def _other_battles(self) -> Iterator[str]:
        others = [battle for battle in self.battles if battle not in self.turning_points]
        costliest = sorted(range(len(others)), key=lambda n: -sum(others[n].cost))
        yield from (self._battle(others[n]) for n in sorted(costliest[:MAX_BATTLES]))
        if len(others) > MAX_BATTLES:
            yield f"The JSON also has the other {len(others) - MAX_BATTLES:,}."

    def _battle(self, battle: Battle) -> str:
        home = "" if battle.home is None else f", {place_of(battle, self.side)}"
        decided = " This decided the game." * (battle is self.story.deciding)
        place = f"{self._moment(battle.tick)} at tile {battle.tile}{home}"
        return f"{place}: {battle.told[self.side]}.{decided}"

    def _sketch(self) -> str:
        ticks = np.linspace(self.ticks[0], self.ticks[-1], SKETCH_WIDTH)
        lead = np.interp(ticks, self.ticks, self.lead[self.side])
        top, bottom = max(lead.max(), 0), min(lead.min(), 0)
        step = (top - bottom or 1) / (SKETCH_HEIGHT - 1)
        heights, lines = np.rint(lead / step), []
        for line in range(round(top / step), round(bottom / step) - 1, -1):
            cells = np.where(heights * line >= line**2, "█", " ") if line else "─" * SKETCH_WIDTH
            label = f"{line * step:+,.0f}" if line else "0"
            lines.append(f"{label:>8} │{''.join(cells).rstrip()}")
        first, last = self._clock(self.ticks[0]), self._clock(self.ticks[-1])
        return "\n".join([*lines, f"{'':10}{first}{last:>{SKETCH_WIDTH - len(first)}}"])

    def _clock(self, tick: int) -> str:
        return clock(tick * self._tick_seconds)

    def _moment(self, tick: int) -> str:
        return f"{self._clock(tick)} (tick {tick})"


class GameExplanation(ReviewExplanation):
    """Of a game in a run."""

    def __init__(self, run: StoredRun, game_id: str, timeline: bool = False) -> None:
        self.run, row = run, run.row(game_id)
        review = review_of(run, row, run.commands(row.game_id))
        address, errors = [str(run.path), row.game_id], errors_of(run, row)
        super().__init__(row, review, run.game.tick_seconds, address, timeline, errors)

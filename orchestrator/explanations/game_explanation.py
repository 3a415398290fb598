"""Why one game was lost."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np

from orchestrator.errors import ArenaError
from orchestrator.explanations.roots import weights_of
from orchestrator.replay.replay import verdict
from orchestrator.replay.review import Battle, Measure, Review
from orchestrator.replay.stored import review_of
from orchestrator.replay.story import Result, TurningPoint, story_of
from orchestrator.report.sections import Section, Sections
from orchestrator.report.wording import Sheet, clock, percent
from orchestrator.text import counted, printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from orchestrator.store.stored_run import StoredRun

OPEN, HOPE = 0.4, 0.1  # chances to win, above which a game is still open, and not yet lost
SERIOUS = 0.15  # of the loss in its worst defeat, which is often only the final sack of its base
MAX_BATTLES = 20  # that are told in words
SKETCH_WIDTH, SKETCH_HEIGHT = 60, 4  # characters
BARS = " ▁▂▃▄▅▆▇█"


class ReviewExplanation(Sections):
    """It is told from the loser's side, or from side A's in a draw. Pairs hold A and then B."""

    def __init__(
        self, row: Result, review: Review, tick_seconds: float, address: Sequence[str]
    ) -> None:
        """`address` holds the arguments with which `orchestrate replay` finds the game."""
        self.row, self._review = row, review
        self._tick_seconds, self._address = tick_seconds, address
        self.story = story = story_of(review, row, tick_seconds)
        self.turning_points, self.battles = story.turning_points, story.battles
        self.measures = review.measures(0), review.measures(1)
        self.side = int(row.score_a == 1)
        self.names = row.bot_a, row.bot_b
        if row.bot_a == row.bot_b:
            self.names = f"{row.bot_a} (A)", f"{row.bot_b} (B)"
        self.ticks = np.array(story.ticks)
        self.chance = np.array([story.chance, 1 - np.array(story.chance)]).round(3)
        self.sentences = list(self._sentences())

    def summary(self) -> dict[str, object]:
        row = self.row
        return {
            "game_id": row.game_id,
            "bots": [row.bot_a, row.bot_b],
            "score_a": row.score_a,
            "outcome": row.outcome,
            "chance": {
                "tick": self.story.ticks,
                "a": self.story.chance,
                "b": self.chance[1].tolist(),
            },
            "turning_points": [asdict(point) for point in self.turning_points],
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
        }

    def sections(self) -> Iterator[Section]:
        name = self.names[self.side]
        yield Section(f"The chance that {name} wins", figures=("chance",), sketch=self._sketch())
        points = tuple(map(self._turning_point, self.turning_points))
        yield Section("Turning points", sentences=points or ("There were none.",))
        yield Section(
            f"Each {self.story.battle_word}, as {name} saw it", sentences=tuple(self._battles())
        )
        yield Section("Lost time and other faults (* is more than in sound play)", self._sheet())
        command = shlex.join(["orchestrate", "replay", *self._address])
        yield Section("In short", sentences=tuple(self.sentences), command=f"{command} --open")

    def figures(self) -> Iterator[tuple[str, Figure]]:
        from orchestrator.explanations.figures import chance

        yield "chance", chance(self.story, self.names, self._tick_seconds)

    def _sentences(self) -> Iterator[str]:
        row, side = self.row, self.side
        yield f"{verdict(self.names, row.outcome, row.score_a)}, after {self._clock(row.ticks)}."
        if row.outcome == "forfeit":
            for slot, error in self._errors():
                cause = error.strip().rpartition("\n")[2][:200]
                yield f"{self.names[slot % 2]} failed: {cause}"
            return
        if row.score_a == 0.5:
            yield f"As {self.names[0]} saw the end, {self._review.standing(row.ticks, 0)}."
        else:
            yield from self._downfall()
        for blamed in (0, 1) if row.score_a == 0.5 else (side,):
            name = self.names[blamed]
            faults = {m.fault: m for m in self.measures[blamed] if m.size > m.fault.limit}
            for measure in map(faults.__getitem__, weights_of({f: faults[f].size for f in faults})):
                told = measure.fault.phrase.format(percent(measure.size))
                yield f"{name}, {measure.fault.name}: {told}. Look at {self._moment(measure.tick)}."

    def _errors(self) -> list[tuple[int, str]]:
        """The slots that forfeited, and why."""
        return []

    def _downfall(self) -> Iterator[str]:
        """The first serious defeat after the game was last open, and whether it was lost before."""
        side, open_until, hope_until = self.side, self._fell_below(OPEN), self._fell_below(HOPE)
        defeats = [
            (b.cost[side] - b.cost[1 - side], b) for b in self.battles if b.end >= open_until
        ]
        worst = max((loss for loss, _ in defeats), default=0)
        decisive = next((b for loss, b in defeats if loss > max(SERIOUS * worst, 0)), None)
        standing = self._review.standing(hope_until, side)
        if decisive is None:
            yield f"Lost by {self._clock(hope_until)}: {standing}."
            return
        yield f"Lost at {self._clock(decisive.tick)}: {decisive.told[side]}."
        if hope_until < decisive.tick:
            since = self._clock(hope_until)
            yield f"Its chance had been under {percent(HOPE)} since {since}, when {standing}."

    def _fell_below(self, level: float) -> int:
        """The tick at which the chance to win fell below that level for good."""
        last = np.flatnonzero(self.chance[self.side] >= level).max(initial=-1)
        return int(self.ticks[min(last + 1, len(self.ticks) - 1)])

    def _turning_point(self, point: TurningPoint) -> str:
        before, after = (percent(abs(point.against - a)) for a in (point.before, point.after))
        name = self.names[point.against]
        return f"{self._moment(point.tick)}, {name} falls from {before} to {after}: {point.told}."

    def _battles(self) -> Iterator[str]:
        costliest = sorted(range(len(self.battles)), key=lambda n: -sum(self.battles[n].cost))
        yield from (self._battle(self.battles[n]) for n in sorted(costliest[:MAX_BATTLES]))
        if len(self.battles) > MAX_BATTLES:
            yield f"The JSON also has the other {len(self.battles) - MAX_BATTLES:,}."
        elif not self.battles:
            yield "There was none."

    def _battle(self, battle: Battle) -> str:
        side, other = self.side, 1 - self.side
        home = "" if battle.home is None else f", the home of {self.names[battle.home]}"
        told = f"{self._moment(battle.tick)} at tile {battle.tile}{home}: {battle.told[side]}."
        if battle.tick == battle.end:
            return told
        lost, killed = (sum(battle.losses[team].values()) for team in (side, other))
        seconds = round((battle.end - battle.tick) * self._tick_seconds)
        return (
            f"{told} In {counted(seconds, 'second')} it lost {lost} (worth "
            f"{battle.cost[side]:,.0f}) and the enemy {killed} (worth {battle.cost[other]:,.0f})."
        )

    def _sheet(self) -> Sheet:
        def cell(measure: Measure) -> str:
            over = "*" * (measure.size > measure.fault.limit)
            return f"{over}{percent(measure.size)} ({measure.amount:,.0f})"

        pairs = zip(self.measures[self.side], self.measures[1 - self.side], strict=True)
        rows = [
            [str(n), own.fault.name, cell(own), cell(other), own.fault.unit]
            for n, (own, other) in enumerate(pairs, 1)
        ]
        names = (printable(self.names[side]) for side in (self.side, 1 - self.side))
        return Sheet(["#", "Fault", *names, "In brackets"], [rows])

    def _sketch(self) -> str:
        ticks = np.linspace(0, self.row.ticks, SKETCH_WIDTH)
        eighths = np.interp(ticks, self.ticks, self.chance[self.side]) * 8 * SKETCH_HEIGHT
        scale = {SKETCH_HEIGHT - 1: "100%", 0: "0%"}
        lines = [
            f"{scale.get(line, ''):>4} │"
            + "".join(BARS[round(bar)] for bar in np.clip(eighths - 8 * line, 0, 8)).rstrip()
            for line in reversed(range(SKETCH_HEIGHT))
        ]
        return "\n".join([*lines, f"      0:00{self._clock(self.row.ticks):>{SKETCH_WIDTH - 4}}"])

    def _clock(self, tick: int) -> str:
        return clock(tick * self._tick_seconds)

    def _moment(self, tick: int) -> str:
        return f"{self._clock(tick)} (tick {tick})"


class GameExplanation(ReviewExplanation):
    """Of a game in a run."""

    def __init__(self, run: StoredRun, game_id: str) -> None:
        self.run, row = run, run.row(game_id)
        if run.setup_of(row).conditions.drill:
            raise ArenaError(
                f"Game {row.game_id} is a drill, which has a score and no loser. "
                "Watch it with `orchestrate replay`."
            )
        review = review_of(run, row, run.commands(row.game_id))
        super().__init__(row, review, run.game.tick_seconds, [str(run.path), row.game_id])

    def _errors(self) -> list[tuple[int, str]]:
        seats = self.run.rows("players", self.row.game_id).select(["slot", "error"]).to_pylist()
        return [(seat["slot"], seat["error"]) for seat in seats if seat["error"]]

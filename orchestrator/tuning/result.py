"""What a tuning run found."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from orchestrator.analysis.ratings import rate
from orchestrator.analysis.results import OPTIONAL, REQUIRED
from orchestrator.analysis.sequential import Estimate
from orchestrator.analysis.wording import Sheet, counted, listed, percent, printable
from orchestrator.installed import DEFAULT_GAME
from orchestrator.store.run import Run
from orchestrator.store.subsets import within
from orchestrator.studies.findings import Findings, Section
from orchestrator.studies.folder import study_of
from orchestrator.tuning import figures
from orchestrator.tuning.influence import Influence, influences
from orchestrator.tuning.notes import TEST, Notes


class Tuning(Findings):
    """`gain`, `settings` and `entry` are the outcome; `trials` and `parameters` show the search."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._study, notes = study_of(run, "tune", Notes)
        self._notes = notes
        self.finished = bool(notes.tuned)
        self.entry = notes.entry
        self.settings = run.manifest.bots[notes.tuned or notes.bot].settings

    @cached_property
    def gain(self) -> Estimate:
        """The tuned bot's Elo over the bot that it started from, in the final test alone."""
        notes = self._notes
        if notes.tuned == notes.bot:
            return Estimate(0.0, 0.0, 0.0)
        if not {notes.bot, notes.tuned} <= {*self._test["bot_a"], *self._test["bot_b"]}:
            return Estimate(0.0, None, None)
        row = rate(self._test, anchor=notes.bot).table.set_index("bot").T[notes.tuned]
        low = float(row["low"]) if row["bound"] in ("", "lower") else None
        high = float(row["high"]) if row["bound"] in ("", "upper") else None
        return Estimate(float(row["elo"]), low, high)

    @property
    def improved(self) -> bool:
        return self.gain.low is not None and self.gain.low > 0

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A row for each candidate of each generation: `bot`, `generation`, `games`, `score`."""
        starts = self._notes.seeds
        sides = self._candidates(self._games)
        sides = sides[sides["seed"] < starts[-1]]
        sides = sides.assign(generation=np.searchsorted(starts, sides["seed"], side="right"))
        scores = sides.groupby(["generation", "bot"], as_index=False)
        return scores.agg(games=("score", "size"), score=("score", "mean"))

    @cached_property
    def tried(self) -> pd.DataFrame:
        """The value of each parameter, in the rows of `trials`."""
        start = {name: bounds[0] for name, bounds in self._notes.parameters.items()}
        bots = self.run.manifest.bots
        rows = [start | bots[label].settings for label in self.trials["bot"]]
        return pd.DataFrame(rows, columns=list(start))

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """By parameter: `start`, `low`, `high`, `tuned`, and its `effect` and if it is `clear`."""
        rows = {}
        for name in self._influences or self._notes.parameters:
            start, low, high = self._notes.parameters[name]
            tuned = self.settings.get(name, start) if self.finished else None
            found = self._influences.get(name)
            rows[name] = [start, low, high, tuned, *(found[:2] if found else (None, None))]
        columns = ["start", "low", "high", "tuned", "effect", "clear"]
        return pd.DataFrame(list(rows.values()), list(rows), columns, object)

    def sentence(self) -> str:
        notes = self._notes
        if not self.finished:
            return f"The tuning of {notes.bot} is unfinished. Run its command again to go on."
        if notes.tuned == notes.bot:
            return f"The search found nothing better than {notes.bot} as it is: it gains 0 Elo."
        if self.gain.low is None and self.gain.high is None:
            return f"These opponents cannot tell the tuned bot from {notes.bot}. Try others."
        finding = "is better than" if self.improved else "is not shown to be better than"
        scores = self._candidates(self._test).groupby("bot")["score"].mean()
        return (
            f"The tuned bot {finding} {notes.bot}: {self.gain.text('Elo')} "
            f"in {counted(len(self._test), 'game')} on fresh seeds. Its score against "
            f"{listed(notes.against)} goes from {percent(scores[notes.bot])} "
            f"to {percent(scores[notes.tuned])}."
        )

    def summary(self) -> dict[str, object]:
        return {
            "sentence": self.sentence(),
            "bot": self._notes.bot,
            "against": self._notes.against,
            "improved": self.improved,
            "gain": asdict(self.gain),
            "entry": self.entry,
            "settings": self.settings,
            "parameters": self.parameters.to_dict("index"),
            "search_games": int(self.trials["games"].sum()),
            "test_games": len(self._test),
            "run": str(self.run.path),
        }

    def sections(self) -> Iterator[Section]:
        hint = "An effect is the score between the best and the worst of the values tried."
        yield Section(
            f"Parameters of {self._notes.bot}, after {counted(len(self.trials), 'candidate')}",
            self._parameter_sheet(),
            (hint if self._influences else "These are too few to tell which parameters matter.",),
            figures=("importance", "effects", "progress"),
        )
        if len(self._test):
            yield Section("Scores in the final test", self._test_sheet())
        if not self.finished or self._notes.tuned == self._notes.bot:
            yield Section("Result", sentences=(self.sentence(),))
        else:
            advice = "To enter it:" if self.improved else "To try it all the same:"
            yield Section("Result", sentences=(self.sentence(), advice), command=self._command())

    def figures(self) -> Iterator[tuple[str, Figure]]:
        if self._influences:
            yield "importance", figures.importance(self._influences)
            yield "effects", figures.effects(self._influences, self.tried, self.parameters)
        if len(self.trials):
            yield "progress", figures.progress(self.trials)

    @cached_property
    def _test(self) -> pd.DataFrame:
        games, test = self._games, self._study.subsets.get(TEST)
        return games[within(games, test)] if test else games[:0]

    @cached_property
    def _games(self) -> pd.DataFrame:
        return self.run.table("games", [*REQUIRED, *OPTIONAL])

    @cached_property
    def _influences(self) -> dict[str, Influence]:
        found = influences(self.trials, self.tried) if len(self.trials) else {}
        return dict(sorted(found.items(), key=lambda item: -item[1].swing))

    def _candidates(self, games: pd.DataFrame) -> pd.DataFrame:
        """Each game from the side of the bot that is being tuned."""
        first = ~games["bot_a"].isin(self._notes.against)
        return games.assign(
            bot=games["bot_a"].where(first, games["bot_b"]),
            opponent=games["bot_b"].where(first, games["bot_a"]),
            score=games["score_a"].where(first, 1 - games["score_a"]),
        )

    def _parameter_sheet(self) -> Sheet:
        rows: list[list[str]] = []
        for name, (start, low, high, tuned, effect, clear) in self.parameters.iterrows():
            size = "" if effect is None else f"{100 * effect:.0f} points" if clear else "unclear"
            cells = [f"{low} to {high}", str(start), "" if tuned is None else str(tuned), size]
            rows.append([str(len(rows) + 1), printable(str(name)), *cells])
        return Sheet(["#", "Parameter", "Range", "Start", "Tuned", "Effect"], [rows])

    def _test_sheet(self) -> Sheet:
        notes, sides = self._notes, self._candidates(self._test)
        scores = sides.groupby(["opponent", "bot"])["score"].mean()
        forfeits = sides[sides["outcome"] == "forfeit"]["opponent"].value_counts()
        rows: list[list[str]] = []
        for opponent in notes.against:
            shares = [scores.get((opponent, bot)) for bot in (notes.bot, notes.tuned)]
            cells = ["·" if share is None else percent(share) for share in shares]
            forfeited = f"{forfeits.get(opponent, 0):,}"
            rows.append([str(len(rows) + 1), printable(opponent), *cells, forfeited])
        return Sheet(["#", "Against", "Start", "Tuned", "Games forfeited"], [rows])

    def _command(self) -> str:
        game = self.run.manifest.game
        options = [] if game == DEFAULT_GAME else ["--game", game]
        return shlex.join(["orchestrate", *options, "--bots", f"{self.entry},{self._notes.rivals}"])

"""What a tuning run found."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from orchestrator.analysis.ratings import rate
from orchestrator.analysis.results import OPTIONAL, REQUIRED, sides_of
from orchestrator.analysis.score_test import mean_points
from orchestrator.analysis.sequential import Estimate
from orchestrator.installed import DEFAULT_GAME
from orchestrator.report.wording import Sheet, listed, percent
from orchestrator.store.stored_run import StoredRun
from orchestrator.store.subsets import within
from orchestrator.studies.findings import Findings, Section
from orchestrator.studies.forfeits import forfeits_among
from orchestrator.studies.study import study_of
from orchestrator.studies.tuning import figures
from orchestrator.studies.tuning.influence import Influence, influences
from orchestrator.studies.tuning.notes import TEST, Notes
from orchestrator.text import counted, printable


class Tuning(Findings):
    """`gain`, `settings` and `entry` are the outcome; `trials` and `parameters` show the search."""

    def __init__(self, run: StoredRun) -> None:
        self.run = run
        self._study, notes = study_of(run, "tune", Notes)
        self._notes = notes
        self.finished = bool(notes.tuned)
        self.entry = notes.entry
        self._unit = ("points of score", 1) if notes.drill else ("Elo", 0)
        self.settings = run.manifest.bots[notes.tuned or notes.bot].settings

    @cached_property
    def gain(self) -> Estimate:
        """The tuned bot's Elo over the bot that it started from, in the final test alone.

        In a drill it is in points of score. It leaves out the seeds on which another bot than the
        tuned one forfeited.
        """
        return self._gain_in(self._sound_test)

    @property
    def improved(self) -> bool:
        """Whether the tuned bot is better, even with other bots' forfeits counted against it."""
        return _is_positive(self.gain) and _is_positive(self._gain_at_extreme(0.0))

    @property
    def is_blocked(self) -> bool:
        """Whether `improved` depends on the games that other bots forfeited."""
        if not self._in_doubt.any() or self.improved:
            return False
        return self._sound_test.empty or _is_positive(self._gain_at_extreme(1.0))

    @cached_property
    def forfeits(self) -> dict[str, int]:
        """Forfeits by bot, in the search and the final test. All candidates count as one bot."""
        return dict(Counter(self._forfeiters["name"]))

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
        forfeits = forfeits_among(self.run, self._forfeiters)
        if self.is_blocked:
            return f"There is no verdict on the tuned bot: {forfeits}."
        return f"{self._finding()} Meanwhile {forfeits}." if forfeits else self._finding()

    def _finding(self) -> str:
        notes, unit = self._notes, self._unit[0]
        if not self.finished:
            return f"The tuning of {notes.bot} is unfinished. Run its command again to go on."
        if notes.tuned == notes.bot:
            return f"The search found nothing better than {notes.bot} as it is: it gains 0 {unit}."
        if self.gain.low is None and self.gain.high is None:
            return f"These opponents cannot tell the tuned bot from {notes.bot}. Try others."
        finding = "is better than" if self.improved else "is not shown to be better than"
        drill = f" in the drill {notes.drill}" if notes.drill else ""
        scores = self._candidates(self._sound_test).groupby("bot")["score"].mean()
        return (
            f"The tuned bot {finding} {notes.bot}{drill}: {self.gain.text(*self._unit)} "
            f"in {counted(len(self._sound_test), 'game')} on fresh seeds. Its score against "
            f"{listed(notes.against)} goes from {percent(scores.get(notes.bot, 0.5))} "
            f"to {percent(scores[notes.tuned])}."
        )

    def summary(self) -> dict[str, object]:
        return {
            "sentence": self.sentence(),
            "bot": self._notes.bot,
            "against": self._notes.against,
            "improved": self.improved,
            "blocked": self.is_blocked,
            "forfeits": self.forfeits,
            "gain": asdict(self.gain),
            "unit": "points" if self._notes.drill else "elo",
            "writing": self._notes.writing,
            "entry": self.entry,
            "settings": self.settings,
            "parameters": self.parameters.to_dict("index"),
            "search_games": int(self.trials["games"].sum()),
            "test_games": len(self._test),
            "run": str(self.run.path),
        }

    @property
    def heading(self) -> str:
        return f"Tuning {self._notes.bot}"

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
            advice = "To check it in whole games:" if self._notes.drill else advice
            yield Section("Result", sentences=(self.sentence(), advice), command=self._command())
        if self._notes.writing:
            yield Section("The bot's file", sentences=(self._notes.writing,))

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
    def _forfeiters(self) -> pd.DataFrame:
        notes, sides = self._notes, sides_of(self._games)
        rows = sides[sides["forfeit"] & (sides["score"] < 1)]
        is_named = rows["bot"].isin([notes.bot, notes.tuned, *notes.against])
        return rows.assign(name=rows["bot"].where(is_named, "the search's candidates"))

    @cached_property
    def _in_doubt(self) -> pd.Series[bool]:
        """For each game of the final test, whether another bot than the tuned one forfeited it."""
        others = self._forfeiters[self._forfeiters["bot"] != self._notes.tuned]
        return self._test["game_id"].isin(others["game_id"])

    @cached_property
    def _sound_test(self) -> pd.DataFrame:
        return self._test[~self._test["seed"].isin(self._test["seed"][self._in_doubt])]

    def _gain_at_extreme(self, tuned_score: float) -> Estimate:
        """The gain if the tuned bot got `tuned_score` in each game in doubt.

        The original bot gets the opposite score in its games in doubt.
        """
        if not self._in_doubt.any():
            return self.gain
        test, notes = self._test, self._notes
        favours_a = (test["bot_a"] == notes.tuned) | (test["bot_b"] == notes.bot)
        extreme = np.where(favours_a, tuned_score, 1 - tuned_score)
        return self._gain_in(test.assign(score_a=test["score_a"].mask(self._in_doubt, extreme)))

    def _gain_in(self, games: pd.DataFrame) -> Estimate:
        notes = self._notes
        if notes.tuned == notes.bot:
            return Estimate(0.0, 0.0, 0.0)
        original = notes.against[0] if notes.is_self_play else notes.bot
        if not {original, notes.tuned} <= {*games["bot_a"], *games["bot_b"]}:
            return Estimate(0.0, None, None)
        if notes.drill:
            scores = self._candidates(games).groupby(["bot", "seed"])["score"].mean()
            before = 0.5 if notes.is_self_play else scores[notes.bot]
            return mean_points((scores[notes.tuned] - before).dropna().tolist())
        row = rate(games, anchor=original).table.set_index("bot").T[notes.tuned]
        low = float(row["low"]) if row["bound"] in ("", "lower") else None
        high = float(row["high"]) if row["bound"] in ("", "upper") else None
        return Estimate(float(row["elo"]), low, high)

    @cached_property
    def _games(self) -> pd.DataFrame:
        return self.run.table("games", [*REQUIRED, *OPTIONAL])

    @cached_property
    def _influences(self) -> dict[str, Influence]:
        found = influences(self.trials, self.tried) if len(self.trials) else {}
        return dict(sorted(found.items(), key=lambda item: -item[1].swing))

    def _candidates(self, games: pd.DataFrame) -> pd.DataFrame:
        """Each game from the side of the bot that is being tuned."""
        sides = sides_of(games)
        return sides[~sides["bot"].isin(self._notes.against)]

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
        forfeits = sides[sides["forfeit"]]["opponent"].value_counts()
        rows: list[list[str]] = []
        for opponent in notes.against:
            shares = [scores.get((opponent, bot)) for bot in (notes.bot, notes.tuned)]
            shares[0] = 0.5 if notes.is_self_play else shares[0]
            cells = ["·" if share is None else percent(share) for share in shares]
            forfeited = f"{forfeits.get(opponent, 0):,}"
            rows.append([str(len(rows) + 1), printable(opponent), *cells, forfeited])
        return Sheet(["#", "Against", "Start", "Tuned", "Games forfeited"], [rows])

    def _command(self) -> str:
        game = self.run.manifest.game
        options = [] if game == DEFAULT_GAME else ["--game", game]
        if self._notes.drill:
            original = f"{self._notes.bot}@{self.run.path}"
            return shlex.join(["orchestrate", "compare", self.entry, original, *options])
        return shlex.join(["orchestrate", *options, "--bots", f"{self.entry},{self._notes.rivals}"])


def _is_positive(gain: Estimate) -> bool:
    return gain.low is not None and gain.low > 0

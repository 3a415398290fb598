"""What the author of a bot first asks of a league."""

from __future__ import annotations

from collections.abc import Iterator

from orchestrator.analysis.ratings import Ratings
from orchestrator.report.parts import Answer
from orchestrator.report.wording import interval_text, percent, signed, sureness
from orchestrator.studies.league.standings import Standings
from orchestrator.text import counted


class Answers:
    """They are about the family of the newest version that a user has added."""

    def __init__(self, standings: Standings, is_running: bool) -> None:
        self._standings, self._is_running = standings, is_running
        self._table = standings.table.set_index("bot")
        own = [m for m in standings.record.members if not m.built_in and not m.retired]
        self.family = own[-1].family if own else ""
        self._newest = own[-1].name if own else ""

    def __iter__(self) -> Iterator[Answer]:
        ratings = self._standings.ratings
        best = self._standings.best(self.family) if self.family else ""
        crashes = self._crashes()
        if ratings and best in ratings.bots:
            yield self._best(ratings, best)
            yield self._gain(ratings)
            yield self._level(best)
            yield self._losses(best)
            yield crashes
        elif crashes.is_alarm:
            yield crashes
        yield self._activity()

    def _best(self, ratings: Ratings, best: str) -> Answer:
        table, text = self._table, f"The best version of {self.family} is {best}."
        kin = table[(table["family"] == self.family) & (table["games"] > 0) & ~table["retired"]]
        if not (rivals := [str(name) for name in kin.index if name != best]):
            text += " It has no rival yet."
        elif (chance := ratings.chance_better(best, rivals[0])) is None:
            text += f" The games do not yet say whether it is better than {rivals[0]}."
        else:
            text += f" The chance that it is better than {rivals[0]} is {sureness(chance)}."
        question = "Which version is best?"
        return Answer(question, best, text + self._proviso(best), "version", best)

    def _gain(self, ratings: Ratings) -> Answer:
        new, question = self._newest, "What did the newest gain?"
        family = [member.name for member in self._standings.record.family(self.family)]
        if not (place := family.index(new)):
            return Answer(question, "No parent yet", f"{new} is the first version.", "source", new)
        old = family[place - 1]
        pair = self._table.loc[[new, old]]
        if pair["group"].nunique(dropna=False) > 1 or not pair["games"].all():
            text = f"The games do not yet measure the gap between {new} and {old}."
            return Answer(question, "Not measured yet", text, "versus", new, old)
        gain, margin = -pair["elo"].diff().iloc[1], ratings.margin_of({new: 1, old: -1})
        word = "better than" if gain > margin else "worse than" if gain < -margin else ""
        text = (
            f"{new} is {word or 'not clearly better or worse than'} {old}: {signed(gain)} Elo, "
            f"with a 95% interval of {interval_text(gain - margin, gain + margin, '')}."
        )
        headline = f"{new}: {signed(gain)} Elo"
        return Answer(question, headline, text + self._proviso(new), "versus", new, old)

    def _level(self, best: str) -> Answer:
        """A league without levels tells the rank."""
        if level := self._standings.level(best):
            headline, target = str(level).partition(",")[0], level.next_bot
            text = f"{'So far, ' * level.is_provisional}{best} is {level}"
        else:
            above = self._table[: list(self._table.index).index(best)]
            headline = f"ranked {len(above) + 1} of {len(self._table):,}"
            target, text = "".join(above.index[above["built_in"]][-1:]), f"{best} is {headline}"
        text += f", so the next to beat is {target}." if target else "."
        question, page = f"How far has {best} come?", "versus" if target else "version"
        return Answer(question, headline.capitalize(), text, page, best, target)

    def _losses(self, best: str) -> Answer:
        question, met = f"Whom does {best} lose to?", self._standings.matchups(best)
        if (losing := met[met["score"] < 0.5]).empty:
            text = f"{best} scores at least half against each of {counted(len(met), 'opponent')}."
            return Answer(question, "Nobody", text, "why", best)
        # That it loses to the strongest bot is no news, so the weakest that beats it comes first.
        worst = losing[::-1].sort_values("is_losing", ascending=False, kind="stable").iloc[0]
        opponent, is_sure = worst["opponent"], worst["is_losing"]
        text = (
            f"{best} scores under half against {len(losing):,} of {counted(len(met), 'opponent')}. "
            f"The weakest that {'clearly beats' if is_sure else 'may beat'} it is {opponent}, "
            f"against which it scores {percent(worst['score'])} in "
            f"{counted(worst['games'], 'game')}."
        )
        return Answer(question, opponent, text, "versus", best, opponent, is_about_losses=True)

    def _crashes(self) -> Answer:
        table, question = self._table, "Is anything crashing?"
        is_failing = (table["forfeits"] > 0) | (table["problem"] != "")
        failing = table[is_failing & ~table["retired"]].sort_values("added", kind="stable")
        if failing.empty:
            text = "No version that still plays has forfeited a game."
            return Answer(question, "No", text, "failures", self._newest)
        name, row = str(failing.index[-1]), failing.iloc[-1]
        text = f"{name} is set aside."
        if not row["problem"]:
            text = f"{name} has failed in {percent(row['forfeits'])} of its games."
        if others := len(failing) - 1:
            text += f" {counted(others, 'earlier version')} failed too."
        return Answer(question, f"Yes, {name}", text, "failures", name, is_alarm=True)

    def _activity(self) -> Answer:
        if not self._is_running:
            headline, text = "No", "No games are being played."
        elif self._standings.is_settled:
            headline, text = "No, it rests", "The league rests until a version is added."
        else:
            headline, text = "Yes", "Games are being played."
        status = self._standings.status
        return Answer("Are games being played?", headline, f"{text} {status}", "games")

    def _proviso(self, name: str) -> str:
        games, due = self._table["games"][name], self._standings.record.min_games
        return f" It has played only {games:,} of its first {due:,} games." * int(games < due)

"""A run at one moment, with what every page needs already worked out."""

from __future__ import annotations

import secrets
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from orchestrator.analysis.ratings import Ratings, rate
from orchestrator.analysis.results import Flags
from orchestrator.analysis.wording import counted, printable
from orchestrator.errors import ArenaError
from orchestrator.runs import Run
from orchestrator.store.records import GameRow
from orchestrator.store.subsets import letters, within
from orchestrator.text import did_you_mean
from orchestrator.web.memo import Memo
from orchestrator.web.query import NotFound

COLUMNS = ["bot_a", "bot_b", "score_a", "map", "seed", "outcome", "ticks", "conditions"]


class Snapshot:
    """A game's *position* is its row in `games`. It stays the same in later snapshots."""

    def __init__(self, run: Run, earlier: Snapshot | None = None) -> None:
        self.run, self.name = run, run.path.resolve().name
        self.edition = secrets.token_hex(6)  # tells a browser whether it is up to date
        # It stays the same for as long as games are only added.
        is_continued = earlier is not None and run.continues(earlier.run)
        self.lineage: str = earlier.lineage if earlier and is_continued else self.edition
        self.games: pd.DataFrame = run.game_columns(COLUMNS).to_pandas()
        self._ids = run.game_columns(["game_id"])["game_id"]
        study = run.manifest.study
        self.command = study.command if study else ""
        self._subsets = {letters(study)[n]: s for n, s in study.subsets.items()} if study else {}
        # The name of each variant of the rules, by its letter, if there are several.
        self.variants = {letter: n for n, letter in letters(study).items()} if study else {}
        if len(self.variants) < 2:
            self.variants = {}
        self._ratings: Memo[Ratings | None] = Memo(len(self._subsets) + 1)
        self.ratings()

    @classmethod
    def of(cls, path: Path) -> Snapshot:
        return cls(Run(path))

    def refreshed(self) -> Snapshot:
        run = self.run.refreshed()
        return self if run is self.run else Snapshot(run, self)

    @property
    def summary(self) -> str:
        manifest = self.run.manifest
        games, bots = counted(len(self.games), "game"), counted(len(manifest.bots), "bot")
        return f"{games} of {manifest.game} among {bots}"

    def is_listed(self, bot: str, variant: str = "") -> bool:
        """Whether the standings name it, which they do not for a study's candidates."""
        ratings = self.ratings(variant)
        return ratings is not None and bot in ratings.bots

    def variant(self, letter: str) -> str:
        """The letter that is meant. Where there are variants, one of them is always chosen."""
        if letter and letter not in self.variants:
            hint = did_you_mean(letter, self.variants)
            raise NotFound(f"This run has no variant {letter!r}. {hint}")
        return letter or next(iter(self.variants), "")

    def check_bot(self, name: str) -> None:
        if name not in (known := self.run.manifest.bots):
            raise NotFound(f"This run has no bot {name!r}. {did_you_mean(name, known)}")

    def member(self, bot: str) -> None:
        return None

    def family_of(self, bot: str) -> list[str]:
        """The versions of that bot, in the order in which they joined the run."""
        bots = self.run.manifest.bots
        return [label for label, other in bots.items() if other.name == bots[bot].name]

    def row(self, game_id: str) -> GameRow:
        if not game_id:
            raise NotFound("This address names no game. Choose one in the list of games.")
        try:
            return self.run.row(game_id)
        except ArenaError as error:
            raise NotFound(str(error)) from None

    def poolable(self, variant: str = "") -> Flags:
        """The games of one variant of the rules."""
        return self.rated(variant) if self.variant(variant) else np.ones(len(self.games), bool)

    def rated(self, variant: str = "") -> Flags:
        """The games that may be rated together, which leaves out those of a study's search."""
        subset = self._subsets.get(self.variant(variant) or "A")
        if subset is None:
            return np.full(len(self.games), not self.command)
        return within(self.games, subset).to_numpy()

    def ratings(self, variant: str = "") -> Ratings | None:
        def fit() -> Ratings | None:
            rated = self.rated(variant)
            games = self.games if rated.all() else self.games[rated]
            return rate(games) if len(games) else None

        return self._ratings.get(self.variant(variant), fit)

    def sides(self, bot: str, variant: str = "") -> pd.DataFrame:
        """The bot's games by position, with its `side`, `score` and `opponent`.

        A game against itself is seen from side A.
        """
        self.check_bot(bot)
        games = self.games
        games = games[((games["bot_a"] == bot) | (games["bot_b"] == bot)) & self.poolable(variant)]
        is_a = (games["bot_a"] == bot).to_numpy()
        return games.assign(
            side=(~is_a).astype(int),
            score=np.where(is_a, games["score_a"], 1 - games["score_a"]),
            opponent=np.where(is_a, games["bot_b"], games["bot_a"]),
        )

    def ids_of(self, games: pd.DataFrame) -> pa.Array:
        """`games` is indexed by position."""
        return self._ids.take(games.index.to_numpy()).combine_chunks()

    @cached_property
    def bots_by_text(self) -> dict[str, str]:
        return {printable(bot): bot for bot in self.run.manifest.bots}

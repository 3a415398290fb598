"""A run at one moment, with what the quick pages need already worked out."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Hashable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from orchestrator.analysis.ratings import Ratings, rate
from orchestrator.analysis.results import Flags
from orchestrator.errors import ArenaError
from orchestrator.replay.film import HasReplays
from orchestrator.replay.review import HasReviews
from orchestrator.report import wording
from orchestrator.runs import Run
from orchestrator.store.league import KIND, Member, read_league
from orchestrator.store.lock import is_being_written
from orchestrator.store.records import GameRow
from orchestrator.store.subsets import letters, on_equal_terms, within
from orchestrator.studies.drills.result import Drilling
from orchestrator.studies.findings import Findings, Section
from orchestrator.studies.league.result import LeagueFindings
from orchestrator.studies.tournament.result import Ranking
from orchestrator.text import counted, did_you_mean, printable
from orchestrator.web.query import NotFound

COLUMNS = ["bot_a", "bot_b", "score_a", "map", "seed", "outcome", "ticks", "conditions"]


class Snapshot:
    """A game's *position* is its row in `games`, and every selection of games is indexed by it."""

    def __init__(self, run: Run, earlier: Snapshot | None = None) -> None:
        self.run, self.name = run, run.path.resolve().name
        self.edition = secrets.token_hex(6)  # tells a browser whether it is up to date
        # This stays the same for as long as games are only added.
        self.lineage: str = (
            earlier.lineage if earlier and run.continues(earlier.run) else self.edition
        )
        self.games: pd.DataFrame = run.game_columns(COLUMNS).to_pandas()
        self._ids = run.game_columns(["game_id"])["game_id"].combine_chunks()
        self.has_replays = isinstance(run.game, HasReplays)
        self.kind, self.drill, study = run.kind, run.manifest.drill, run.manifest.study
        self.has_reviews = isinstance(run.game, HasReviews) and not self.drill

        names = {letter: name for name, letter in letters(study).items()} if study else {}
        self.variants = names if len(names) > 1 else {}  # of the rules, by their letters
        subsets = study.subsets if study else {}
        self._rated = {n: within(self.games, subsets[names[n]]).to_numpy() for n in names}
        self._ratings: dict[str, Ratings | None] = {}  # by variant
        self._fitting = threading.Lock()

        self.league = LeagueFindings(run, True, is_page=True) if self.kind == KIND else None
        members = self.league.standings.record.members if self.league else []
        self.members: dict[str, Member] = {member.name: member for member in members}
        manifest = run.manifest
        self.built_in = {name for name, member in self.members.items() if member.built_in} or {
            name
            for name, bot in manifest.bots.items()
            if getattr(manifest.versions[bot.code], "is_built_in", False)
        }
        # A study can take seconds to weigh its games, so it does that only when it is asked.
        self.is_weighed = bool(self.league or not study)
        if self.is_weighed:
            _ = self.sections
        elif ratings := self.ratings():
            # The ratings keep what these work out.
            wording.ranking(ratings), list(wording.caveats(ratings))

    @classmethod
    def of(cls, path: Path) -> Snapshot:
        return cls(Run(path))

    def refreshed(self) -> Snapshot:
        run, league = self.run.refreshed(), self.league
        is_same = run is self.run and (
            league is None
            or (league.standings.record, league.is_running)
            == (read_league(run.path), is_being_written(run.path))
        )
        return self if is_same else Snapshot(run, self)

    @property
    def summary(self) -> str:
        manifest = self.run.manifest
        bots = counted(len(manifest.bots), "version" if self.league else "bot")
        played = f"the drill {self.drill.name}" if self.drill else manifest.game
        return f"{counted(len(self.games), 'game')} of {played} among {bots}"

    @cached_property
    def findings(self) -> Findings:
        if self.kind == "tournament":
            return Ranking(self.run, self.ratings())
        return self.league or self.run.findings()

    @cached_property
    def sections(self) -> list[Section]:
        """Those of its findings, with any answers first."""
        if self.games.empty and not self.league:
            return []
        return sorted(self.findings.sections(), key=lambda section: not section.answers)

    @cached_property
    def bots_by_text(self) -> dict[str, str]:
        return {printable(bot): bot for bot in self.run.manifest.bots}

    @cached_property
    def drilling(self) -> Drilling:
        return Drilling(self.run)

    def check_bot(self, name: str) -> None:
        if name not in (known := self.run.manifest.bots):
            raise NotFound(f"This run has no bot {name!r}. {did_you_mean(name, known)}")

    def family_of(self, bot: str) -> list[str]:
        """The versions of that bot, in the order in which they joined the run."""
        families = {label: frozen.name for label, frozen in self.run.manifest.bots.items()}
        families |= {name: m.family for name, m in self.members.items() if name in families}
        return [label for label, family in families.items() if family == families[bot]]

    def is_candidate(self, bot: str, variant: str = "") -> bool:
        """Whether it played only in a study's search, where there may be thousands."""
        if not self.run.manifest.study or self.league:
            return False
        rated = self.games.loc[self.rated(variant), ["bot_a", "bot_b"]]
        return not (rated == bot).to_numpy().any()

    def variant(self, letter: str) -> str:
        """The letter that is meant. Where there are variants, one of them is always chosen."""
        if letter and letter not in self.variants:
            hint = did_you_mean(letter, self.variants)
            raise NotFound(f"This run has no variant {letter!r}. {hint}")
        return letter or next(iter(self.variants), "")

    def poolable(self, variant: str = "") -> Flags:
        """The games of one variant of the rules, or in a league, of its latest simulation."""
        is_mixed = self.variant(variant) or self.league
        return self.rated(variant) if is_mixed else np.ones(len(self.games), bool)

    def rated(self, variant: str = "") -> Flags:
        """The games that may be rated together, which leaves out those of a study's search."""
        rated = self._rated.get(self.variant(variant) or "A")
        return np.full(len(self.games), not self.run.manifest.study) if rated is None else rated

    def ratings(self, variant: str = "") -> Ratings | None:
        with self._fitting:
            if (key := self.variant(variant)) not in self._ratings:
                self._ratings[key] = self._fit(variant)
            return self._ratings[key]

    def _fit(self, variant: str) -> Ratings | None:
        if self.drill:
            return None
        if self.league:
            return self.league.standings.ratings
        rated = self.rated(variant)
        if not self.run.manifest.study:
            rated = on_equal_terms(self.games, self.run.manifest.withdrawn).to_numpy()
        return rate(self.games if rated.all() else self.games[rated]) if rated.any() else None

    def sides(self, bot: str, variant: str = "") -> pd.DataFrame:
        """The bot's games, with its `side`, `score` and `opponent`. Against itself it is A."""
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
        return self._ids.take(games.index.to_numpy())

    def rows_of(self, games: pd.DataFrame) -> list[dict[Hashable, Any]]:
        """For the `game_table` macro."""
        return games.assign(id=self.ids_of(games).to_pylist()).to_dict("records")

    def row(self, game_id: str) -> GameRow:
        if not game_id:
            raise NotFound("This address names no game. Choose one in the list of games.")
        try:
            return self.run.row(game_id)
        except ArenaError as error:
            raise NotFound(str(error)) from None

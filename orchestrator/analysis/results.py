"""A table of games, checked and turned into the arrays that ratings are fitted to."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from orchestrator.errors import ArenaError
from orchestrator.game import Outcome

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

REQUIRED = ("bot_a", "bot_b", "score_a")
OPTIONAL = ("map", "seed", "outcome", "conditions", "game_id")
OUTCOMES: tuple[str, ...] = get_args(Outcome)
MAX_BOTS = 1000

# Seeds are grouped by their remainder modulo this number, so that a run of any length condenses to
# a table of bounded size. A class of independent seeds is still one independent observation. The
# number is prime, so that evenly spaced seeds fill all classes.
SEED_CLASSES = 1009
NO_SEED = -1
# With at least this many seeds, all games on a seed count as one observation, because a map that
# suits a bot suits it against everyone. Fewer seeds are too few to estimate each bot's variance.
ENOUGH_SEEDS = 10
TIMES = "times_seen"  # in a condensed table, the number of games that a row stands for


@dataclass(frozen=True)
class Results:
    bots: list[str]
    maps: list[str]
    a: Ints  # indices into `bots`
    b: Ints
    score: Floats  # of `a`
    times: Floats
    map: Ints  # indices into `maps`
    seed: Ints  # a class, or NO_SEED
    forfeit: Floats  # 1 or 0, or NaN where it is not known how the game ended
    tick_limit: Floats

    @classmethod
    def from_frame(cls, games: pd.DataFrame) -> Results:
        if missing := [name for name in REQUIRED if name not in games]:
            raise ArenaError(f"The games have no column {' or '.join(missing)}.")
        if "outcome" in games and games["outcome"].isin(["drill"]).any():
            raise ArenaError("Some of these games are drills, whose scores are never rated.")
        if "conditions" in games and games["conditions"].nunique() > 1:
            raise ArenaError(
                "These games were played under different conditions (rules, simulator version, "
                "tick limit, teams or pace), so they cannot be rated together."
            )
        if "game_id" in games:
            games = _once_each(games)
        if games.empty:
            raise ArenaError("There are no games to rate.")
        (a, names_a), (b, names_b) = (pd.factorize(games[side]) for side in ("bot_a", "bot_b"))
        numbers, bots = pd.factorize(pd.Index([*map(str, names_a), *map(str, names_b)]), sort=True)
        if min(a.min(), b.min()) < 0:
            raise ArenaError("A game has no name in bot_a or bot_b.")
        if len(bots) > MAX_BOTS:
            raise ArenaError(f"The games name {len(bots):,} bots; the limit is {MAX_BOTS:,}.")
        score = pd.to_numeric(games["score_a"], errors="coerce").to_numpy(float, na_value=np.nan)
        if (wrong := ~np.isin(score, (0, 0.5, 1))).any():
            raise ArenaError(f"score_a must be 1, 0.5 or 0, not {games['score_a'][wrong].iloc[0]}.")
        blank = pd.Series(pd.Categorical.from_codes(np.zeros(len(games), int), pd.Index([""])))
        on_map, names = pd.factorize(games.get("map", blank), use_na_sentinel=False)
        places, maps = pd.factorize(pd.Index(["" if pd.isna(n) else str(n) for n in names]), True)
        outcome = games.get("outcome", blank)
        known = outcome.isin([*OUTCOMES, ""]) & ("outcome" in games)
        return cls(
            bots=list(bots),
            maps=list(maps),
            a=numbers[a],
            b=numbers[len(names_a) + b],
            score=score,
            times=games[TIMES].to_numpy(float) if TIMES in games else np.ones(len(games)),
            map=places[on_map],
            seed=_seed_classes(games),
            forfeit=np.where(known, outcome.isin(["forfeit"]), np.nan),
            tick_limit=np.where(known, outcome.isin(["tick-limit"]), np.nan),
        )

    def rows(self, keep: Flags) -> Results:
        """Some of the games, with every bot."""
        numbers = np.flatnonzero(keep)
        rows: dict[str, Any] = {
            name: column[numbers]
            for name, column in vars(self).items()
            if isinstance(column, np.ndarray) and name in self.__dataclass_fields__
        }
        return replace(self, **rows)

    def where(self, keep: Flags) -> Results:
        """Some of the games, and only the bots that played in them."""
        kept, present = self.rows(keep), self.per_bot(keep, keep) > 0
        renumbered = np.cumsum(present) - 1
        bots = [self.bots[bot] for bot in np.flatnonzero(present)]
        return replace(kept, bots=bots, a=renumbered[kept.a], b=renumbered[kept.b])

    def per_bot(self, for_a: Floats | Flags, for_b: Floats | Flags) -> Floats:
        """Each bot's sum over its games of a value that depends on its side."""
        size = len(self.bots)
        total = np.bincount(self.a, self.times * for_a, size)
        return np.asarray(total + np.bincount(self.b, self.times * for_b, size), float)

    def per_pairing(self, value: Floats | float) -> Floats:
        """The sum of a value over the games of each [a, b]."""
        size = len(self.bots)
        total = np.bincount(self.pairing, self.times * value, size * size)
        return np.asarray(total, float).reshape(size, size)

    @cached_property
    def pairing(self) -> Ints:
        """Each row's place in a flattened table of [a, b]."""
        return self.a * len(self.bots) + self.b

    @property
    def seeds(self) -> tuple[Ints, Ints]:
        """A number for the (map, seed) of each row that has a seed, and each number's map."""
        numbers, keys = pd.factorize((self.map * SEED_CLASSES + self.seed)[self.seed != NO_SEED])
        return numbers, keys // SEED_CLASSES


def condense(games: pd.DataFrame, earlier: pd.DataFrame | None) -> pd.DataFrame:
    """Add games to a table of counts, which has a bounded size and gives the same ratings."""
    keys = [*REQUIRED, "map", "seed", "outcome", "conditions"]
    rows = games[keys].assign(seed=_seed_classes(games), **{TIMES: 1})
    return pd.concat([earlier, rows]).groupby(keys, as_index=False, sort=False).sum()


def sides_of(games: pd.DataFrame) -> pd.DataFrame:
    """Two rows for each game, which have `side`, `bot`, `opponent`, `score` and `forfeit`."""
    a, b, score = games["bot_a"], games["bot_b"], games["score_a"].astype(np.float64)
    shared = games.drop(columns=list(REQUIRED)).assign(forfeit=games["outcome"] == "forfeit")
    first = shared.assign(side=0, bot=a, opponent=b, score=score)
    second = shared.assign(side=1, bot=b, opponent=a, score=1 - score)
    return pd.concat([first, second], ignore_index=True)


def _once_each(games: pd.DataFrame) -> pd.DataFrame:
    repeated = games["game_id"].duplicated() & games["game_id"].notna()
    if repeated.any():
        clashes = repeated & ~games.duplicated(["game_id", *REQUIRED])
        # Only results files can clash. In a run's rows (which have conditions), equal ids are the
        # same game, even if a random bot played it differently the second time.
        if "conditions" in games:
            clashes &= games["conditions"].isna()
        if clashes.any():
            raise ArenaError(
                f"The game_id {str(games['game_id'][clashes].iloc[0])!r} stands for two different "
                "games. Make the ids unique, or remove that column."
            )
        # Pooled runs may have given one id to versions that turned out to play differently.
        repeated &= games.duplicated(["game_id", "bot_a", "bot_b"])
    return games[~repeated]


def _seed_classes(games: pd.DataFrame) -> Ints:
    classes = np.full(len(games), NO_SEED)
    if "seed" in games:
        seeds = games["seed"].dropna()
        if not pd.api.types.is_numeric_dtype(seeds):
            seeds = pd.util.hash_pandas_object(seeds, index=False)
        classes[games["seed"].notna().to_numpy()] = seeds.to_numpy() % np.uint16(SEED_CLASSES)
    return classes

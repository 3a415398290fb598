"""Tournaments drawn from known strengths, for measuring and testing the analysis."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from scipy.special import expit, ndtr

from orchestrator.game import Game
from orchestrator.store.manifest import FORMAT, Manifest
from orchestrator.store.stored_run import StoredRun
from orchestrator.studies.tournament.result import Ranking

UNITS = ("worker", "warrior", "archer", "spearman", "priest")
SAMPLE_TICKS = 300


def simulate_games(
    elo: Mapping[str, float],
    seeds: int,
    rng: np.random.Generator,
    maps: Sequence[str] = ("plain",),
    pair_luck: float = 0.5,
    map_luck: float = 0.0,
    side_elo: float = 0.0,
) -> pd.DataFrame:
    """A round robin in which each game, taken alone, follows the Elo formula exactly.

    `pair_luck` is the share of the random variance that is common to both games of a pair.
    `map_luck` is the share that comes from how well the seed suits each bot.
    """
    names, strength = pd.Index(list(elo)), np.array(list(elo.values()))
    first, second = np.triu_indices(len(names), 1)
    shape = (len(maps), seeds, len(first), 2)
    map_of, seed, pair, swapped = np.indices(shape)
    suits = rng.normal(size=(*shape[:2], len(names), 1))
    luck = (
        np.sqrt(pair_luck) * rng.normal(size=(*shape[:3], 1))
        + np.sqrt(map_luck / 2) * (suits[:, :, first] - suits[:, :, second])
        + np.sqrt(1 - pair_luck - map_luck) * rng.normal(size=shape)
    )
    lead = strength[first[pair]] - strength[second[pair]] + np.where(swapped, -side_elo, side_elo)
    first_won = ndtr(luck) < expit(lead * np.log(10) / 400)
    return pd.DataFrame(
        {
            "bot_a": names[np.where(swapped, second[pair], first[pair]).ravel()],
            "bot_b": names[np.where(swapped, first[pair], second[pair]).ravel()],
            "score_a": (first_won ^ swapped).ravel().astype(float),
            "map": pd.Index(maps)[map_of.ravel()],
            "seed": seed.ravel(),
        }
    )


class SimulatedRun:
    """Games, with players and timelines made up to match, in Parquet under `path`."""

    game = cast(
        Game,
        SimpleNamespace(
            name="simulated",
            tick_seconds=0.033,
            totals=("gathered", "trained"),
            charts={"Economy": ("worker",), "Army": UNITS[1:]},
            unit_metrics=UNITS,
        ),
    )

    manifest = Manifest(FORMAT, "simulated")

    def __init__(self, path: Path, games: pd.DataFrame, error: str = "It crashed.") -> None:
        self.path = path
        rng = np.random.default_rng(0)
        made_up: dict[str, Any] = {
            "game_id": [f"{number:016x}" for number in rng.integers(2**63, size=len(games))],
            "ticks": (5000 + rng.gamma(3, 1800, len(games))).astype(int),
            "outcome": "decided",
            "conditions": "usual",
        }
        self.games = games.assign(**{k: v for k, v in made_up.items() if k not in games})
        bots = pd.Index(pd.concat([games["bot_a"], games["bot_b"]]).unique())
        habits = rng.dirichlet(np.ones(len(UNITS)), len(bots))
        for start in range(0, len(games), 5000):
            part = self.games[start : start + 5000]
            seats = pd.concat(
                [
                    part.assign(slot=0, bot=part["bot_a"], score=part["score_a"]),
                    part.assign(slot=1, bot=part["bot_b"], score=1 - part["score_a"]),
                ],
                ignore_index=True,
            )
            habit = habits[bots.get_indexer(pd.Index(seats["bot"]))]
            failed = (seats["outcome"] == "forfeit") & (seats["score"] < 1)
            players = seats[["game_id", "slot", "bot"]].assign(
                think_seconds=habit[:, 0] / 10,
                rejected_commands=rng.poisson(habit[:, 1] * 20),
                error=pd.Series(error, seats.index).where(failed),
                gathered=seats["ticks"] // 2,
                trained=seats["ticks"] // 200,
            )
            rows = seats.loc[seats.index.repeat(seats["ticks"] // SAMPLE_TICKS + 1)]
            tick = rows.groupby(level=0).cumcount().to_numpy() * SAMPLE_TICKS
            fading = (1 - rows["score"].to_numpy()) * (tick / (rows["ticks"].to_numpy() + 1)) ** 2
            counts = rng.poisson(habit[rows.index] * (np.sqrt(tick) / 2 * (1 - fading))[:, None])
            timeline = rows[["game_id", "slot"]].assign(
                tick=tick, **dict(zip(UNITS, counts.T.astype(np.int32), strict=True))
            )
            for name, frame in {"games": part, "players": players, "timeline": timeline}.items():
                (path / name).mkdir(parents=True, exist_ok=True)
                frame.to_parquet(path / name / f"{start:09}.parquet", index=False)

    def findings(self) -> Ranking:
        return Ranking(cast(StoredRun, self))

    def batches(self, table: str, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        for part in sorted((self.path / table).iterdir()):
            yield from pyarrow.parquet.ParquetFile(part).iter_batches(columns=list(columns))

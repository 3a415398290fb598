"""Makes a large run quickly: `python -m benchmarks.stored FOLDER [GAMES [VERSIONS]]`.

A few real games are stored over and over, under other ids, bots and scores. So every game
replays to its hash, but its score is drawn from its bots' made-up strengths. The repetition makes
the files about a quarter of their real size.
"""

import sys
import tempfile
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

import orchestrator
from orchestrator.store.merge import GROUP_BYTES
from orchestrator.store.parts import TABLES, part_path, write_groups
from orchestrator.store.roster import Roster
from orchestrator.store.stored_run import StoredRun
from orchestrator.text import digest
from orchestrator.tournament.bots.registry import find_bots
from orchestrator.tournament.labels import enrol

Ints = NDArray[np.int64]

GAMES_PER_COMMIT = 200
COMMITS_PER_PART = 125  # as compaction leaves them, at 2.5 kB a game
LOOSE_COMMITS = 15  # at the end, not yet merged
SOURCE = """import random

from tinyhold_bots.rush import Rush


class Mine(Rush):
    def on_turn(self, view):
        if view.tick % 2000 == 0:
            view.log(gold=view.gold, plan="rush")
        if view.tick == 2000 and random.random() < 0.06:
            raise ValueError("lost its way")
        super().on_turn(view)
"""


def make_run(
    path: Path,
    games: int = 2_000_000,
    versions: int = 500,
    per_commit: int = GAMES_PER_COMMIT,
    per_part: int = COMMITS_PER_PART,
) -> None:
    rng = np.random.default_rng(games)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "mine.py").write_text(SOURCE)
        bots = [f"{folder}/mine.py", "archers", "spears"]
        real = orchestrator.run(bots, seeds=8, workers=0, out=Path(folder, "run"))
        samples = {table: _Samples(real, table) for table in TABLES}
        [mine] = find_bots(real.game, bots[:1], in_process=True)
    roster = Roster(path, real.game.name)
    for number in range(1, versions + 1):
        code = replace(mine.code, digest=digest(mine.code.digest, number))
        enrol(roster, replace(mine, base=f"mine-{number}", code=code))
    labels = pa.array(roster.manifest.bots)
    fingerprints = pa.array(bot.fingerprint for bot in roster.manifest.bots.values())
    elo = rng.normal(1, 25, versions).cumsum()
    commits = games // per_commit
    loose = max(commits - LOOSE_COMMITS, 0)
    for first, stop in pairwise([*range(0, loose, per_part), *range(loose, commits + 1)]):
        count = (stop - first) * per_commit
        # Versions arrive one by one, and each meets earlier ones.
        newest = 1 + (first * per_commit + np.arange(count)) * (versions - 1) // games
        sides = rng.permuted(np.column_stack([newest, rng.integers(newest)]), axis=1)
        chance = 1 / (1 + 10 ** ((elo[sides[:, 1]] - elo[sides[:, 0]]) / 400))
        ids = _hexadecimal(rng.bytes(8 * count))
        picks = rng.integers(len(real.games), size=count)
        for table, sample in samples.items():
            rows, owners = sample.copies(picks)
            changed = {"game_id": ids.take(owners)}
            if table == "games":
                drawn, is_forfeit = rng.random(count) < chance, pc.equal(rows["outcome"], "forfeit")
                changed["score_a"] = pc.if_else(is_forfeit, rows["score_a"], 1.0 * drawn)
                changed["cpu_seconds"] = pa.array(rng.gamma(4, 0.002, count))
                seats = {"_a": sides[:, 0], "_b": sides[:, 1]}
            else:
                seats = {"": sides[owners, rows["slot"].to_numpy()]} if table == "players" else {}
            for suffix, bot in seats.items():
                changed[f"bot{suffix}"] = labels.take(bot)
                changed[f"fingerprint{suffix}"] = fingerprints.take(bot)
            rows = pa.table({name: changed.get(name, rows[name]) for name in rows.column_names})
            counts = np.bincount(owners // per_commit, minlength=stop - first)
            _write(part_path(path, table, first), rows, counts)
    roster.manifest.maps, roster.manifest.conditions = real.manifest.maps, real.manifest.conditions
    roster.manifest.commits = commits
    roster.save_manifest()


class _Samples:
    """The real games' rows of one table."""

    def __init__(self, run: StoredRun, table: str) -> None:
        self._rows = pa.Table.from_batches(run.batches(table)).combine_chunks()
        games = pc.index_in(self._rows["game_id"], pa.array(run.games["game_id"], pa.string()))
        self._counts = np.bincount(games.to_numpy(), minlength=len(run.games))

    def copies(self, picks: Ints) -> tuple[pa.Table, Ints]:
        """The rows of the picked games, and the pick that each belongs to."""
        counts = self._counts[picks]
        owners = np.arange(len(picks)).repeat(counts)
        shifts = self._counts.cumsum()[picks] - counts.cumsum()
        return self._rows.take(np.arange(len(owners)) + shifts[owners]), owners


def _hexadecimal(packed: bytes) -> pa.Array:
    return pa.array(np.frombuffer(packed.hex().encode(), "S16")).cast(pa.string())


def _write(path: Path, rows: pa.Table, counts: Ints) -> None:
    step = max(len(counts) * GROUP_BYTES // (rows.nbytes + 1), 1)
    edges = [0, *counts.cumsum()[step - 1 : -1 : step], len(rows)]
    groups = (rows[start:stop] for start, stop in pairwise(edges) if stop > start)
    path.parent.mkdir(exist_ok=True)
    write_groups(path, rows.schema, groups, counts.tolist())


if __name__ == "__main__":
    make_run(Path(sys.argv[1]), *map(int, sys.argv[2:]))

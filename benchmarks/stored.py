"""Makes a large run quickly: `python -m benchmarks.stored FOLDER [GAMES [VERSIONS]]`.

A few real games are stored over and over, under other ids, bots and scores. So every game
replays to its hash, but its score is drawn from its bots' made-up strengths. The repetition makes
the files about a quarter of their real size. They are those of a month of unbroken play, at its
worst moment: the writer has been killed just before it would have published the last hour.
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
from orchestrator.store.parts import TABLES, part_path, write_part
from orchestrator.store.pending import GROUP_BYTES, write_pending
from orchestrator.store.publishing import Backlog
from orchestrator.store.roster import Roster
from orchestrator.store.stored_run import StoredRun
from orchestrator.store.tables import as_tables
from orchestrator.store.writer import COMMIT_SECONDS
from orchestrator.text import digest
from orchestrator.tournament.bots.registry import find_bots
from orchestrator.tournament.labels import enrol

Ints = NDArray[np.int64]

MONTH = 30 * 24 * 3600  # seconds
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


def make_run(path: Path, games: int = 2_000_000, versions: int = 500) -> None:
    rng = np.random.default_rng(games)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "mine.py").write_text(SOURCE)
        bots = [f"{folder}/mine.py", "archers", "spears"]
        real = orchestrator.run(bots, seeds=8, workers=0, out=Path(folder, "run"))
        samples = {table: _Samples(real, table) for table in TABLES}
        [mine] = find_bots(real.game, bots[:1], in_process=True)
    roster = Roster(path, real.game.name)
    for number in range(1, versions + 1):
        frozen = replace(mine.frozen, digest=digest(mine.frozen.digest, number))
        enrol(roster, replace(mine, base=f"mine-{number}", frozen=frozen))
    labels = pa.array(roster.manifest.bots)
    fingerprints = pa.array(bot.fingerprint for bot in roster.manifest.bots.values())
    elo = rng.normal(1, 25, versions).cumsum()
    commits = min(int(MONTH / COMMIT_SECONDS), games)
    starts = np.arange(commits + 1) * games // commits  # the position of each commit's first game
    edges = _publications(np.diff(starts))
    for first, stop in pairwise(edges):
        count = starts.item(stop) - starts.item(first)
        commit_of_game = np.arange(stop - first).repeat(np.diff(starts[first : stop + 1]))
        tables: dict[str, tuple[pa.Table, Ints]] = {}
        # Versions arrive one by one, and each meets earlier ones.
        newest = 1 + (starts[first] + np.arange(count)) * (versions - 1) // games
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
            tables[table] = rows, np.bincount(commit_of_game[owners], minlength=stop - first)
        if stop < edges[-1]:
            for table, (rows, counts) in tables.items():
                _write_part(part_path(path, table, first), rows, counts)
        else:
            _write_pending(path, range(first, stop), tables, as_tables(real.game, []))
    roster.manifest.maps, roster.manifest.conditions = real.manifest.maps, real.manifest.conditions
    roster.manifest.commits = edges[-2]
    roster.save_manifest()


def _publications(games_by_commit: Ints) -> list[int]:
    """The edges of the parts. The commits after the last edge are left out of the run."""
    edges, backlog, total = [0], Backlog(0), 0
    for number, games in enumerate(games_by_commit.tolist(), 1):
        backlog.add(games, 0, now := number * COMMIT_SECONDS)
        if backlog.is_due(total := total + games, now):
            edges.append(number)
            backlog = Backlog(now)
    return edges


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


def _write_part(path: Path, rows: pa.Table, counts: Ints) -> None:
    step, ends = max(len(counts) * GROUP_BYTES // (rows.nbytes + 1), 1), np.cumsum([0, *counts])
    groups = (
        (rows[ends[first] : ends[stop]], counts[first:stop].tolist())
        for first, stop in pairwise([*range(0, len(counts), step), len(counts)])
    )
    path.parent.mkdir(exist_ok=True)
    write_part(path, rows.schema, groups)


def _write_pending(
    run: Path, commits: range, tables: dict[str, tuple[pa.Table, Ints]], empty: dict[str, pa.Table]
) -> None:
    ends = {table: np.cumsum([0, *counts]) for table, (_, counts) in tables.items()}
    for at, number in enumerate(commits):
        commit = {
            table: rows[ends[table][at] : ends[table][at + 1]].cast(empty[table].schema)
            for table, (rows, _) in tables.items()
        }
        write_pending(run, number, commit)


if __name__ == "__main__":
    make_run(Path(sys.argv[1]), *map(int, sys.argv[2:]))

"""pandas, DuckDB and Polars, reading while parts are merged and writers are killed."""

import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import polars as pl
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest

from orchestrator.store import compactor, merge
from orchestrator.store.parts import TABLES, list_parts, part_path
from orchestrator.store.stored_run import StoredRun
from tests.store.support import (
    GONE,
    LIBRARIES,
    assert_whole,
    expected,
    merge_now,
    open_writer,
    store,
)
from tests.tournament.support import wait_until

WRITER = [sys.executable, "-m", "tests.store.support"]
ROOT = Path(__file__).parents[2]


def listing(folder):
    return sorted(map(str, folder.iterdir()))


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_reader_that_skips_the_names_gone_since_its_listing_has_every_game(loose, library):
    listed = {table: listing(loose / table) for table in TABLES}
    store(loose, 0)
    for table, names in listed.items():
        [left] = filter(os.path.exists, names)
        assert LIBRARIES[library]([left]) == expected(table, 40)


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_reader_that_opens_the_files_of_an_old_listing_fails(loose, library):
    listed = listing(loose / "games")
    store(loose, 0)
    with pytest.raises(GONE):
        LIBRARIES[library](listed)


def test_a_plan_made_before_a_merge_fails_after_it(loose):
    dataset, frame = pyarrow.dataset.dataset(loose / "games"), pl.scan_parquet(loose / "games")
    assert dataset.count_rows() == len(frame.collect()) == 40
    frame.collect_schema()
    store(loose, 0)
    for read in (dataset.to_table, frame.collect):
        with pytest.raises(FileNotFoundError):
            read()


@pytest.mark.parametrize("table", TABLES)
def test_the_footer_of_the_first_part_still_fits_the_merged_one(loose, table):
    path = part_path(loose, table, 1)
    for commits in (range(1, 5), range(1, 21)):
        footer, rows = pq.read_metadata(path), pq.read_table(path)
        merge_now(loose, commits.start, commits.stop)
        assert pq.ParquetFile(path, metadata=footer).read().equals(rows)
        assert len(pq.read_table(path)) > len(rows) > 0


def test_a_folder_that_was_opened_before_a_merge_can_be_listed_after_it(loose, monkeypatch):
    folder, listed = os.open(loose / "games", os.O_RDONLY), []
    monkeypatch.setattr(compactor.time, "sleep", lambda _: listed.extend(os.listdir(folder)))  # noqa: PTH208
    store(loose, 0)
    os.close(folder)
    assert (len(listed), list_parts(loose)) == (21, [0])


@pytest.mark.slow
@pytest.mark.parametrize("tables_done", range(6))
def test_a_kill_between_the_tables_of_a_merge_leaves_every_game_once(loose, tables_done):
    command = [*WRITER, loose, str(2 + tables_done)]  # the first two exchanges are a trial
    killed = subprocess.run(command, cwd=ROOT, capture_output=True, timeout=120)
    assert killed.returncode == -signal.SIGKILL
    assert sum(2 not in list_parts(loose, table) for table in TABLES) == tables_done
    games = len(StoredRun(loose).games)
    assert games >= max([40, *map(int, killed.stdout.split())])
    assert StoredRun(loose).faults() == []
    for table in TABLES:
        for read in LIBRARIES.values():  # the kill may also have cut a commit of two games short
            assert read(loose / table) in (expected(table, games), expected(table, games + 2))
    store(loose, 0)
    assert_whole(loose, games)
    assert all(list_parts(loose, table) == list_parts(loose) for table in TABLES)
    assert (2 in list_parts(loose), (loose / merge.STAGE).exists()) == (False, False)


@pytest.mark.slow
def test_every_read_is_right_or_fails_while_writers_merge_and_are_killed(tmp_path):
    path, told, chance = tmp_path / "run", tmp_path / "stored", random.Random(1)
    run, tally = store(path, 1), Counter()

    def read_everything():
        nonlocal run
        table, stored = chance.choice(TABLES), int(told.read_text().split("\n")[-2])
        older, run = run, run.refreshed()
        assert older.game_columns(["game_id"])[0].to_pylist() == list(older.games["game_id"])
        assert len(run.games) >= stored
        assert list(run.table(table)["game_id"]) == expected(table, len(run.games))
        for library, read in LIBRARIES.items():
            folder = os.open(path / table, os.O_RDONLY)
            try:
                found = read(path / table)
            except (*GONE, pl.exceptions.ComputeError):  # Polars keeps the sizes that it listed
                assert not os.path.samestat(os.fstat(folder), (path / table).stat()), "no merge"
                continue
            finally:
                os.close(folder)
            assert found == expected(table, 2 * len(found))[: len(found)]
            assert len(found) >= len(expected(table, stored))
            tally[library] += 1

    for _ in range(int(os.environ.get("ARENA_KILLS", "4"))):
        with (
            told.open("w") as out,
            subprocess.Popen([*WRITER, path], cwd=ROOT, stdout=out) as child,
        ):
            try:
                wait_until(lambda: "\n" in told.read_text())
                # A writer lives until some parts have been merged, and a little longer.
                seen, end = set(), float("inf")
                while time.monotonic() < end:
                    assert child.poll() is None
                    read_everything()
                    if seen - (listed := set(list_parts(path))):
                        end = min(end, time.monotonic() + 2 * chance.random())
                    seen = listed
            finally:
                child.kill()
        read_everything()
    open_writer(path).close()
    assert_whole(path, len(run.games))
    assert min(tally[library] for library in LIBRARIES) >= 4

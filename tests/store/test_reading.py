import shutil
import threading
from functools import partial

import pyarrow as pa
import pytest

from orchestrator.errors import ArenaError
from orchestrator.store import layout, pending
from orchestrator.store.parts import TABLES, Part, list_parts, part_path
from orchestrator.store.stored_run import StoredRun
from tests.store.support import commit, expected, game_id, open_writer, record, store


def assert_finds_each_game(run, games):
    for table in TABLES:
        wanted = [game_id(n) for n in (games - 1, 1, 30, 25)]
        some = pa.Table.from_batches(run.batches_of(table, wanted))[0].to_pylist()
        assert some == [name for name in expected(table, games) if name in wanted]
    for number in range(games):
        name = game_id(number)[:10]
        assert (run.row(name), run.commands(name)) == (record(number).row, b"%d" % number)
        assert run.rows("logs", name)["text"].to_pylist() == [str(number)] * (number % 2)


@pytest.mark.parametrize("group_bytes", [1500, pending.GROUP_BYTES])
def test_pending_games_are_found_as_published_ones_are(killed, monkeypatch, group_bytes):
    monkeypatch.setattr(pending, "GROUP_BYTES", group_bytes)
    assert_finds_each_game(StoredRun(killed), 40)
    assert_finds_each_game(store(killed, 5), 50)


def test_a_snapshot_keeps_its_games_when_they_are_published_with_later_ones(closed, monkeypatch):
    monkeypatch.setattr(pending, "GROUP_BYTES", 1)
    commit(writer := open_writer(closed), 3)
    before = StoredRun(closed)
    batches = before.batches("timeline")
    first = [next(batches) for _ in range(4)]  # three parts and a pending commit
    commit(writer, 2)
    writer.close()
    after = StoredRun(closed)
    assert list_parts(closed) == [0, 1, 5, 12, 21]
    assert pa.Table.from_batches([*first, *batches])[0].to_pylist() == expected("timeline", 46)
    for table in TABLES:
        assert list(before.table(table)["game_id"]) == expected(table, 46)
        later = after.arrow(table, ["game_id"], since=before)[0].to_pylist()
        assert later == expected(table, 50)[len(expected(table, 46)) :]
        assert after.arrow(table, since=after).schema == after.arrow(table).schema
    with pytest.raises(ArenaError, match="no game"):
        before.row(game_id(47))


@pytest.mark.parametrize("listings_before", range(3))
def test_a_run_opens_whole_if_it_is_published_meanwhile(killed, monkeypatch, listings_before):
    calls = []

    def list_late(*arguments):
        calls.append(arguments)
        if len(calls) == listings_before + 1:
            open_writer(killed).close()
        return list_parts(*arguments)

    monkeypatch.setattr(layout, "list_parts", list_late)
    assert list(StoredRun(killed).timeline["game_id"]) == expected("timeline", 40)
    assert list_parts(killed) == [0, 1, 5, 12]


@pytest.mark.parametrize("later", [0, 1])
def test_an_unknown_column_is_named(tmp_path, later):
    commit(writer := open_writer(tmp_path))
    older = StoredRun(tmp_path)
    commit(writer)
    with pytest.raises(ArenaError, match="has no column 'colour'"):
        older.refreshed().arrow("games", ["colour"], since=older if later else None)
    writer.close()


def test_a_refreshed_run_reads_only_the_new_games(killed, monkeypatch):
    run = StoredRun(killed)
    assert run.refreshed() is run
    run.game_columns(["bot_a", "seed"])
    store(killed, 2)
    read, readers = [], Part.readers
    monkeypatch.setattr(
        Part, "readers", lambda part, *rest: read.append(part.commits) or readers(part, *rest)
    )
    games = run.refreshed().game_columns(["seed", "bot_a"]).to_pandas()
    assert read == [range(21, 23)]
    assert games.to_numpy().tolist() == [[n, f"a{n % 5}"] for n in range(44)]
    assert games["bot_a"].dtype == "category"


@pytest.mark.parametrize("change", ["repair", "replace"])
def test_what_was_read_of_a_run_is_dropped_once_it_loses_games(closed, change):
    run = StoredRun(closed)
    run.game_columns(["seed"])
    if change == "repair":
        part_path(closed, "games", 5).unlink()
    else:
        shutil.rmtree(closed)
    store(closed, 21)
    newer = run.refreshed()
    assert newer.game_columns(["seed"])[0].to_pylist() == list(newer.games["seed"])
    with pytest.raises(ArenaError, match="repaired or replaced"):
        newer.arrow("games", since=run)


def test_parts_that_are_read_in_threads_keep_their_order_and_few_are_open(monkeypatch):
    monkeypatch.setattr(layout, "THREADS", 2)
    done, opened = [threading.Event() for _ in range(10)], []

    def read(number):
        if number % 2 == 0:  # it ends after the next one
            assert done[number + 1].wait(60)
        done[number].set()
        if number == 7:
            raise ArenaError("damaged")
        return number

    pieces = layout.read_in_threads(opened.append(n) or partial(read, n) for n in range(10))
    assert [(next(pieces), len(opened)) for _ in range(7)] == [(n, n + 3) for n in range(7)]
    with pytest.raises(ArenaError, match="damaged"):
        next(pieces)

import errno
import threading
from itertools import count

import pytest

from orchestrator.errors import ArenaError
from orchestrator.store import pending, publishing
from orchestrator.store.parts import TABLES, list_parts
from orchestrator.store.pending import list_pending
from orchestrator.store.publishing import Backlog
from orchestrator.store.records import Records
from orchestrator.store.stored_run import StoredRun
from tests.store.support import (
    LIBRARIES,
    assert_whole,
    commit,
    expected,
    game_id,
    open_writer,
    public_parts,
    record,
    store,
)
from tests.tournament.support import wait_until


@pytest.fixture
def held_up(monkeypatch):
    """Stops the writer before each step of a publication, until `go_on` is released."""
    arrived, go_on, write = threading.Semaphore(0), threading.Semaphore(0), publishing.write_part

    def wait_and_write(*arguments):
        arrived.release()
        go_on.acquire(timeout=60)
        write(*arguments)

    monkeypatch.setattr(publishing, "write_part", wait_and_write)
    return arrived, go_on


@pytest.mark.parametrize("group_bytes", [1, 1500, pending.GROUP_BYTES])
def test_publishing_changes_no_value_type_or_order(killed, monkeypatch, group_bytes):
    monkeypatch.setattr(pending, "GROUP_BYTES", group_bytes)

    def tables(run):
        return [(run.table(table), run.arrow(table).schema) for table in TABLES]

    before = tables(StoredRun(killed))
    for (rows, schema), (same, same_schema) in zip(before, tables(store(killed, 0)), strict=True):
        assert (rows.equals(same), schema) == (True, same_schema)
    assert all(list_parts(killed, table) == [0, 1, 5, 12] for table in TABLES)
    assert not (killed / "pending").exists()
    assert_whole(killed, 40)


@pytest.mark.parametrize("library", LIBRARIES)
def test_other_programs_see_only_published_games(killed, library):
    assert list(StoredRun(killed).games["game_id"]) == expected("games", 40)
    for table in TABLES:
        assert LIBRARIES[library](killed / table) == expected(table, 22)


def publications(games_per_commit, size, seconds):
    """The times of those of a run that commits every two seconds."""
    backlog, games, times = Backlog(0), 0, []
    for now in range(2, seconds + 1, 2):
        backlog.add(games_per_commit, size, now)
        if backlog.is_due(games := games + games_per_commit, now):
            backlog = Backlog(now)
            times.append(now)
    return times


def test_games_are_published_when_they_are_a_tenth_but_not_more_often_than_every_ten_seconds():
    assert publications(300, 0, 150) == [*range(10, 101, 10), 112, 126, 140]


def test_a_long_run_publishes_every_hour_or_when_much_is_pending():
    day = publications(1, 0, 24 * 3600)
    assert (len(day), day[-1] - day[-2]) == (79, 3602)
    large = publications(1, 8 << 20, 3600)
    assert large[-1] - large[-2] == 64
    assert not Backlog(0).is_due(0, 10_000)


def test_a_resting_writer_publishes_its_last_games(closed, monkeypatch):
    monkeypatch.setattr("orchestrator.store.writer.COMMIT_SECONDS", 0.01)
    monkeypatch.setattr(publishing, "SHORTEST_PAUSE", 0)
    commit(writer := open_writer(closed))
    assert list_pending(closed) == [21]
    monkeypatch.setattr(publishing, "LONGEST_WAIT", 0.1)
    wait_until(lambda: not list_pending(closed))
    assert_whole(closed, 42)
    writer.close()


def test_games_are_stored_and_found_during_a_publication(closed, monkeypatch, held_up):
    monkeypatch.setattr(publishing, "SHORTEST_PAUSE", 0)
    monkeypatch.setattr("orchestrator.store.writer.COMMIT_GAMES", 2)
    (arrived, go_on), writer = held_up, open_writer(closed)
    commit(writer, games=6)
    arrived.acquire()
    for games in range(48, 56, 2):
        writer.add(Records.of([record(games - 2), record(games - 1)]))
        go_on.release()
        arrived.acquire()
        assert list(StoredRun(closed).players["game_id"]) == expected("players", games)
        assert list_parts(closed) == [0, 1, 5, 12]
    numbers = (53, 45, 3, 0)
    assert [writer.find(game_id(n)) for n in numbers] == [record(n).row for n in numbers]
    assert writer.find(game_id(54)) is None
    go_on.release(20)
    writer.close()
    assert_whole(closed, 54)


def test_a_run_stays_locked_until_an_interrupted_close_has_ended(closed, monkeypatch, held_up):
    def interrupt(*_):
        raise KeyboardInterrupt

    commit(writer := open_writer(closed))
    with monkeypatch.context() as patch:
        patch.setattr(threading.Thread, "join", interrupt)
        with pytest.raises(KeyboardInterrupt):
            writer.close()
    with pytest.raises(ArenaError, match="being written"):
        open_writer(closed)
    held_up[1].release(20)
    writer.close()
    assert len(store(closed, 0).games) == 42


@pytest.mark.parametrize("tables_done", range(len(TABLES)))
def test_a_full_disk_stops_the_run_and_loses_no_game(closed, monkeypatch, tables_done):
    calls, write = count(), publishing.write_part

    def write_or_fail(*arguments):
        if next(calls) == tables_done:
            raise OSError(errno.ENOSPC, "No space")
        write(*arguments)

    monkeypatch.setattr(publishing, "write_part", write_or_fail)
    with pytest.raises(ArenaError, match=r"No space\. The games stored there are safe"):
        store(closed, 2)
    assert len(StoredRun(closed).games) == 44
    store(closed, 1)
    assert_whole(closed, 46)


def test_no_part_changes_and_a_users_files_survive(killed):
    (killed / "logs").rename(killed.parent / "elsewhere")
    (killed / "logs").symlink_to(killed.parent / "elsewhere")
    names = ["games/.notes", "games/part-000001 2.parquet", "pending/notes.txt"]
    for name in names:
        (killed / name).write_text(name)
    before = public_parts(killed)
    assert list(store(killed, 3).logs["game_id"]) == expected("logs", 46)
    assert public_parts(killed).items() > before.items()
    assert [(killed / name).read_text() for name in names] == names

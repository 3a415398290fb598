"""A merge waits while other programs read."""

import os
import threading

import pytest

from orchestrator.store import lull
from orchestrator.store.lull import Lull
from orchestrator.store.parts import TABLES, list_parts
from orchestrator.store.stored_run import StoredRun
from tests.store.support import LIBRARIES, assert_whole, commit, expected, open_writer
from tests.tournament.support import wait_until


def forget_listings(run):
    for table in TABLES:
        os.utime(run / table, (0, 0))


@pytest.fixture
def unread(loose, monkeypatch):
    if not hasattr(os, "O_NOATIME"):
        pytest.skip("only Linux can list a folder unnoticed")
    forget_listings(loose)
    list((loose / "games").iterdir())
    if not (loose / "games").stat().st_atime:
        pytest.skip("this file system keeps no access times")
    forget_listings(loose)
    monkeypatch.setattr(lull, "LONGEST", 1000)
    return loose


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_merge_waits_for_a_read_that_has_begun(unread, library, monkeypatch):
    refused = threading.Event()
    monkeypatch.setattr(Lull, "wait_a_little", lambda _, stop: refused.set() or stop.wait(0.01))
    LIBRARIES[library](unread / "players")
    listed = [unread / f"players/part-{number:06}.parquet" for number in range(21)]
    writer = open_writer(unread)
    try:
        wait_until(refused.is_set)
        commit(writer, 2)
        assert LIBRARIES[library](list(map(str, listed))) == expected("players", 40)
        forget_listings(unread)
        wait_until(lambda: list_parts(unread, "players") == [0, 21, 22])
    finally:
        writer.close(compact=False)
    assert_whole(unread, 44)


def test_our_own_reading_and_writing_delay_no_merge(unread):
    run, writer = StoredRun(unread), open_writer(unread)
    commit(writer)
    wait_until(lambda: len(run.refreshed().logs) and 2 not in list_parts(unread, "players"))
    writer.close()
    assert [(unread / table).stat().st_atime for table in TABLES] == [0] * len(TABLES)


@pytest.mark.parametrize(("closing", "patience"), [(False, 600), (True, 3)])
def test_a_reader_that_never_rests_only_delays_a_merge(tmp_path, monkeypatch, closing, patience):
    monkeypatch.setattr(lull, "LONGEST", 30)
    monkeypatch.setattr(lull, "seconds_since_listed", lambda _: 0)
    is_closing, stop, waits = threading.Event(), threading.Event(), []
    stop.wait = waits.append
    if closing:
        is_closing.set()
    awaited = Lull([tmp_path], is_closing)
    while not awaited.has_come():
        awaited.wait_a_little(stop)
    assert sum(waits) == pytest.approx(patience, rel=0.05)

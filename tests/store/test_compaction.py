import errno
import random
import shutil
import threading

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from orchestrator.cli.verify import verify
from orchestrator.errors import ArenaError
from orchestrator.store import compactor, lull, merge, parts
from orchestrator.store.compactor import MAX_BYTES, choose_merges
from orchestrator.store.parts import TABLES, encode_part, list_parts, part_path
from orchestrator.store.stored_run import StoredRun
from orchestrator.store.writer import Writer
from tests.store.support import (
    GAME,
    assert_whole,
    commit,
    expected,
    game_id,
    merge_now,
    open_writer,
    record,
    store,
)
from tests.tournament.support import wait_until


def test_a_merge_changes_no_value_and_no_order(loose):
    before = {table: StoredRun(loose).table(table) for table in TABLES}
    after = store(loose, 0)
    assert all(list_parts(loose, table) == [0] for table in TABLES)
    assert all(after.table(table).equals(before[table]) for table in TABLES)
    assert_whole(loose, 40)


@pytest.mark.parametrize("typical", [20_000, 500_000, 2_500_000])
def test_a_long_run_keeps_few_parts_and_rewrites_each_byte_a_few_times(typical):
    chance, sizes, rewritten = random.Random(typical), [], 0
    for _ in range(600):
        sizes += [int(chance.gammavariate(4, typical / 4)) for _ in range(16)]
        for row in reversed(list(choose_merges(sizes))):
            sizes[row] = [total := sum(sizes[row])]
            rewritten += total
    assert max(sizes) <= MAX_BYTES
    assert rewritten < 4 * sum(sizes)
    assert len(sizes) < 40 + sum(sizes) / (MAX_BYTES / 10)


def test_games_are_stored_and_found_while_a_merge_is_under_way(loose, monkeypatch):
    started, may_go_on, write = threading.Event(), threading.Event(), merge.write_groups

    def held_up(*arguments):
        started.set()
        may_go_on.wait()
        write(*arguments)

    monkeypatch.setattr(merge, "write_groups", held_up)
    writer = open_writer(loose)
    started.wait()
    commit(writer, 3)
    assert_whole(loose, 46)
    may_go_on.set()
    wait_until(lambda: list_parts(loose, "players") == [0, 21, 22, 23])
    assert [writer.find(game_id(n)) for n in (45, 3, 0, 46)] == [
        *(record(n).row for n in (45, 3, 0)),
        None,
    ]
    writer.close()
    assert_whole(loose, 46)


def test_an_interrupted_writer_does_not_wait_for_its_merge(loose, monkeypatch):
    write = merge._write_merged
    monkeypatch.setattr(merge, "_write_merged", lambda *given: given[-1].wait() and write(*given))
    open_writer(loose).close(compact=False)
    assert (len(list_parts(loose)), (loose / merge.STAGE).exists()) == (21, False)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "code"), [("exchange", errno.EINVAL), ("write_groups", errno.ENOSPC)]
)
def test_a_run_that_cannot_be_compacted_is_played_on(loose, monkeypatch, step, code):
    def fail(*_):
        raise OSError(code, "The cause")

    monkeypatch.setattr(merge, step, fail)
    writer = Writer(loose, GAME, (told := []).append)
    commit(writer, 17)
    writer.close()
    assert told == [f"{loose} cannot be compacted, so it will be slower to read. The cause."]
    assert_whole(loose, 74)
    assert not (loose / merge.STAGE).exists()


def test_a_merge_never_gives_damaged_rows_a_new_checksum(loose):
    path = part_path(loose, "commands", 7)
    path.write_bytes(path.read_bytes().replace(b"parquet-cpp", b"parquet-cpq"))
    Writer(loose, GAME, (told := []).append).close()
    assert f"{path} is damaged" in told[0]
    assert len(list_parts(loose)) == 21


def test_a_users_files_in_a_table_survive(loose):
    (loose / "games/_old").mkdir()
    names = ["games/_old/x", "games/.notes", "games/part-000001 2.parquet"]
    for name in names:
        (loose / name).write_text(name)
    shutil.move(loose / "logs", loose.parent / "elsewhere")
    (loose / "logs").symlink_to(loose.parent / "elsewhere")
    assert list(store(loose, 0).logs["game_id"]) == expected("logs", 40)
    assert [(loose / name).read_text() for name in names] == names
    assert (list_parts(loose, "logs"), (loose / "logs").is_symlink()) == ([0], True)


def test_what_a_user_changes_in_a_table_while_a_merge_waits_is_kept(loose, monkeypatch):
    (folder := loose / "games/_mine").mkdir()
    (notes := loose / "games/.notes").write_text("old")
    (gone := loose / "games/.gone").touch()

    def edit(*_):
        (folder / "new").touch()
        notes.unlink()  # as an editor saves
        notes.write_text("new")
        gone.unlink()

    answers = iter([True, False, True, True])
    monkeypatch.setattr(lull.Lull, "has_come", lambda _: next(answers))
    monkeypatch.setattr(lull.Lull, "wait_a_little", edit)
    merge_now(loose, 0, 21)
    assert (notes.read_text(), (folder / "new").exists(), gone.exists()) == ("new", True, False)


def test_parts_with_more_columns_merge_with_those_before(loose):
    path = part_path(loose, "players", 20)
    path.write_bytes(encode_part(path, pq.read_table(path).append_column("new", [[1, 2, 3, 4]])))
    assert list(store(loose, 0).players["new"].fillna(0)) == [0] * 76 + [1, 2, 3, 4]


@pytest.mark.slow
@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("harm", ["flip", "cut", "empty", "delete"])
@pytest.mark.parametrize("number", [5, 12])
def test_verify_names_a_merged_part_that_is_harmed(merged, table, harm, number):
    whole = (path := part_path(merged, table, number)).read_bytes()
    path.unlink()
    if harm != "delete":
        flipped = whole[:30] + bytes([whole[30] ^ 1]) + whole[31:]
        path.write_bytes({"flip": flipped, "cut": whole[:-9], "empty": b""}[harm])
    assert f"{path} is " in str(CliRunner().invoke(verify, [str(merged)]).exception)
    part_path(merged, "games", number).unlink(missing_ok=True)
    lost = range(8, 22) if number == 5 else range(22, 40)
    repaired = store(merged, 0)
    assert list(repaired.games["seed"]) == [n for n in range(40) if n not in lost]
    assert (repaired.faults(), len(repaired.players)) == ([], 2 * len(repaired.games))


@pytest.mark.slow
@pytest.mark.parametrize("table", TABLES)
def test_a_small_part_that_is_put_back_beside_its_merge_is_named_and_removed(loose, table):
    content = (path := part_path(loose, table, 7)).read_bytes()
    run = store(loose, 0)
    path.write_bytes(content)
    assert list(StoredRun(loose).table(table)["game_id"]) == expected(table, 40)
    assert run.faults() == [f"{path} repeats games. Resume the run to remove it."]
    store(loose, 0)
    assert_whole(loose, 40)


def test_tables_from_different_states_of_a_run_are_not_resumed(loose, tmp_path):
    shutil.copytree(loose / "games", tmp_path / "backup")
    store(loose, 0)
    shutil.copytree(tmp_path / "backup", loose / "games", dirs_exist_ok=True)
    with pytest.raises(ArenaError, match=r"players/part-000000\.parquet is from a later state"):
        open_writer(loose)


def test_a_snapshot_keeps_its_games_when_they_are_merged_with_later_ones(loose, monkeypatch):
    monkeypatch.setattr(merge, "GROUP_BYTES", 1500)
    before = StoredRun(loose)
    batches = before.batches("timeline")
    first = [next(batches) for _ in range(3)]
    with monkeypatch.context() as patch:
        patch.setattr(compactor, "MIN_PARTS", 1000)
        store(loose, 5)
    after = store(loose, 0)
    assert list_parts(loose) == [0]
    assert pa.Table.from_batches([*first, *batches])[0].to_pylist() == expected("timeline", 40)
    for table in TABLES:
        assert list(before.table(table)["game_id"]) == expected(table, 40)
        later = after.arrow(table, ["game_id"], since=before)[0].to_pylist()
        assert later == expected(table, 50)[len(expected(table, 40)) :]
        assert after.arrow(table, since=after).schema == after.arrow(table).schema
        wanted = [game_id(n) for n in (49, 1, 30)]
        some = pa.Table.from_batches(after.batches_of(table, wanted))[0].to_pylist()
        assert some == [name for name in expected(table, 50) if name in wanted]
    for number in range(50):
        name = game_id(number)[:10]
        assert (after.row(name), after.commands(name)) == (record(number).row, b"%d" % number)
        assert after.rows("logs", name)["text"].to_pylist() == [str(number)] * (number % 2)
    with pytest.raises(ArenaError, match="no game"):
        before.row(game_id(45))


@pytest.mark.slow
def test_fetching_one_game_never_gives_damaged_values(loose):
    merge_now(loose, 0, 21)
    whole = (path := part_path(loose, "commands", 0)).read_bytes()
    run, refusals = StoredRun(loose), 0
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        try:
            assert run.commands(game_id(33)) == b"33"
        except ArenaError:
            refusals += 1
    assert refusals > len(whole) / 2


def test_a_refreshed_run_reads_only_the_new_games(loose, monkeypatch):
    run = store(loose, 0)
    assert run.refreshed() is run
    run.game_columns(["bot_a", "seed"])
    store(loose, 2)
    read, groups = [], parts.Part.groups
    monkeypatch.setattr(
        parts.Part, "groups", lambda part, *rest: read.append(part.commits) or groups(part, *rest)
    )
    games = run.refreshed().game_columns(["seed", "bot_a"]).to_pandas()
    assert read == [range(21, 22), range(22, 23)]
    assert games.to_numpy().tolist() == [[n, f"a{n % 5}"] for n in range(44)]
    assert games["bot_a"].dtype == "category"


@pytest.mark.slow
@pytest.mark.parametrize("change", ["repair", "replace"])
def test_what_was_read_of_a_run_is_dropped_once_it_loses_games(loose, change):
    run = StoredRun(loose)
    run.game_columns(["seed"])
    if change == "repair":
        part_path(loose, "games", 3).unlink()
    else:
        shutil.rmtree(loose)
    store(loose, 21)
    newer = run.refreshed()
    assert newer.game_columns(["seed"])[0].to_pylist() == list(newer.games["seed"])
    with pytest.raises(ArenaError, match="repaired or replaced"):
        newer.arrow("games", since=run)

import json
import re
import shutil

import pytest
from click.testing import CliRunner

from orchestrator.cli.verify import verify
from orchestrator.errors import ArenaError
from orchestrator.store.parts import TABLES, list_parts, part_path
from orchestrator.store.pending import pending_path
from orchestrator.store.stored_run import StoredRun
from tests.store.support import (
    LIBRARIES,
    assert_whole,
    expected,
    game_id,
    open_writer,
    public_parts,
    states_of,
    store,
)


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1 << at % 8]) + content[at + 1 :]


def harm_file(path, harm):
    whole = path.read_bytes()
    path.unlink()
    if harm != "delete":
        harmed = {"flip": flipped(whole, len(whole) // 3), "cut": whole[:-9], "empty": b""}
        path.write_bytes(harmed[harm])


def complaint(run):
    return str(CliRunner().invoke(verify, [str(run)]).exception)


def assert_repaired(path, numbers):
    run = store(path, 0)
    assert (list(run.games["seed"]), run.faults()) == (numbers, [])
    kept = set(run.games["game_id"])
    for table in TABLES:
        assert LIBRARIES["polars"](path / table) == [n for n in expected(table, 40) if n in kept]


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("harm", ["flip", "cut", "empty", "delete"])
@pytest.mark.parametrize(("number", "lost"), [(5, range(8, 22)), (12, range(22, 40))])
def test_verify_names_a_part_that_is_harmed(closed, table, harm, number, lost):
    harm_file(path := part_path(closed, table, number), harm)
    assert f"{path} is " in complaint(closed)
    part_path(closed, "games", number).unlink(missing_ok=True)
    assert_repaired(closed, [n for n in range(40) if n not in lost])


@pytest.mark.parametrize("harm", ["flip", "cut", "empty", "replace"])
def test_a_harmed_pending_commit_is_named_and_never_published(killed, harm):
    path = pending_path(killed, 15)
    if harm == "replace":
        shutil.copy(pending_path(killed, 14), path)
    else:
        harm_file(path, harm)
    assert f"{path} is damaged" in complaint(killed)
    with pytest.raises(ArenaError, match=re.escape(f"{path} is damaged")):
        open_writer(killed)
    path.unlink()
    with pytest.raises(ArenaError, match=r"is missing\. Resume the run"):
        StoredRun(killed)
    assert_repaired(killed, list(range(28)))


@pytest.mark.parametrize("table", TABLES[:-1])
@pytest.mark.parametrize("number", [5, 12])
def test_a_run_is_not_resumed_while_a_table_lacks_a_part(closed, table, number):
    (path := part_path(closed, table, number)).unlink()
    games = part_path(closed, "games", number)
    advice = f"{path} is missing. Restore it, or delete {games}"
    with pytest.raises(ArenaError, match=re.escape(advice)):
        open_writer(closed)


def test_a_part_that_every_table_lacks_is_not_blamed_on_the_one_before(closed):
    for table in TABLES:
        part_path(closed, table, 5).unlink()
    advice = f"{part_path(closed, 'games', 5)} is missing. Resume the run to play its games again."
    assert StoredRun(closed).faults() == [advice]


def test_a_kill_at_any_step_of_a_repair_loses_no_further_game(killed):
    part_path(killed, "games", 1).unlink()
    edition = json.loads((killed / "manifest.json").read_text())["edition"]
    with states_of(killed) as states:
        store(killed, 0)
    assert len(states) > 20
    for state in states:
        assert_repaired(state, list(range(8, 40)))
        assert StoredRun(state).manifest.edition != edition


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["published", "pending"])
def test_fetching_one_game_never_gives_damaged_values(killed, kind):
    path, number = {
        "published": (part_path(killed, "commands", 5), 13),
        "pending": (pending_path(killed, 17), 33),
    }[kind]
    whole, run, refusals = path.read_bytes(), StoredRun(killed), 0
    for at in range(0, len(whole), 1 if kind == "published" else 3):
        path.write_bytes(flipped(whole, at))
        try:
            assert run.commands(game_id(number)) == b"%d" % number
        except ArenaError:
            refusals += 1
    assert refusals > (len(whole) / 2 if kind == "published" else 100)


def test_an_absurd_count_of_commits_is_refused(closed):
    manifest = json.loads((closed / "manifest.json").read_text())
    (closed / "manifest.json").write_text(json.dumps(manifest | {"commits": 10**30}))
    with pytest.raises(ArenaError, match="commits are missing"):
        StoredRun(closed)


# Format 2 replaced small parts by merged ones, `games` first. These are the states that it left.


@pytest.mark.parametrize("tables_done", range(1, len(TABLES)))
def test_an_unfinished_merge_stays_as_it_is(loose, closed, tables_done):
    for table in TABLES[:-tables_done]:
        shutil.rmtree(closed / table)
        shutil.copytree(loose / table, closed / table)
    before = public_parts(closed)
    assert_whole(closed, 40)
    store(closed, 2)
    assert_whole(closed, 44)
    assert public_parts(closed).items() > before.items()


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("number", [7, 14])
def test_a_small_part_beside_its_merge_is_named_and_removed(loose, closed, table, number):
    shutil.copy(part_path(loose, table, number), path := part_path(closed, table, number))
    run = StoredRun(closed)
    assert list(run.table(table)["game_id"]) == expected(table, 40)
    assert run.faults() == [f"{path} repeats games. Resume the run to remove it."]
    store(closed, 0)
    assert list_parts(closed, table) == [0, 1, 5, 12]
    assert_whole(closed, 40)


def test_tables_from_before_and_after_a_merge_are_not_resumed(loose, closed):
    shutil.copytree(loose / "games", closed / "games", dirs_exist_ok=True)
    with pytest.raises(ArenaError, match=r"players/part-000001\.parquet is from a later state"):
        open_writer(closed)

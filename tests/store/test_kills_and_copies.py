"""Kills at any step, and what readers and copies get at any moment."""

import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from orchestrator.errors import ArenaError
from orchestrator.store.parts import TABLES, list_parts
from orchestrator.store.stored_run import StoredRun
from tests.store.support import (
    LIBRARIES,
    assert_whole,
    expected,
    open_writer,
    public_parts,
    states_of,
    store,
)
from tests.tournament.support import wait_until

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


@pytest.fixture
def states(killed):
    """Every state of a killed run of 40 games, while it is resumed, gets four more and closes."""
    with states_of(killed) as states:
        store(killed, 2)
    return states


def is_a_beginning(found, table):
    return found == expected(table, 2 * len(found))[: len(found)]


def test_a_kill_at_any_step_loses_no_game_and_changes_no_part(states):
    counts = []
    for state in states:
        run, before = StoredRun(state), public_parts(state)
        counts.append(games := len(run.games))
        assert run.faults() == []
        for table in TABLES:
            assert list(run.table(table)["game_id"]) == expected(table, games)
            published = LIBRARIES["polars"](state / table)
            assert published in [expected(table, count) for count in (22, 40, 44)]
            assert len(published) >= len(expected(table, len(LIBRARIES["polars"](state / "games"))))
        assert store(state, 1).continues(run)
        assert_whole(state, games + 2)
        assert public_parts(state).items() > before.items()
        assert not [*state.rglob("*.draft"), *state.glob("pending")]
    assert (counts, set(counts)) == (sorted(counts), {40, 42, 44})
    assert len(states) > 20


def test_a_new_run_opens_at_every_step(tmp_path):
    with states_of(tmp_path / "run") as states:
        store(tmp_path / "run", 1)
    counts = []
    for state in states:
        is_made = (state / "manifest.json").exists()
        counts.append(len(StoredRun(state).players) // 2 if is_made else 0)
        store(state, 1)
        assert list(StoredRun(state).games["game_id"]) == expected("games", counts[-1] + 2)
    assert (counts, set(counts)) == (sorted(counts), {0, 2})


def test_a_copy_holds_no_game_twice_and_copying_again_completes_it(states, tmp_path):
    chance, opened = random.Random(1), 0
    for trial in range(30):
        copy = tmp_path / f"copy-{trial}"
        # Each folder is copied at its own moment. An earlier copy may be there, as with rsync.
        names = chance.sample([*TABLES, "pending", "manifest.json"], 7)
        shutil.copytree(states[first := chance.randrange(len(states))], copy)
        moments = sorted(chance.choices(range(first, len(states)), k=len(names)))
        for name, moment in zip(names, moments, strict=True):
            if (source := states[moment] / name).is_dir():
                shutil.copytree(source, copy / name, dirs_exist_ok=True)
            elif source.exists():
                shutil.copy(source, copy)
        for table in TABLES:
            assert is_a_beginning(chance.choice([*LIBRARIES.values()])(copy / table), table)
        try:
            run = StoredRun(copy)
            found = {table: list(run.table(table)["game_id"]) for table in TABLES}
        except ArenaError as error:
            assert " is missing. " in str(error)  # noqa: PT017
        else:
            assert found == {table: expected(table, len(run.games)) for table in TABLES}
            opened += 1
        shutil.copytree(states[-1], copy, dirs_exist_ok=True)
        assert StoredRun(copy).faults() == []
        assert list(store(copy, 1).timeline["game_id"]) == expected("timeline", 46)
    assert opened >= 10


def test_no_read_fails_and_no_part_changes_while_writers_publish_and_are_killed(tmp_path):
    path, told, chance = tmp_path / "run", tmp_path / "stored", random.Random(1)
    run, parts = store(path, 1), {}

    def read_everything():
        nonlocal run, parts
        table, stored = chance.choice(TABLES), int(told.read_text().split("\n")[-2])
        older, run = run, run.refreshed()
        assert older.game_columns(["game_id"])[0].to_pylist() == list(older.games["game_id"])
        assert len(run.games) >= stored
        assert list(run.table(table)["game_id"]) == expected(table, len(run.games))
        for read in LIBRARIES.values():
            assert is_a_beginning(read(path / table), table)
        before, parts = parts, public_parts(path)
        assert parts.items() >= before.items()

    for _ in range(int(os.environ.get("ARENA_KILLS", "4"))):
        command = [sys.executable, "-m", "tests.store.support", path]
        with told.open("w") as out, subprocess.Popen(command, cwd=ROOT, stdout=out) as child:
            try:
                wait_until(lambda: "\n" in told.read_text())
                # A writer lives until it has published three times, and a little longer.
                enough, end = len(list_parts(path)) + 3, float("inf")
                while time.monotonic() < end:
                    assert child.poll() is None
                    read_everything()
                    if len(list_parts(path)) >= enough:
                        end = min(end, time.monotonic() + chance.random() / 2)
            finally:
                child.kill()
        read_everything()
    open_writer(path).close()
    assert_whole(path, len(run.games))

"""Every release must open these stored runs. Never write the fixtures anew."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import orchestrator
from orchestrator.analysis.report import write_report
from orchestrator.errors import ArenaError
from orchestrator.replay.stored import verify
from orchestrator.store.parts import TABLES
from orchestrator.store.records import Records
from orchestrator.store.writer import Writer
from orchestrator.text import digest
from tests.store.support import public_parts, record, rewrite, states_of

FIXTURE = Path(__file__).parent / "fixtures/format-1"
RUSH = "rush:wave=3"


def copy_of(kind, folder):
    return orchestrator.load(shutil.copytree(f"{FIXTURE}{kind}", folder / "run"))


@pytest.fixture
def run(tmp_path):
    return copy_of("", tmp_path)


@pytest.mark.parametrize(
    ("table", "shape", "content"),
    [
        ("games", (6, 18), "b1b8807d4c630c8f"),
        ("players", (12, 13), "577f0a1ccfb3d8e3"),
        ("timeline", (68, 14), "f385b1ae107cd01e"),
        ("commands", (6, 2), "15df8ff5764a196f"),
        ("logs", (24, 6), "5bae15987d71e3bf"),
    ],
)
def test_each_table_opens_whole(run, table, shape, content):
    for frame in (run.table(table), pd.read_parquet(FIXTURE / table)):
        assert (frame.shape, digest(frame.to_csv(index=False))) == (shape, content)


def test_the_values_mean_what_they_did(run):
    assert run.games[["bot_a", "bot_b", "score_a", "outcome", "ticks"]].to_numpy().tolist() == [
        ["quitter", RUSH, 0, "forfeit", 200],
        [RUSH, "quitter", 1, "forfeit", 200],
        ["quitter", "idle", 0, "forfeit", 200],
        ["idle", "quitter", 1, "forfeit", 200],
        [RUSH, "idle", 1, "decided", 3366],
        ["idle", RUSH, 0, "decided", 3511],
    ]
    assert run.players["error"].str.endswith("ValueError: gave up").sum() == 4
    assert run.logs.query("name == 'gold'")["value"].tolist() == [400] * 12
    assert run.logs.query("name == 'plan'")["text"].tolist() == ["wait"] * 12
    assert run.manifest.bots[RUSH].settings == {"wave": 3}
    assert list(run.ratings().table["bot"]) == [RUSH, "idle", "quitter"]


def test_it_gets_a_report(run):
    assert "gave up" in write_report(run).read_text()


@pytest.mark.slow
def test_its_frozen_bot_still_enters(run, tmp_path):
    again = orchestrator.run(
        [f"quitter@{run.path}", "idle"], seeds=1, workers=0, out=tmp_path / "new"
    )
    assert again.players["error"].str.endswith("gave up").sum() == 2


@pytest.mark.parametrize("kind", ["", "-online", "-kinds", "-tuned"])
def test_every_game_replays_to_its_hash(tmp_path, kind):
    run = copy_of(kind, tmp_path)
    assert list(verify(run)) == [None] * len(run.games)
    for game in run.games[:6].itertuples():
        assert run.replay(game.game_id).film.state_hash == game.state_hash


def test_its_online_games_need_the_first_simulation(tmp_path):
    run = copy_of("-online", tmp_path)
    today = []
    for game in run.games.itertuples():
        setup = replace(run.setup(game.game_id), sim_version=None)
        today.append(run.game.replay_hash(setup, run.commands(game.game_id), game.ticks))
    assert today != list(run.games["state_hash"])
    with pytest.raises(ArenaError, match="different simulation version"):
        orchestrator.run("rush,idle", online=True, max_ticks=9000, workers=0, out=run.path)


def test_a_later_simulation_is_refused(run, monkeypatch):
    monkeypatch.setattr(run.game, "sim_version", 0)
    with pytest.raises(ArenaError, match="cannot be replayed by this one"):
        run.replay(run.games["game_id"][0])


@pytest.mark.slow
@pytest.mark.parametrize("workers", [0, 2])
def test_its_bot_plays_with_its_data_and_its_helper(tmp_path, workers):
    old = copy_of("-online", tmp_path)
    names = [f"{name}@{old.path}" for name in ("mine", "expert")]
    run = orchestrator.run(names, seeds=1, max_ticks=500, workers=workers, out=tmp_path / "new")
    assert (run.players["error"].count(), list(run.logs["value"])) == (0, [5, 5])
    assert run.manifest.bots["mine@run"].fingerprint == old.manifest.bots["mine"].fingerprint


@pytest.mark.slow
@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="the class was pickled by Python 3.11")
def test_its_program_and_its_notebook_class_play_as_they_did(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    old = copy_of("-kinds", tmp_path)
    names = [f"{name}@{old.path}" for name in ("program", "Cell")]
    run = orchestrator.run(
        names, "random-open-32", 1, max_ticks=200, workers=0, out=tmp_path / "new"
    )
    assert list(run.games["state_hash"]) == list(old.games["state_hash"])


def test_its_tuning_finds_what_it_did(tmp_path):
    assert copy_of("-tuned", tmp_path).findings().sentence() == (
        "The tuned bot is not shown to be better than rush: -89 Elo (95% interval -566 to +388) in "
        "8 games on fresh seeds. Its score against rush#2 goes from 50% to 38%."
    )


def test_it_can_be_extended(run):
    before = run.games
    names = [f"quitter@{run.path}", "idle"]
    after = orchestrator.run(names, "random-open-48", 2, max_ticks=9000, workers=0, out=run.path)
    assert after.games[:6].equals(before)
    assert (len(after.games), after.games["conditions"].nunique()) == (8, 1)


@pytest.mark.parametrize("table", TABLES)
def test_other_programs_read_every_column_once_it_is_extended(run, table):
    before = run.table(table)
    writer = Writer(run.path, run.game)
    writer.add(Records.of([(new := record(1))._replace(logs=new.logs._replace(drawings="[]"))]))
    writer.close()
    after, folder = orchestrator.load(run.path), run.path / table
    ours = after.table(table)
    assert ours[: len(before)][before.columns].equals(before)
    assert (after.faults(), list(after.table("commands")["drawings"].dropna())) == ([], ["[]"])
    for theirs in (
        pl.read_parquet(folder).to_arrow(),
        duckdb.read_parquet(f"{folder}/*.parquet").to_arrow_table(),
    ):
        assert theirs.to_pandas().equals(ours)
    assert pd.read_parquet(folder).equals(ours)


def test_every_part_gets_the_new_column_when_the_first_was_lost(run):
    (run.path / "games/part-000000.parquet").unlink()
    Writer(run.path, run.game).close()
    assert pl.read_parquet(run.path / "commands").columns == ["game_id", "commands", "drawings"]


@pytest.mark.parametrize("kind", ["", "-tuned"])
def test_it_opens_whole_after_a_kill_while_it_gets_the_new_column(tmp_path, kind):
    run = copy_of(kind, tmp_path)
    before = run.table("commands")
    with states_of(run.path) as states:
        Writer(run.path, run.game).close()
    assert len(states) > 3
    for state in states:
        for _ in range(2):
            after = orchestrator.load(state)
            assert after.faults() == []
            assert after.table("commands")[before.columns].equals(before)
            assert pd.read_parquet(state / "commands")[before.columns].equals(before)
            Writer(state, run.game).close()
        assert pl.read_parquet(state / "commands").shape == (len(before), 3)


def test_it_opens_with_the_gap_that_playing_a_lost_part_again_left(run):
    for table in TABLES:
        path = run.path / table / "part-000001.parquet"
        rewrite(path, pq.read_table(path), to=path.with_name("part-000005.parquet"))
        path.unlink()
    opened = orchestrator.load(run.path)
    assert (len(opened.games), opened.gaps, opened.faults()) == (6, [range(1, 5)], [])
    Writer(run.path, run.game).close()
    resumed = orchestrator.load(run.path)
    assert (resumed.games.equals(opened.games), resumed.gaps, resumed.faults()) == (True, [], [])


@pytest.mark.parametrize("kind", ["", "-tuned"])
def test_resuming_it_rewrites_only_its_commands_and_only_once(tmp_path, kind):
    run = copy_of(kind, tmp_path)
    before, old_parts = {table: run.table(table) for table in TABLES}, public_parts(run.path)
    Writer(run.path, run.game).close()
    after, parts = orchestrator.load(run.path), public_parts(run.path)
    assert {path.parent.name for path in parts if parts[path] != old_parts[path]} == {"commands"}
    before["commands"]["drawings"] = pd.Series(index=before["commands"].index, dtype="str")
    for table in TABLES:
        assert after.table(table).equals(before[table])
        assert pd.read_parquet(run.path / table).equals(before[table])
    assert (after.manifest.format, list(verify(after))) == (3, [None] * len(after.games))
    Writer(run.path, run.game).close()
    assert public_parts(run.path) == parts

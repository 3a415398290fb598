"""Every release must open these stored runs. Never write the fixtures anew."""

import os
import shutil
import subprocess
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
from orchestrator.store import compactor, merge
from orchestrator.store.parts import TABLES, encode_part
from orchestrator.store.writer import Writer
from orchestrator.text import digest
from tests.store.support import record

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
    writer = Writer(run.path, run.game, pytest.fail)
    writer.add([(new := record(1))._replace(logs=new.logs._replace(drawings="[]"))])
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
    Writer(run.path, run.game, pytest.fail).close()
    assert pl.read_parquet(run.path / "commands").columns == ["game_id", "commands", "drawings"]


@pytest.mark.slow
@pytest.mark.parametrize(("step", "calls"), [("write_groups", 1), ("exchange", 2), ("exchange", 3)])
def test_it_opens_whole_after_a_kill_while_it_gets_the_new_column(run, step, calls):
    before = run.table("commands")
    script = f"""if True:
        import itertools, os, pathlib
        from orchestrator.installed import load_game
        from orchestrator.store import merge, writer
        step, calls = merge.{step}, itertools.count(1)
        def step_and_die(*arguments):
            step(*arguments)
            if next(calls) == {calls}:
                os.kill(os.getpid(), 9)
        merge.{step} = step_and_die
        writer.Writer(pathlib.Path({str(run.path)!r}), load_game("tinyhold"), print)
    """
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == -9
    for _ in range(2):
        after = orchestrator.load(run.path)
        assert after.faults() == []
        assert after.table("commands")[before.columns].equals(before)
        assert len(pl.read_parquet(run.path / "commands")) == len(before)
        Writer(run.path, run.game, pytest.fail).close()
    assert "drawings" in after.table("commands")
    assert not (run.path / merge.STAGE).exists()


def test_it_is_extended_where_folders_cannot_be_exchanged(run, monkeypatch):
    def refuse(*_):
        raise OSError(22, "The cause")

    monkeypatch.setattr(merge, "exchange", refuse)
    writer = Writer(run.path, run.game, (told := []).append)
    writer.add([record(1)])
    writer.close()
    assert told == [
        f"The column 'drawings' cannot be added to the earlier parts of {run.path}/commands. "
        "The cause."
    ]
    assert orchestrator.load(run.path).table("commands").shape == (7, 3)


def test_it_opens_with_the_gap_that_playing_a_lost_part_again_left(run):
    for table in TABLES:
        path = run.path / table / "part-000005.parquet"
        path.write_bytes(encode_part(path, pq.read_table(path.with_name("part-000001.parquet"))))
        path.with_name("part-000001.parquet").unlink()
    assert len(orchestrator.load(run.path).games) == 6


@pytest.mark.parametrize("kind", ["", "-tuned"])
def test_it_is_compacted_when_it_is_resumed(tmp_path, monkeypatch, kind):
    for name, value in {"MIN_PARTS": 2, "GROWTH": 1, "GRACE_SECONDS": 0}.items():
        monkeypatch.setattr(compactor, name, value)
    monkeypatch.setattr("orchestrator.store.lull.LONGEST", 0)
    run = copy_of(kind, tmp_path)
    before = {table: run.table(table) for table in TABLES}
    Writer(run.path, run.game, print).close()
    after = orchestrator.load(run.path)
    before["commands"]["drawings"] = pd.Series(index=before["commands"].index, dtype="str")
    for table in TABLES:
        assert len(list((run.path / table).iterdir())) == 1
        assert after.table(table).equals(before[table])
        assert pd.read_parquet(run.path / table).equals(before[table])
    assert list(verify(after)) == [None] * len(after.games)

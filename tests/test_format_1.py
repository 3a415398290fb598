"""Every release must open this stored run. Never write the fixture anew."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import orchestrator
from orchestrator.analysis.report import write_report
from orchestrator.errors import ArenaError
from orchestrator.text import digest

FIXTURE = Path(__file__).parent / "fixtures/format-1"
RUSH = "rush:wave=3"


@pytest.fixture
def run(tmp_path):
    return orchestrator.load(shutil.copytree(FIXTURE, tmp_path / "run"))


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


def test_its_frozen_bot_still_enters(run, tmp_path):
    again = orchestrator.run(
        [f"quitter@{run.path}", "idle"], seeds=1, workers=0, out=tmp_path / "new"
    )
    assert again.players["error"].str.endswith("gave up").sum() == 2


def test_a_replay_is_right_or_refused(run):
    for game in run.games.itertuples():
        try:
            found = run.replay(game.game_id).film.state_hash
        except ArenaError as error:
            found = str(error)
        assert found == game.state_hash or re.search("cannot be replayed|not to the stored", found)


def test_another_simulation_refuses_to_replay_it(run, monkeypatch):
    monkeypatch.setattr(run.game, "sim_version", int(run.games["sim_version"][0]) + 1)
    with pytest.raises(ArenaError, match="cannot be replayed by this one"):
        run.replay(run.games["game_id"][0])

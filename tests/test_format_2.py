"""Every release must open these runs, which 0.2.0 stored. Never write the fixtures anew."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import orchestrator
from orchestrator.cli import orchestrate
from orchestrator.replay.stored import verify
from orchestrator.store.parts import TABLES
from orchestrator.text import digest
from orchestrator.tinyhold.playback.recording import Recording

FIXTURE = Path(__file__).parent / "fixtures/format-2"
SMALL = {"maps": "random-open-32", "seeds": 1, "workers": 0}
# The rows of each of TABLES, and a digest of all their values.
CONTENT = {
    "compacted": ([72, 144, 36, 3672, 36], "3c34d47b750173a7"),
    "league": ([80, 1378, 40, 74, 40], "f19eeece9864b633"),
    "drill": ([12, 30, 6, 0, 6], "a214b220d1f261ca"),
    "probe": ([392, 7130, 196, 392, 196], "ff7149e585a922ff"),
    "comparison": ([64, 812, 32, 64, 32], "7ee57417e00a7b1c"),
    "tuning": ([112, 2066, 56, 0, 56], "2d3e1663400a00b9"),
    "balance": ([24, 442, 12, 0, 12], "f26374ba8b6709c5"),
    "trained": ([8, 150, 4, 0, 4], "57ac67fcf054cce0"),
}
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """A copy of the project. So it has moved, and format 2 knows hidden files by absolute paths."""
    monkeypatch.chdir(shutil.copytree(FIXTURE, tmp_path / "project"))


def load(name):
    return orchestrator.load(f"results/{name}")


def summary(name):
    return load(name).findings().summary()


def picked(found, *keys):
    return [round(found[key], 2) if isinstance(found[key], float) else found[key] for key in keys]


@pytest.mark.parametrize("name", CONTENT)
def test_each_table_opens_whole(name):
    run = load(name)
    assert run.faults() == []
    for read in (run.table, lambda table: pd.read_parquet(run.path / table)):
        frames = [read(table) for table in TABLES]
        values = digest(*(frame.to_csv(index=False) for frame in frames))
        assert (list(map(len, frames)), values) == CONTENT[name]


@pytest.mark.parametrize("name", CONTENT)
def test_every_game_replays_to_its_hash(name):
    run = load(name)
    assert list(verify(run)) == [None] * len(run.games)
    last = run.games.iloc[-1]
    assert run.replay(last.game_id).film.state_hash == last.state_hash


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("compacted", "gave up"),
        ("league", "larger waves"),
        ("drill", "97.8"),
        ("probe", "archers"),
        ("comparison", "+676 Elo"),
        ("tuning", "rush:wave=1"),
        ("balance", "units.warrior.maxHp=200"),
    ],
)
def test_it_gets_a_report(name, words):
    CliRunner().invoke(orchestrate, ["report", f"results/{name}"], catch_exceptions=False)
    assert words in Path("results", name, "report.html").read_text()


def test_the_compacted_run_means_what_it_did():
    run = load("compacted")
    table = run.ratings().table.round(1)
    assert table[["bot", "elo", "games", "forfeits"]].to_numpy().tolist() == [
        ["rush:wave=3", 372.7, 36, 0],
        ["quitter", -372.7, 36, 1],
    ]
    assert list(run.games["seed"]) == sorted([*range(1, 19)] * 2)
    assert run.players["error"].str.endswith("ValueError: gave up").sum() == 36
    merged = run.games["game_id"][9]
    assert run.rows("logs", merged)["text"].drop_null().to_pylist() == ["wait"] * 51


@pytest.mark.slow
def test_the_compacted_run_is_extended_and_keeps_its_parts():
    before = load("compacted").games
    parts = {path: path.read_bytes() for path in Path("results/compacted").glob("*/*.parquet")}
    names = [f"{name}@results/compacted" for name in ("quitter", "rush:wave=3")]
    options = SMALL | {"seeds": 19, "max_ticks": 6000}
    after = orchestrator.run(names, out="results/compacted", **options)
    assert (len(after.games), after.games[:36].equals(before), after.faults()) == (38, True, [])
    assert pd.read_parquet("results/compacted/games").equals(after.games)
    assert {path: path.read_bytes() for path in parts} == parts


def test_the_league_stands_as_it_did():
    table = orchestrator.League("results/league").standings().table.round({"elo": 1})
    assert table[["bot", "elo", "games", "family", "note", "retired"]].to_numpy().tolist() == [
        ["mine-1", 40.7, 14, "mine", "first try", True],
        ["rush", 0, 14, "rush", "", False],
        ["folder-1", -34.9, 16, "folder", "a folder", False],
        ["mine-2", -109.4, 14, "mine", "larger waves", False],
        ["jay-1", -539.1, 12, "jay", "a program", False],
        ["idle", -802.8, 10, "idle", "", False],
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "seed", "hashes"),
    [
        ("mine-1", 3, ["b4ee288d632ee150", "33bce6c857e91d63"]),
        ("mine", 1, ["e5ccfb72477387be", "a20974ae77af6352"]),
        ("folder-1", 9, ["6a0f6e45e5120ffa", "37408c102cdf5438"]),
        pytest.param("jay-1", 6, ["535188f0d1915a53", "25ddcb4dc2bba91a"], marks=needs_node),
    ],
)
def test_each_version_of_the_league_plays_as_it_did(name, seed, hashes):
    for path in [Path("weights.json"), *Path("bots").rglob("[!.]*.*")]:
        path.unlink()
    names = [f"{name}@league", "rush@league"]
    run = orchestrator.run(names, seed=seed, max_ticks=6000, **SMALL)
    assert list(run.games["state_hash"]) == hashes


@pytest.mark.slow
@needs_node
@pytest.mark.parametrize("change", [Path.unlink, lambda path: path.write_text("new")])
def test_the_league_plays_on_with_every_version_whatever_tools_do_to_hidden_files(change):
    hidden = list(Path("bots").glob("*/.*"))
    assert len(hidden) == 2
    for path in hidden:
        change(path)
    league = orchestrator.League("results/league")
    before = load("league").games
    league.run(games=8, workers=0)
    after, table = load("league").games, league.standings().table
    assert (len(after), after[:40].equals(before)) == (48, True)
    assert (len(table), any(table["problem"])) == (6, False)


def test_the_drill_finds_what_it_did():
    found = summary("drill")
    assert found["drill"] == "fight"
    assert [picked(row, "bot", "score", "games") for row in found["scores"]] == [
        ["rush", 97.79, 6],
        ["expert", 2.21, 6],
    ]


def test_the_probe_finds_what_it_did():
    found = summary("probe")
    assert [picked(row, "opponent", "score", "low", "games") for row in found["table"]] == [
        ["archers", 0.9, 0.68, 20],
        ["spears", 0, 0, 17],
    ]
    assert [row["game_id"] for row in found["weaknesses"]] == ["620764765fd681fa"]
    assert picked(found, "bot", "search_games", "confirmation_games") == ["mine", 159, 37]


def test_the_comparison_finds_what_it_did():
    found = picked(summary("comparison"), "new", "old", "verdict", "value", "low", "counts")
    assert found == ["mine", "idle", "better", 676.08, 301.54, [0, 0, 0, 0, 12]]


def test_the_tuning_finds_what_it_did():
    found = picked(summary("tuning"), "entry", "against", "improved", "search_games", "test_games")
    assert found == ["rush:wave=1", ["economy"], False, 48, 8]


def test_the_balance_run_finds_what_it_did():
    found = summary("balance")
    assert found["variants"] == ["units.warrior.maxHp=60", "units.warrior.maxHp=200"]
    changes = {
        (row["measure"], row["item"]): round(row["change"], 2)
        for row in found["table"]
        if row["change"] is not None
    }
    assert (changes["score", "rush"], changes["length", "mean"]) == (1, -36.75)
    assert changes["fight", "warrior against archer"] == 0.54


@pytest.mark.slow
def test_the_trained_bot_plays_as_it_did():
    run = orchestrator.run(["pupil@results/trained", "rush"], **SMALL)
    assert list(run.games["state_hash"]) == ["fd94ec27d90870b2", "cf07d3a225dd57a3"]


@pytest.mark.slow
def test_its_weights_play_on_todays_master():
    players = orchestrator.run(["pupil", "rush"], **SMALL).players.query("bot == 'pupil'")
    assert players["error"].isna().tolist() == [True, True]
    assert players["trained"].all()


def test_the_recording_is_watched_explained_and_taken_over():
    [path] = Path("results/recordings").iterdir()
    recording = Recording(path)
    assert (recording.sides, recording.replay().verdict) == (
        ("human", "my-secret-bot"),
        "human wins",
    )
    assert "its 4 pawns met the enemy's 8 warriors" in str(recording.explain())
    view = recording.match(2000, ["idle", "idle"]).view(0)
    assert (view.tick, view.gold, view.count("warrior")) == (2000, 70, 5)

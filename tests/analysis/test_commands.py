import gzip
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import orchestrator
from orchestrator.analysis import rate
from orchestrator.analysis.sources import read_sources
from orchestrator.analysis.summaries import summarise_games
from orchestrator.cli import orchestrate

BOT = "from auction import Bot\nclass B(Bot):\n  def bid(self, view):\n    return {}\n"


def command(*arguments):
    return CliRunner().invoke(orchestrate, list(map(str, arguments)))


def games_by_bot(*arguments):
    rows = json.loads(command("ratings", *arguments, "--json").stdout)
    return {row["bot"]: row["games"] for row in rows}


@pytest.fixture
def play(auction, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda out, bots="fair,even", **options: orchestrator.run(
        bots, out=out, game=auction.name, workers=0, **{"seeds": 5, **options}
    )


def test_json_agrees_with_the_reference(shared_data):
    rows = json.loads(command("ratings", shared_data / "ratings/games.csv", "--json").stdout)
    expected = pd.read_csv(shared_data / "ratings/ratings.csv")
    assert [row["bot"] for row in rows] == list(expected["bot"])
    assert [row["elo"] for row in rows] == pytest.approx(list(expected["elo"]), abs=0.001)
    assert all(row["low"] < row["elo"] < row["high"] and row["games"] == 90 for row in rows)


def test_the_reference_games_rate_alike_as_a_league_with_goals(shared_data, tmp_path):
    games = pd.read_csv(source := shared_data / "ratings/games.csv")
    away = games.index % 3 + 1
    league = {"home": games["bot_a"], "away": games["bot_b"], "against": away}
    pd.DataFrame(league | {"for": away + 2 * games["score_a"] - 1}).to_csv(tmp_path / "league.csv")
    columns = ["--columns=bot_a=home,bot_b=away", "--columns=score_a=for,score_b=against"]
    shown = command("ratings", tmp_path / "league.csv", *columns).stdout
    assert "450 games" in shown
    assert shown == command("ratings", source).stdout


def test_columns_apply_to_files_and_not_to_runs(play):
    play("run")
    Path("league.csv").write_text(text := "home,away,won\nfair,new,1\n")
    columns = "--columns=bot_a=home,bot_b=away,score_a=won"
    assert games_by_bot("run", "league.csv", columns) == {"fair": 11, "even": 10, "new": 1}
    assert "every source here is a run" in command("ratings", "run", columns).stderr
    result = command("ratings", "league.csv", columns, "--csv=league.csv")
    assert "overwrite the games" in result.stderr
    assert Path("league.csv").read_text() == text


def test_json_marks_what_is_not_measured(tmp_path):
    (tmp_path / "games.csv").write_text("bot_a,bot_b,score_a\nA,B,1\nC,D,0.5\n")
    result = command("ratings", tmp_path / "games.csv", "--json")
    rows = json.loads(result.stdout, parse_constant=pytest.fail)
    marks = [(row["pool"], row["bound"]) for row in rows]
    assert marks == [(1, "lower"), (1, "upper"), (2, ""), (2, "")]
    assert "never met" in result.stderr


def test_unfinished_games_are_mentioned_beside_the_result(tmp_path):
    (path := tmp_path / "games.csv").write_text("bot_a,bot_b,score_a\nA,B,1-0\nA,B,*\n")
    assert games_by_bot(path) == {"A": 1, "B": 1}
    for options in ([], ["--json"]):
        assert "Skipped 1 unfinished game (*)" in command("ratings", path, *options).stderr
    path.write_text("bot_a,bot_b,score_a\nA,B,*\n")
    assert "no games to rate" in command("ratings", path).stderr


def test_unknown_forfeits_are_shown_as_not_measured_everywhere(tmp_path):
    (path := tmp_path / "games.csv").write_text("bot_a,bot_b,score_a\nA,B,1\nA,B,0.5\nB,A,1\n")
    result = command("ratings", path, "--json", f"--csv={tmp_path / 'out.csv'}")
    rows = json.loads(result.stdout, parse_constant=pytest.fail)
    assert [(row["forfeits"], row["tick_limits"]) for row in rows] == [(None, None)] * 2
    assert pd.read_csv(tmp_path / "out.csv")[["forfeits", "tick_limits"]].isna().all(axis=None)
    terminal, notebook = command("ratings", path).stdout, rate(pd.read_csv(path))._repr_html_()
    for shown in (result.stderr, terminal, notebook):
        assert "Forfeits and tick limits are not measured," in shown
        assert not re.search(r"\b0%|nan", shown)
    assert re.search(r"A .* 50% +· +·", terminal)


def test_a_file_without_outcomes_leaves_other_bots_forfeits_measured(play):
    play("run")
    Path("games.csv").write_text("bot_a,bot_b,score_a\nfair,new,1\n")
    result = command("ratings", "run", "games.csv", "--json")
    forfeits = {row["bot"]: row["forfeits"] for row in json.loads(result.stdout)}
    assert forfeits == {"even": 0, "fair": None, "new": None}
    assert "not measured for fair and new" in result.stderr
    assert "Forfeits and tick limits" not in command("ratings", "run").stdout


@pytest.mark.parametrize(
    ("row", "noun"), [("Fair,even,1,long", "bot"), ("fair,even,1,LONG", "map")]
)
@pytest.mark.parametrize("other", ["run", "other.csv"])
def test_names_that_differ_only_in_case_are_refused_across_sources(play, other, row, noun):
    play("run", maps="long").games.to_csv("other.csv")
    Path("games.csv").write_text(f"bot_a,bot_b,score_a,map\n{row}\n")
    assert f"if they are one {noun}" in command("ratings", other, "games.csv").stderr


def test_a_game_in_two_runs_counts_once(play):
    play("first")
    play("second", seeds=8)
    assert games_by_bot("first", "second", "./first") == {"fair": 16, "even": 16}


def test_files_that_each_number_their_games_from_one_lose_none(tmp_path):
    header = "game_id,bot_a,bot_b,score_a\n"
    (monday := tmp_path / "monday.csv").write_text(header + "1,a,b,1\n2,b,a,1\n")
    (tuesday := tmp_path / "tuesday.csv").write_text(header + "1,a,b,1\n2,b,a,0\n")
    assert "game_id '2' stands for two different" in command("ratings", monday, tuesday).stderr
    tuesday.write_text(header + "2,b,a,1\n3,b,a,0\n")
    assert games_by_bot(monday, tuesday) == {"a": 3, "b": 3}


def test_a_game_that_a_run_played_differently_still_counts_once(play):
    games = play("run").games
    again = games.assign(score_a=1 - games["score_a"])
    assert rate(pd.concat([games, again])).total_games == len(games)


@pytest.mark.slow
def test_versions_of_a_bot_are_kept_apart_and_each_is_pooled(play):
    Path("mine.py").write_text(BOT.format(90))
    play("old", "./mine.py,even")
    Path("mine.py").write_text(BOT.format(95))
    play("new", "./mine.py,mine@old")
    assert games_by_bot("old", "new") == {"mine@old": 20, "mine@new": 10, "even": 10}


def test_different_conditions_are_never_pooled(play):
    play("usual")
    play("brief", max_ticks=5)
    result = command("ratings", "usual", "brief")
    assert result.exit_code == 1
    assert "different conditions" in result.stderr


def test_a_run_rates_alike_in_every_form(play):
    run = play("run", "fair,even,random", maps="short,long")
    run.games.to_csv("games.csv")
    shown = command("ratings", "run").stdout
    assert "Elo on each map" in shown
    assert command("ratings", "run/games").stdout == command("ratings", "games.csv").stdout == shown
    pd.testing.assert_frame_equal(summarise_games(run).ratings.table, run.ratings().table)


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar", "xztar"])
def test_an_archive_must_be_unpacked(play, kind):
    play("run.zip")
    assert games_by_bot("run.zip") == games_by_bot("run.zip/games")
    result = command("ratings", shutil.make_archive("packed", kind, base_dir="run.zip"))
    assert result.exit_code == 1
    assert "is an archive. Unpack it" in result.stderr


@pytest.mark.parametrize("name", ["games/one.jsonl.gz", "renamed.gz", "unpacked.jsonl", "games"])
def test_a_recording_is_called_one(play, name):
    header = b'{"type":"recording","format":1,"bot":"a"}\n'
    Path("games").mkdir()
    Path("games/one.jsonl.gz").write_bytes(packed := gzip.compress(header))
    Path("renamed.gz").write_bytes(packed)
    Path("unpacked.jsonl").write_bytes(header)
    for result in (command("ratings", name), command("report", name)):
        assert result.exit_code == 1
        assert re.search("(is a recording|holds recordings) .* `orchestrate replay", result.stderr)


def test_map_anchor_and_export(play):
    play("run", maps="short,long")
    assert games_by_bot("run", "--map=long", "--anchor=even", "--csv=out.csv")["even"] == 10
    assert pd.read_csv("out.csv", index_col="bot")["elo"]["even"] == 0
    assert "Did you mean 'long'" in command("ratings", "run", "--map=lnog").stderr
    assert "no run or file nowhere" in command("ratings", "nowhere").stderr


def test_an_export_replaces_an_export_but_never_games(play):
    play("run")
    Path("games.csv").write_text(text := "bot_a,bot_b,score_a\nA,B,1\n")
    for source in ("games.csv", "run"):
        assert command("ratings", source, "--csv=ratings.csv").exit_code == 0
        assert "overwrite the games" in command("ratings", source, "--csv=games.csv").stderr
    assert Path("games.csv").read_text() == text


@pytest.mark.slow
def test_report_writes_the_page_and_prints_its_path(play):
    play("run")
    assert command("report", "run").stdout == "run/report.html\n"
    assert "10 games of auction" in Path("run/report.html").read_text()
    shutil.rmtree("run/figures")
    Path("run/figures").touch()
    assert "Cannot write the report" in command("report", "run").stderr


def test_map_files_of_one_name_stay_apart_across_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        run = orchestrator.run(
            "idle,rush", seeds=1, max_ticks=8, workers=0, out=name, seed=ord(name)
        )
        [(label, source)] = run.manifest.maps.items()
        run.manifest.maps[label] = replace(source, content=name.encode())
        (run.path / "manifest.json").write_bytes(run.manifest.encode())
    games = read_sources([Path("a"), Path("b")])
    assert games["map"].value_counts().to_dict() == {f"{label}@a": 2, f"{label}@b": 2}

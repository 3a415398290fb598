import json
import re
import shutil
from pathlib import Path
from random import Random

import pytest

import orchestrator
from orchestrator.errors import ArenaError
from orchestrator.store.league import read_league
from orchestrator.tournament.bots.naming import resolve
from orchestrator.tournament.bots.versions import stored
from tests.league.conftest import QUICK


def games_of(league):
    return league.standings().table.set_index("bot")["games"].to_dict()


@pytest.mark.slow
def test_a_day_of_versions(league, write_version, command, auction):
    for number, zeal in enumerate((0.3, 1.1, 0.5), 1):
        write_version(zeal)
        assert league.add("mine", note=f"<b>zeal {zeal}") == f"mine-{number}"
    assert league.standings().best("mine") == "mine-3"  # the newest, until there are games
    standings = league.run(workers=0).standings()
    assert standings.is_settled
    assert standings.best("mine") == "mine-2"
    assert min(games_of(league)[f"mine-{number}"] for number in (1, 2, 3)) >= 60
    assert {"even", "fair", "random"} <= set(standings.matchups("mine-2")["opponent"])
    assert "mine-3" in set(standings.losing_matchups("mine-1")["opponent"])

    shown = json.loads(command("league", "show", "--json").stdout)
    assert shown == json.loads(command("ratings", "results/league", "--json").stdout)
    assert [row["elo"] for row in shown if row["bot"] == "even"] == [0]
    assert "The best version of mine is mine-2." in command("league", "show").stdout
    assert "&lt;b&gt;zeal 1.1" in league._repr_html_()
    assert (
        "Strength by version" in Path(command("report", "results/league").stdout[:-1]).read_text()
    )

    Path("bots/mine.py").unlink()
    run = orchestrator.run("mine@league,mine-1,mine-3@league", game="auction", seeds=1, workers=0)
    assert set(run.manifest.bots) == {"mine-2@league", "mine-1@league", "mine-3@league"}
    with pytest.raises(ArenaError, match=r"has no bot 'nine'. Did you mean 'mine'"):
        resolve(auction, "nine@league")

    before = games_of(league)
    assert games_of(league.run(workers=0)) == before  # it is settled
    league.retire("mine-2")
    write_version(1.0)
    league.add("mine")
    after = games_of(league.run(workers=0))
    assert after["mine-2"] == before["mine-2"]
    assert after["mine-4"] >= 60
    assert resolve(auction, "mine@league").base == "mine-4"


@pytest.mark.slow
def test_a_bot_that_has_only_beaten_a_newcomer_is_not_ranked(command):
    source = "from orchestrator.tinyhold import Bot\nclass Mine(Bot):\n  def on_turn(self, _): pass"
    Path("mine.py").write_text(source)
    league = orchestrator.League(bots="expert,master", maps="random-open-32")
    league.add("mine.py")
    league.run(workers=0, games=8)
    shown = command("league", "show").stdout
    rows = re.findall(r"^ *(\d|·) +(expert|master|mine-1)\b.*?(anchor|most|measured)", shown, re.M)
    assert rows == [("1", "expert", "anchor"), ("·", "master", "measured"), ("3", "mine-1", "most")]
    assert "The Elo of mine-1 is only a guess" in shown


def test_each_pair_has_its_own_seed_both_sides_and_the_maps_in_turn():
    league = orchestrator.League(**QUICK, maps="short,long", max_ticks=20)
    league.run(workers=0, games=21).run(workers=0, games=20)
    games = orchestrator.load(league.path).games
    assert list(games["seed"]) == [seed for seed in range(1, 21) for _ in "ab"]
    assert list(games["bot_a"][::2]) == list(games["bot_b"][1::2])
    assert games["map"].value_counts().to_dict() == {"short": 20, "long": 20}
    assert games["ticks"].max() == 20


@pytest.mark.slow
def test_an_unchanged_bot_is_not_added_twice(league, write_version, command):
    write_version(1)
    assert league.add("mine") == league.add("mine", note="late") == "mine-1"
    assert (
        "note was 'late'" in command("league", "add", "mine", "--note", "still\r\n later\n").stdout
    )
    league.retire("mine-1")
    assert "since mine-1, which plays again" in command("league", "add", "mine").stdout
    assert league.add("mine-1@league") == "mine-1"
    assert league.add("fair") == "fair"
    assert league.add("fair:zeal=2") == "fair-2"
    assert league.add("mine", "alice") == "alice-1"
    record = read_league(league.path)
    assert len(record.members) == 6
    assert (record.member("mine-1").note, record.member("mine-1").retired) == ("still later", False)
    run = orchestrator.load(league.run(workers=0, games=60).path)
    assert run.manifest.bots["fair-2"].settings == {"zeal": 2}
    assert "fair-2" in set(run.games["bot_a"])


@pytest.mark.slow
def test_a_bot_that_the_league_started_with_can_be_overtaken(write_version, auction):
    league = orchestrator.League(**QUICK, bots="mine,even", anchor="mine")
    for number, zeal in enumerate((0.1, 1), 1):
        write_version(zeal)
        assert league.add("mine") == f"mine-{number}"
    assert league.run(workers=0).standings().record.anchor == "mine-1"
    assert resolve(auction, "mine@league").base == "mine-2"


def test_a_built_in_bot_can_be_added_from_a_run(league):
    orchestrator.run("even,fair", game="auction", seeds=1, workers=0, out="old")
    assert league.add("fair@old") in games_of(league)


def test_a_bot_that_cannot_play_starts_no_league(league, write_bot):
    write_bot("mine", "return 1 / 0")
    with pytest.raises(ArenaError, match=r"(?s)fails in its first game.*ZeroDivisionError"):
        league.add("mine")
    assert not league.path.exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("league add fair --maps long", "started with a different --maps"),
        ("league add fair --bots even,fair,fair:zeal=2", "different --bots"),
        ("league run --teams --max-ticks 3", "different --max-ticks and --teams"),
        ("league run --game tuxanci", "is a league of 'auction'"),
        ("league run --minutes 0", "--minutes must be from"),
        ("league add fair --margin nan", "--margin must be from"),
        ("league add fair --as ../up", "--as takes"),
        ("league add fair --as fair-2", "fair-2 is the name of a version"),
        ("league add fair --game auction --anchor far --out new", "Did you mean 'fair'"),
        ("league add fair --game auction --out plain", "is a run, but not a league"),
        ("league retire even", "anchors the ratings"),
        ("league retire random fiar", "Did you mean 'fair'"),
        ("league show --out nowhere", "There is no league in nowhere"),
        ("--game auction --bots even,fair --workers 0 --out results/league", "belongs to"),
        ("tune fair --game auction --workers 0 --out results/league", "belongs to"),
    ],
)
def test_mistakes_are_named_and_change_nothing(league, command, words, message):
    orchestrator.run("even,fair", game="auction", seeds=1, workers=0, out="plain")
    league.add("fair:zeal=2")
    before = (league.path / "league.json").read_bytes()
    assert message in command(*words.split(), status=1).output
    assert (league.path / "league.json").read_bytes() == before
    assert not Path("new").exists()


@pytest.mark.slow
def test_a_limit_ends_the_command_and_says_whether_it_settled(league, command):
    league.add("fair:zeal=2")
    run = ["league", "run", "--workers", "0"]
    assert "not settled yet" in command(*run, "--until-settled", "--games", "4", status=3).stdout
    assert "not settled yet" in command(*run, "--minutes", "0.001", "--margin", "1").stdout
    assert "The top is settled" in command(*run, "--until-settled", "--margin", "200").stdout


# It holds in every game but those of the first seed, on which a version is checked.
LATER = f"if list(view.lots) != {Random(1).choices(range(1, 11), k=10)}[-len(view.lots):]:"


@pytest.mark.slow
def test_a_version_that_goes_wrong_later_does_not_stop_the_others(write_version, far):
    league = orchestrator.League(**QUICK, max_ticks=5)
    (far / "secret").write_text("1")
    for first in (
        f"{LATER} raise KeyError(7)",
        f"{LATER} os._exit(1)",
        f"{LATER} open(os.path.join(os.environ['HOME'], 'terces'[::-1])).read()",
    ):
        write_version(1, first=first, top="import os")
        league.add("mine")
    standings = league.run(workers=0).standings()
    assert standings.is_settled
    table = standings.table.set_index("bot")
    assert (table["forfeits"]["mine-1"], table["problem"]["mine-1"]) == (pytest.approx(1, 0.2), "")
    assert "hung or crashed" in table["problem"]["mine-2"]
    assert "reached for" in table["problem"]["mine-3"]
    assert re.search(r"mine-\d has forfeited \d+% of its games", repr(league))


@pytest.mark.slow
@pytest.mark.parametrize("workers", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_only_the_version_that_went_wrong_is_set_aside(write_version, far, workers):
    league = orchestrator.League(**QUICK, max_ticks=5)
    (far / (name := "The bot even is innocent")).write_text("1")
    league.run(workers=0, games=2)
    path = f"os.path.join({str(far)[::-1]!r}[::-1], {name[::-1]!r}[::-1])"
    write_version(1, first=f"{LATER} open({path}).read()", top="import os")
    league.add("mine")
    members = league.run(workers=workers).standings().record.members
    assert [member.name for member in members if member.problem] == ["mine-1"]


@pytest.mark.slow
def test_a_change_outside_a_version_makes_a_new_one(league, write_version, monkeypatch):
    write_version("float(os.environ.get('ZEAL', 1))", top="import os")
    league.add("mine")
    before = games_of(league.run(workers=0, games=40))["mine-1"]
    monkeypatch.setenv("ZEAL", "0.5")
    assert league.add("mine") == "mine-2"
    assert games_of(league.run(workers=0))["mine-1"] == before
    assert "cannot be played as it was" in read_league(league.path).member("mine-1").problem
    league.retire("mine-2")
    monkeypatch.delenv("ZEAL")
    assert games_of(league.run(workers=0))["mine-1"] >= 60


@pytest.mark.slow
def test_after_an_upgrade_a_version_that_plays_differently_has_a_successor(
    league, write_version, monkeypatch
):
    write_version("float(os.environ.get('ZEAL', 1))", top="import os")
    league.add("mine")
    league.run(workers=0, games=40)
    monkeypatch.setenv("ZEAL", "0.5")
    monkeypatch.setattr(stored, "arena_version", lambda game: "2.0")
    table = league.run(workers=0).standings().table.set_index("bot")
    assert table["retired"]["mine-1"]
    assert table["note"]["mine-2"] == "mine-1 after an upgrade of the arena"
    assert table["games"]["mine-2"] >= 60


def test_a_new_simulation_starts_the_ratings_afresh(league, auction, monkeypatch, capsys):
    league.run(workers=0, games=30)
    monkeypatch.setattr(type(auction), "sim_version", 2)
    assert league.run(workers=0, games=10).standings().ratings.total_games == 10
    assert "start afresh" in capsys.readouterr().err
    assert len(orchestrator.load(league.path).games) == 40


@pytest.mark.slow
def test_a_start_or_an_addition_that_was_killed_is_made_again(league, write_version):
    league.add("fair")
    (record := league.path / "league.json").unlink()
    league.add("fair")
    shutil.copy(record, "before")
    write_version(1)
    league.add("mine")
    shutil.copy("before", record)
    write_version(2)
    assert league.add("mine") == "mine-2"
    assert games_of(league.run(workers=0, games=30))["mine-2"]


@pytest.mark.slow
@pytest.mark.parametrize(("game", "anchor"), [("tinyhold", "expert"), ("tuxanci", "hunter")])
def test_both_games_have_an_anchor(game, anchor):
    league = orchestrator.League(game=game, max_ticks=50).run(workers=0, games=4)
    assert league.standings().record.anchor == anchor
    assert sum(games_of(league).values()) == 8

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import orchestrator
from orchestrator.analysis.sequential import Estimate
from orchestrator.cli import orchestrate
from orchestrator.comparison import compare
from orchestrator.errors import ArenaError
from orchestrator.studies.drills.result import Drilling
from orchestrator.studies.tuning.result import Tuning
from orchestrator.tinyhold import Drill, DrillMatch, Match

pytestmark = pytest.mark.slow


def command(text):
    return CliRunner().invoke(orchestrate, text.split())


def write_bot(name, turn):
    Path("bots").mkdir(exist_ok=True)
    Path(f"bots/{name}.py").write_text(
        "from orchestrator.tinyhold import Bot, param\nclass Mine(Bot):\n"
        f"    workers = param(5, 4, 12)  # pawns\n    def on_turn(self, view):\n        {turn}\n"
    )


CHARGE = "view.attack_move(view.own('army'), view.enemy_homes[0])"
TRAIN = (
    "view.gather(view.idle_workers(), view.nearest_mine(view.home)); castle = view.own('castle')[0]"
    "; castle.queued or view.count('pawn') < self.workers and view.train(castle, 'pawn')"
)


@pytest.mark.parametrize("workers", [0, 2])
def test_a_tournament_plays_the_games_that_a_match_does(play, workers):
    write_bot("mine", CHARGE)
    games = play("mine,master", drill="fight", workers=workers).games
    assert len(games) == 4
    for game in games.itertuples():
        match = DrillMatch("fight", game.seed, bots=[game.bot_a, game.bot_b]).play()
        assert (game.outcome, game.state_hash) == ("drill", match.state_hash)
        assert (game.score_a, game.ticks) == (match.score(), match.tick)


def test_each_bot_meets_a_drills_opponent_once_on_a_seed(play):
    run = play("rush,economy", drill="opening:ticks=1500", maps="random-open-48", seeds=5)
    assert set(run.games["bot_b"]) == {"idle"}
    scores = run.games.pivot(index="seed", columns="bot_a", values="score_a")
    found = Drilling(run)
    assert found.table["score"].to_dict() == pytest.approx((100 * scores.mean()).to_dict())
    gaps = 100 * (scores["rush"] - scores["economy"])
    lead = found.lead("rush", "economy")
    assert (lead.value, lead.high - lead.value) == pytest.approx(
        (gaps.mean(), 2.776 * gaps.sem()), rel=1e-3
    )


def test_max_ticks_cuts_a_drill_short(play):
    assert set(play("rush", drill="opening", max_ticks=50).games["ticks"]) == {50}


def test_stored_games_open_without_the_drills_code(play, write_drill):
    write_drill()
    run = play("rush,idle", drill="duel:gap=6", out="run")
    manifest = json.loads(Path("run/manifest.json").read_text())
    for conditions in manifest["conditions"].values():
        conditions["drill"]["code"] = "MS8w"  # 1/0
    Path("run/manifest.json").write_text(json.dumps(manifest))
    game_id = run.games["game_id"][0]
    assert "4 of 4 games replay" in command("verify run").output
    assert command("report run").exit_code == 0
    assert orchestrator.load("run").replay(game_id).span == (0, 200)
    archer, warrior = (Match.load("run", game_id).view(slot).own("army")[0] for slot in (0, 1))
    assert warrior.tile[0] - archer.tile[0] == 6


def test_a_drill_is_frozen_and_never_pooled_with_another(play, write_drill):
    write_bot("mine", CHARGE)
    write_drill()
    play("mine,idle", drill="duel", out="run")
    assert len(play("mine,idle", drill="./drills/duel.py:gap=4", out="run", seeds=3).games) == 6
    for other in ("fight", "duel:gap=5", None):
        with pytest.raises(ArenaError, match="different --drill, and such games are never pooled"):
            play("mine,idle", drill=other, out="run")
    write_drill("ticks = 201")
    with pytest.raises(ArenaError, match="The drill duel has changed"):
        play("mine,idle", drill="duel", out="run")
    game_id = orchestrator.load("run").games["game_id"][0]
    assert "(the same game)" in command(f"debug run {game_id}").output


def test_a_drill_is_never_rated(play):
    drilled = play("rush,master", drill="fight", out="drilled")
    play("rush,idle", maps="random-open-32", seeds=1, out="whole")
    drilled.games.assign(score_a=1).to_csv("games.csv")
    game_id = drilled.games["game_id"][0]
    for text in ("drilled", "whole drilled", "games.csv"):
        assert "never rated" in command(f"ratings {text}").stderr
    assert "never rated" in command("explain drilled --bot rush").stderr
    assert "is a drill" in command(f"explain drilled {game_id}").stderr
    assert drilled.replay(game_id).verdict.startswith("In the drill")
    assert "Scores in the drill fight" in drilled._repr_html_()


def test_a_class_is_a_drill_too(play):
    class Rich(Drill):
        map, ticks, opponent, side = "blank-32", 10, "idle", 1

        def stage(self, match, random):
            match.set_resources(1, 250, 0)

        def score(self, match):
            return match.view(1).gold / 1000

    run = play(["idle"], drill=Rich, out="run")
    assert (set(run.games["bot_b"]), Drilling(run).table["score"]["idle"]) == ({"idle"}, 25)
    assert len(play(["idle"], drill=Rich, out="run").games) == 2


def test_a_lost_position_becomes_a_test(play):
    whole = play("rush,economy", maps="random-open-40", seeds=1, out="whole")
    row = whole.row(whole.games["game_id"][0])
    loser, winner = (row.bot_a, row.bot_b)[:: 1 if row.score_a == 0 else -1]
    name = f"{row.game_id[:6]}:tick=2400,ticks=400@whole"
    run = play([loser, "master"], drill=name)
    scores = Drilling(run).scores
    assert (set(scores["opponent"]), set(run.games["ticks"])) == ({f"{winner}@whole"}, {2800})
    assert set(run.games["bot_b" if row.score_a == 0 else "bot_a"]) == {f"{winner}@whole"}
    start = Match.load(run, scores["game_id"][0])
    assert (start.tick, start.worth(0)) == (2400, Match.load(whole, row.game_id, 2400).worth(0))
    assert run.replay(scores["game_id"][0]).span == (2400, 2800)
    assert "4 of 4 games replay" in command(f"verify {run.path}").output


def test_a_run_resumes_although_its_opponent_forfeited_at_the_first_tick(play, capsys):
    write_bot("mine", CHARGE)
    write_bot("broken", "1 / (view.width > 40)")
    drill = Drill.from_match(Match("random-open-32").step(400), opponent="broken")
    for _ in range(2):
        assert list(play("mine", drill=drill, seeds=1, out="run").games["ticks"]) == [400]
    assert "new version" not in capsys.readouterr().err


def test_an_outside_bot_plays_a_drill_unchanged(play):
    assert command("new outer --language js").exit_code == 0
    run = play("outer,idle", drill="fight", seeds=1)
    assert set(run.games["outcome"]) == {"drill"}
    assert run.games["ticks"].max() < 900
    assert "2 of 2 games replay" in command(f"verify {run.path}").output


def test_a_forfeit_scores_nothing_and_gives_the_opponent_nothing(play):
    write_bot("broken", "1 / (view.count('army') < 5 or view.tick > 1000)")
    found = Drilling(play("broken,rush", drill="fight"))
    assert found.table.loc["broken", ["score", "forfeits"]].tolist() == [0, 4]
    assert set(found.scores["bot"]) == {"broken"}
    assert "broken forfeited 4 games (ZeroDivisionError" in repr(found)
    assert compare("rush", "broken", drill="fight", workers=0).is_blocked
    assert compare("broken", "rush", drill="fight", workers=0).test.verdict == "worse"


def test_a_comparison_gives_points_and_no_elo():
    result = command("compare master rush --drill fight --workers 0 --out run --json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["unit"], found["drill"]) == (0, "points", "fight")
    scores = Drilling(orchestrator.load("run")).scores
    counted = scores[(scores["bot"] == "master") & (scores["seed"] <= found["pairs"])]
    assert found["value"] == pytest.approx(100 * counted["score"].mean() - 50)
    for page in ("report", "games"):
        assert "Elo" not in re.sub('base64,[^"]*', "", Path(f"run/{page}.html").read_text())


def test_tuning_on_a_drill_writes_what_it_found():
    write_bot("mine", TRAIN)
    before = Path("bots/mine.py").read_text()
    options = {"maps": "random-open-32", "games": 64, "workers": 0, "write": True}
    found = orchestrator.tune("mine", drill="opening:ticks=1300", **options)
    workers = found.settings["workers"]
    assert found.improved
    assert found.gain.value == pytest.approx(min(workers, 10) - 5)  # a pawn is worth a point
    assert Path("bots/mine.py").read_text() == before.replace("param(5,", f"param({workers},")
    assert f"workers from 5 to {workers}" in repr(found)
    assert "Elo" not in repr(found)


def test_a_gain_that_could_be_luck_is_not_written(monkeypatch):
    write_bot("mine", TRAIN)
    before = Path("bots/mine.py").read_text()
    monkeypatch.setattr(Tuning, "gain", Estimate(3.0, -1.0, 7.0))
    options = {"maps": "random-open-32", "games": 64, "workers": 0, "write": True}
    found = orchestrator.tune("mine", drill="opening:ticks=1300", **options)
    assert found.settings["workers"] > 5
    assert Path("bots/mine.py").read_text() == before


def test_tuning_that_gains_nothing_writes_nothing():
    write_bot("mine", CHARGE)
    before = Path("bots/mine.py").read_text()
    found = orchestrator.tune("mine", drill="fight:ticks=40", games=64, workers=0, write=True)
    assert (found.improved, Path("bots/mine.py").read_text()) == (False, before)
    assert "left as it was" in repr(found)


@pytest.mark.parametrize(
    ("more", "top", "message"),
    [
        ("def score(self, match): return 7", "", "must be from 0 to 1, not 7"),
        ("def score(self, match): pass", "", "must be from 0 to 1, not None"),
        ("def score(self, match): return float('nan')", "", "not nan"),
        ("def stage(self, m, r): m.place('orc', 0, (9, 9))", "", r"(?s)duel.py.*'orc' is none"),
        ("def is_over(self, match): exit(1)", "", "The drill duel failed"),
        ("def score(self, m): return random.random()", "import random", "in different ways"),
        ("ticks = 0", "", "`ticks` of the drill duel must be from 1"),
        ("opponent = 'nobody'", "", "There is no bot 'nobody'"),
        ("opponent = 3", "", "must be a name"),
        ("map = 'blank-3'", "", "blank-N takes"),
        ("start = 'abc@run'", "", "GAME:tick=N@RUN"),
        ("ticks = (", "", r"duel.py, line \d+"),
        ("ticks = 1\0", "", "duel.py(:| cannot be read as Python:|, line [0-9]+:) .*null bytes"),
        ("", "import helper", "uses your module helper"),
        ("ticks = int(open('drills/helper.py').read())", "", "opens .*helper.py"),
        ("", "import orchestrator.tinyhold as t\nclass B(t.Drill): pass", "has B and Duel"),
    ],
)
def test_a_faulty_drill_is_refused_before_any_game(play, write_drill, more, top, message):
    write_drill(more, top).with_name("helper.py").write_text("12")
    with pytest.raises(ArenaError, match=message):
        play("rush,idle", drill="duel", out="run")
    assert not Path("run").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--drill defense", "Did you mean 'defence'?"),
        ("--drill fight:bugdet=9", "The drill fight has no parameter 'bugdet'. Did you mean"),
        ("--drill fight:budget", "name=value"),
        ("--drill no.py", "There is no file no.py"),
        ("--drill abc:tick=3@nowhere", "nowhere is not a run"),
        ("--drill fight --teams", "--teams cannot go with --drill"),
        ("--drill fight --game tuxanci", "The game tuxanci has no drills"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    result = command(f"--bots rush,idle {options}")
    assert (result.exit_code, message in result.stderr) == (1, True), result.output


def test_other_studies_take_no_drill():
    with pytest.raises(TypeError, match="drill"):
        orchestrator.probe("rush", drill="fight", workers=0)


def test_the_drills_are_listed(write_drill):
    write_drill()
    names = [line.split()[0] for line in command("drills").stdout.splitlines()[:4]]
    assert sorted(names) == ["defence", "duel", "fight", "opening"]

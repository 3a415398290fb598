import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import orchestrator
from orchestrator.bot import param
from orchestrator.errors import ArenaError
from orchestrator.studies.tuning.search import Search
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.workers.pools import InProcess

pytestmark = pytest.mark.slow

TIMID = "fair:zeal=0.3"
TUNE = f"tune {TIMID} --against even,random --games 600"
BOT = """
from auction.bots import Fair
from orchestrator.bot import param
class Mine(Fair):
    zeal = param(0.3, 0.0, 3.0)
    colour = param(3, 0, 9)
"""


def test_it_finds_a_gain_and_says_how_to_enter_the_bot(command):
    shown = command(TUNE).stdout
    assert f"The tuned bot is better than {TIMID}: +" in shown
    (line,) = [line for line in shown.splitlines() if line.startswith("  orchestrate")]
    _, *words = shlex.split(line)
    command(" ".join([*words[2:], "--out", "next", "--seeds", "2"]))
    found = orchestrator.load("run").findings()
    assert found.gain.low > 100
    assert found.entry in set(orchestrator.load("next").games["bot_a"])
    assert {path.stem for path in Path("run/figures").iterdir()} == {
        "importance",
        "effects",
        "progress",
    }


def test_candidates_share_seeds_and_the_test_has_its_own(options):
    found = orchestrator.tune(TIMID, "even", games=400, test_games=40, **options)
    games, test = found.run.games, found.run.rated_games()
    assert len(test) == 40
    assert set(test["bot_a"]) == {TIMID, found.entry, "even"}
    search = games.drop(test.index)
    assert len(search) <= 400
    assert not set(search["seed"]) & set(test["seed"])
    assert (found.trials.groupby("generation")["games"].nunique() == 1).all()
    assert found.trials["games"].sum() == len(search)


def test_a_parameter_that_does_nothing_gains_nothing(options):
    Path("mine.py").write_text(BOT)
    found = orchestrator.tune("./mine.py", "even,random", params="colour", games=400, **options)
    assert (found.gain.value, found.improved, found.settings) == (0, False, {})
    assert "found nothing better" in repr(found)


def test_a_game_in_which_the_engine_fails_is_no_loss_for_a_candidate(options, monkeypatch):
    Path("mine.py").write_text(BOT)
    collect, tell, failures, told = InProcess.collect, Search.tell, ["It crashed."], []

    def failing_once(pool):
        for batch, reply in collect(pool):
            yield batch, failures.pop() if failures else reply

    monkeypatch.setattr(InProcess, "collect", failing_once)
    monkeypatch.setattr(
        Search, "tell", lambda own, points: tell(own, points) or told.append(points)
    )
    orchestrator.tune("./mine.py", "even", params="colour", games=100, test_games=2, **options)
    unlucky, *others = told[0]
    assert {abs(points - unlucky) for points in others} == {0.5}


def test_it_tells_which_parameter_matters(options):
    Path("mine.py").write_text(BOT)
    found = orchestrator.tune("./mine.py", "even,random", games=1500, test_games=50, **options)
    assert found.parameters["clear"].to_dict() == {"zeal": True, "colour": False}
    assert found.entry.startswith("./mine.py:")


def test_an_interrupted_or_extended_search_ends_as_a_whole_one_would(command, monkeypatch):
    whole = json.loads(command(f"{TUNE} --json --out whole").stdout)
    accept = Arena._accept

    def interrupted(arena, *batch):
        if len(arena) > 150:
            raise KeyboardInterrupt
        return accept(arena, *batch)

    with monkeypatch.context() as patch:
        patch.setattr(Arena, "_accept", interrupted)
        assert "To finish the run" in command(TUNE, status=130).stderr
    command("report run")
    assert "unfinished" in Path("run/report.html").read_text()
    assert "until `orchestrate tune` ends" in command("ratings run", status=1).stderr
    command(f"{TUNE} --games 300")
    assert json.loads(command(f"{TUNE} --json").stdout) == whole | {"run": "run"}
    games = orchestrator.load("run").games
    assert games["game_id"].is_unique
    command(TUNE)
    assert len(orchestrator.load("run").games) == len(games)


def test_ray_gives_the_same_result(options):
    here = orchestrator.tune(TIMID, games=200, **options)
    there = orchestrator.tune(TIMID, games=200, **options | {"workers": 2, "out": "ray"})
    assert (there.entry, there.gain) == (here.entry, here.gain)


def test_the_other_commands_take_the_folder(command):
    tuned = json.loads(command(f"{TUNE} --json").stdout)
    rated = json.loads(command(f"ratings run --json --anchor {TIMID}").stdout)
    elo = {row["bot"]: row["elo"] for row in rated}
    assert set(elo) == {TIMID, tuned["entry"], "even", "random"}
    assert elo[tuned["entry"]] == tuned["gain"]["value"]
    page = Path("run/report.html").read_text()
    command("report run")
    assert Path("run/report.html").read_text() == page
    command("verify run")
    run = orchestrator.load("run")
    assert set(run.ratings().bots) == set(elo)
    assert "Which parameters matter" in run._repr_html_()
    assert "belongs to `orchestrate tune`" in command("--bots fair,even", status=1).stderr


def test_a_class_is_entered_from_its_run(options):
    from auction.bots import Fair

    class Mine(Fair):
        zeal = param(0.3, 0.0, 3.0)

    found = orchestrator.tune(Mine, ["even"], games=200, **options)
    assert found.entry == f"Mine:zeal={found.settings['zeal']}@run"
    again = orchestrator.tune(found.entry, games=100, **options | {"out": "again"})
    assert again.parameters["start"]["zeal"] == found.settings["zeal"]
    assert again.entry.endswith("@run")


def test_a_candidate_is_never_taken_for_an_opponent(options):
    Path("mine.py").write_text(BOT)
    against = "./mine.py:colour=4,./mine.py:colour=2,even"
    found = orchestrator.tune("./mine.py", against, params="colour", games=400, **options)
    assert "mine:colour=4" in set(found.trials["bot"])
    assert found.trials["score"].groupby(found.trials["generation"]).nunique().max() == 1


def test_settings_that_crash_are_left_behind(options):
    crash = (
        "    def bid(self, view):\n        assert self.zeal < 1\n        return super().bid(view)\n"
    )
    Path("mine.py").write_text(BOT + crash)
    found = orchestrator.tune("./mine.py", "random", params="zeal", games=800, **options)
    assert found.improved
    assert found.settings["zeal"] < 1
    assert (found.run.games["outcome"] == "forfeit").any()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("even", "declares no parameter to tune"),
        ("fair --params zael", "Did you mean 'zeal'?"),
        ("fair --games 10", "--games must be at least 64"),
        ("fair --test-games 0", "--test-games must be from 1"),
        ("fair --against evn", "Did you mean 'even'?"),
    ],
)
def test_a_mistake_is_named_before_anything_is_made(command, line, cause):
    assert cause in command(f"tune {line}", status=1).stderr
    assert not Path("run").exists()


def test_a_folder_is_resumed_only_by_the_same_request(options):
    orchestrator.tune("fair", "even", games=64, **options)
    for change, cause in [
        ({"against": "random"}, "different --against"),
        ({"seed": 5}, "different --seed"),
        ({"max_ticks": 5}, "different --max-ticks"),
    ]:
        with pytest.raises(ArenaError, match=cause):
            orchestrator.tune("fair", **{"against": "even", "games": 64} | options | change)
    orchestrator.run("fair,even", seeds=1, **options | {"out": "plain"})
    with pytest.raises(ArenaError, match="belongs to a tournament"):
        orchestrator.tune("fair", **options | {"out": "plain"})


def test_help_does_not_import_the_optimiser():
    arguments = [sys.executable, "-X", "importtime", "-m", "orchestrator", "--help"]
    result = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert "tune" in result.stdout
    assert "cmaes" not in result.stderr
    assert "numpy" not in result.stderr


def test_the_original_never_plays_itself(options):
    Path("mine.py").write_text(BOT)
    found = orchestrator.tune("./mine.py", games=400, **options)
    games = found.run.games
    assert not (games["fingerprint_a"] == games["fingerprint_b"]).any()
    assert (found.improved, found.summary()["test_games"]) == (True, 134)
    assert "goes from 50% to" in found.sentence()


def test_an_opponent_that_always_crashes_gives_no_verdict(command):
    Path("broken.py").write_text(BOT + "    def bid(self, view): raise KeyError(7)")
    shown = command(f"tune {TIMID} --against ./broken.py --games 100", status=3).stderr
    assert "broken forfeited 64 games (KeyError: 7)" in shown


def test_a_gain_never_rests_on_the_originals_crashes(command):
    Path("mine.py").write_text(
        "SOUND = lambda bot: bot.zeal != 0.3"
        + BOT
        + "    def bid(self, view): return super().bid(view) // SOUND(self)\n"
    )
    line = "tune ./mine.py --against random --params zeal --games 400 --json"
    found = json.loads(command(line, status=3).stdout)
    assert (found["improved"], found["forfeits"]["mine"]) == (False, 68)
    assert found["sentence"].startswith("There is no verdict on the tuned bot: mine forfeited 68")


def test_too_few_games_are_warned_of_before_any_is_played(command):
    Path("mine.py").write_text(BOT)
    shown = command("tune ./mine.py --games 100 --test-games 2").stderr
    games = re.match(r"Warning: --games 100 allows only 1 generation.* --games (\d+) or", shown)[1]
    again = command(f"tune ./mine.py --games {games} --test-games 2")
    assert "Warning" not in again.stderr
    assert orchestrator.load("run").findings().trials["generation"].max() == 8


@pytest.mark.parametrize(
    "text",
    [
        BOT + "Mine.zeal = param(0.2, 0.0, 3.0)\n",
        BOT + "    if True:\n        zeal = param(0.2, 0.0, 3.0)\n",
        BOT.replace("Mine", "Base") + "from mixin import Shy\nclass Mine(Shy, Base): pass\n",
        BOT.replace("param(3,", "param(int(10 * zeal.default),").replace("9)", "99)"),
    ],
    ids=["later", "nested", "mixin", "derived"],
)
def test_values_that_would_not_play_are_refused_before_the_search(command, text):
    Path("mixin.py").write_text(BOT.replace("Mine(Fair)", "Shy"))
    Path("mine.py").write_text(text)
    shown = command("tune ./mine.py --params zeal --write", status=1).stderr
    assert re.search(r"in a trial on a copy, (zeal|colour) played as", shown)
    assert (Path("mine.py").read_text(), Path("run").exists()) == (text, False)


def test_a_parameter_that_changes_no_game_is_not_written(options):
    Path("mine.py").write_text(BOT)
    found = orchestrator.tune("./mine.py:colour=8", "even", games=400, write=True, **options)
    assert found.settings["colour"] != 3
    assert Path("mine.py").read_text() == BOT.replace("(0.3,", f"({found.settings['zeal']},")
    assert "stay as they were: colour." in repr(found)

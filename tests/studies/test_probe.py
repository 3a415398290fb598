import json
import shlex
from pathlib import Path

import pytest

import orchestrator
from orchestrator.errors import ArenaError, NoVerdict
from orchestrator.studies.probing import budget
from orchestrator.studies.probing.search import Search
from orchestrator.studies.probing.study import ProbeStudy
from orchestrator.tournament.arena import Arena

GAMES_A_MINUTE = 600


@pytest.fixture(autouse=True)
def _by_games(monkeypatch):
    """Time passes with the games, and all cost the same, so the machine's load changes nothing."""
    tell = Search.tell
    monkeypatch.setattr(ProbeStudy, "_elapsed", lambda study: 60 * study.done / GAMES_A_MINUTE)
    monkeypatch.setattr(Search, "tell", lambda *given: tell(*given[:3], 1))
    monkeypatch.setattr(Arena, "_batch_size", lambda *_: 1)
    monkeypatch.setattr(budget, "MOST_GAMES", 40)


def write_bot(name, bid):
    source = f"from auction import Bot\nclass Mine(Bot):\n    def bid(self, view):\n        {bid}\n"
    Path(name).write_text(source)
    return name


@pytest.mark.slow
def test_a_weakness_is_scored_on_fresh_seeds_alone_and_can_be_played(command):
    found = json.loads(command("probe fair:zeal=0.5 --minutes 1 --json").stdout)
    weaknesses, games = found["weaknesses"], orchestrator.load("run").games
    families = [weakness["family"] for weakness in weaknesses]
    assert "fair" in families
    assert len(families) == len(set(families))
    searched = games[games["seed"] < 10_000_000]
    assert len(searched) == found["search_games"] == searched["seed"].nunique()
    for weakness in weaknesses:
        fresh = games.drop(searched.index)
        first, second = (fresh[fresh[side] == weakness["opponent"]] for side in ("bot_a", "bot_b"))
        points = first["score_a"].sum() + (1 - second["score_a"]).sum()
        assert abs(len(first) - len(second)) <= 1
        assert (
            weakness["score"] == points / weakness["games"] == points / (len(first) + len(second))
        )
        assert 0.5 < weakness["low"] < weakness["score"] <= weakness["high"]
    command(" ".join(shlex.split(weaknesses[0]["command"])[1:]) + " --out again --seeds 30")
    scores = orchestrator.load("again").ratings().table.set_index("bot")["score"]
    assert scores[weaknesses[0]["opponent"]] > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["fair", "fair:zeal=0.0", "even"])
def test_a_bot_never_meets_itself(options, bot):
    games = orchestrator.probe(bot, minutes=0.5, **options).run.games
    assert (games["fingerprint_a"] != games["fingerprint_b"]).all()
    met = {*games["bot_a"], *games["bot_b"]} - {bot}
    assert {name.partition(":")[0] for name in met} >= {"fair", "even"} - {bot}
    assert len(met) >= 2


@pytest.mark.slow
def test_without_a_weakness_the_strongest_opponent_is_named(options):
    found = orchestrator.probe("fair", against="random", minutes=0.2, **options)
    assert found.weaknesses == []
    assert (found.strongest.opponent, found.strongest.beats) == ("random", False)
    assert "No opponent was shown to beat fair" in found.sentence()
    assert found.strongest.text() in repr(found)


@pytest.mark.slow
def test_the_other_commands_open_it(command):
    shown = command("probe even --minutes 0.3").stdout
    run, page = orchestrator.load("run"), Path("run/report.html").read_text()
    assert run.findings().sentence() in shown
    assert run.findings().sentence() in run._repr_html_()
    command("report run")
    assert Path("run/report.html").read_text() == page
    assert run.ratings().total_games == run.findings().table["games"].sum()
    assert "belongs to `orchestrate probe`" in command("tune fair", status=1).stderr
    assert "probed with a different bot" in command("probe fair", status=1).stderr


@pytest.mark.slow
@pytest.mark.parametrize("stop", [60, 215], ids=["searching", "confirming"])
def test_an_interrupted_probe_goes_on_and_a_finished_one_can_grow(command, monkeypatch, stop):
    line, accept = "probe even --minutes 0.5 --json", Arena._accept

    def interrupted(arena, *batch):
        if len(arena) == stop:
            raise KeyboardInterrupt
        return accept(arena, *batch)

    with monkeypatch.context() as patch:
        patch.setattr(Arena, "_accept", interrupted)
        command(line, status=130)
    partial = orchestrator.load("run").findings()
    assert "unfinished" in repr(partial)
    assert partial.summary()["weaknesses"] == []
    partial.write_report()
    found = json.loads(command(line).stdout)
    assert found["search_games"] == pytest.approx(0.68 * GAMES_A_MINUTE / 2, abs=2)
    assert json.loads(command(line).stdout) == found
    before = orchestrator.load("run").games
    assert len(before) == found["search_games"] + found["confirmation_games"]
    longer = orchestrator.probe("even", minutes=1, game="auction", workers=0, out="run")
    assert longer.trials["games"].sum() > len(before)
    assert longer.run.rated_games()["seed"].min() > before["seed"].max()


@pytest.mark.slow
def test_a_crash_is_a_weakness_and_its_cause_is_named(options):
    bot = write_bot("<b>.py", "return 1 // (view.purse % 7) + view.purse // 5 + view.lots[0] % 3")
    found = orchestrator.probe(bot, minutes=0.1, **options)
    assert found.forfeits["<b>"] > 0
    assert "ZeroDivisionError" in repr(found)
    assert "<b>" not in found.write_report().read_text()


@pytest.mark.slow
def test_a_bot_that_always_fails_gets_no_verdict(options):
    with pytest.raises(NoVerdict, match=r"keeps failing.*KeyError"):
        orchestrator.probe(write_bot("broken.py", "return {}[7]"), **options)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"minutes": 0}, "--minutes must be from"),
        ({"minutes": float("nan")}, "--minutes must be from"),
        ({"against": "even"}, "no opponent but itself"),
        ({"against": "fairr"}, "Did you mean 'fair'"),
    ],
)
def test_a_mistake_is_named_before_anything_is_made(options, given, cause):
    with pytest.raises(ArenaError, match=cause):
        orchestrator.probe("even", **given, **options)
    assert not Path("run").exists()


@pytest.mark.slow
@pytest.mark.parametrize(("game", "maps"), [("tinyhold", 6), ("tuxanci", 2)])
def test_both_games_give_a_replay_of_a_lost_game(tmp_path, game, maps):
    opponent = {"tinyhold": "rush", "tuxanci": "hunter"}[game]
    found = orchestrator.probe("idle", against=opponent, minutes=0.12, game=game, out=tmp_path)
    [weakness] = found.weaknesses
    row = found.run.row(weakness.game_id)
    assert (row.bot_a if row.score_a else row.bot_b, row.map) == (weakness.opponent, weakness.map)
    assert Path(weakness.replay).is_file()
    assert f'href="replays/{row.game_id}.html"' in found.write_report().read_text()
    assert found.run.games["map"].nunique() == maps


@pytest.mark.slow
def test_the_known_holes_of_a_strong_bot_are_found(tmp_path, shared_opponents):
    kiter = shared_opponents / "kiter.py"
    options = {"maps": "random-open-32,random-open-56", "workers": 0, "out": tmp_path}
    found = orchestrator.probe(kiter, against="tower-rush,worker-rush,rush", minutes=1, **options)
    holes = set(found.table[found.table["beats"]][["family", "map"]].itertuples(False))
    assert {("tower-rush", "random-open-56"), ("worker-rush", "random-open-32")} <= holes


@pytest.mark.slow
def test_a_retest_begins_with_the_earlier_weaknesses_and_says_what_became_of_them(command):
    bot = write_bot("mine.py", "return 0")
    line = f"probe {bot} --against fair:zeal=0.1 --maps long --minutes 0.1 --json --out first"
    [weakness] = json.loads(command(line).stdout)["weaknesses"]
    same = json.loads(command("probe --retest first --minutes 0.2 --json --out same").stdout)
    [again] = same["retested"]
    assert (again["opponent"], again["map"], again["beats"]) == (weakness["opponent"], "long", True)
    games = orchestrator.load("same").games.sort_values("seed")
    assert {*games["bot_a"][:2]} == {"mine", weakness["opponent"]}
    assert "even" in set(games["bot_a"])
    assert "random" not in set(games["bot_a"])

    write_bot("mine.py", "return view.purse // len(view.lots)")
    shown = command("probe --retest first --minutes 0.2").stdout
    assert f"Closed: {weakness['opponent']} on long scored 100%, and now 0%" in shown
    assert f"--against {weakness['opponent']} " not in shown.partition("Other finalists")[2]
    assert "Retest it with the same" in command("probe --retest first --teams", status=1).stderr
    assert "Name a bot" in command("probe", status=1).stderr


@pytest.mark.slow
def test_no_game_goes_to_a_bot_that_does_not_try_or_to_a_lower_level(tmp_path):
    options = {"maps": "random-open-32", "max_ticks": 10, "workers": 0, "out": tmp_path}
    met = orchestrator.probe("rush", minutes=0.3, **options).trials["opponent"]
    assert met.str.startswith("master:").any()
    assert not met.str.contains("^idle|^random|level=").any()

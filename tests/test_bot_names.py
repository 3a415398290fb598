"""Every name of a bot works wherever a bot is named."""

import gc
import multiprocessing
import pickle
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

import psutil
import pytest

import orchestrator
from orchestrator import tuxanci
from orchestrator.errors import ArenaError
from orchestrator.tinyhold import Match
from orchestrator.tinyhold.env import MacroVectorEnv

pytestmark = pytest.mark.slow

MAP, TICKS = "random-open-32", 1500
SOURCE = """import random
from tinyhold_bots.rush import Rush

class Mine(Rush):
    every_turns = {pace}

    def on_turn(self, view):
        if random.random() < {share}:
            super().on_turn(view)
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """`mine` is committed and in a league, and has been edited since."""
    with chdir(folder := tmp_path_factory.mktemp("project")):
        Path("bots").mkdir()
        Path("bots/mine.py").write_text(SOURCE.format(pace=2, share=0.5))
        git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org"]
        for words in (["init", "-q"], ["add", "bots"], ["commit", "-qm", "Begin"]):
            subprocess.run([*git, *words], check=True)
        league = orchestrator.League(bots="rush", maps=MAP, max_ticks=TICKS, min_games=2)
        league.add("mine")
        league.run(workers=0, games=2)
        Path("bots/mine.py").write_text(SOURCE.format(pace=1, share=1))
        orchestrator.run("mine-1,mine", MAP, 1, max_ticks=TICKS, workers=0, out="run")
    return folder


@pytest.fixture
def run(project, monkeypatch):
    monkeypatch.chdir(project)
    return orchestrator.load("run")


@pytest.mark.parametrize("name", ["mine@HEAD", "mine@league", "mine-1"])
def test_a_match_with_a_frozen_bot_is_the_tournaments_game(run, name):
    for row in run.games.itertuples():
        bots = ["mine" if label == "mine" else name for label in (row.bot_a, row.bot_b)]
        assert Match(MAP, row.seed, bots=bots, max_ticks=TICKS).play().state_hash == row.state_hash


def test_two_frozen_bots_meet_and_their_processes_end_with_the_match(run):
    before = psutil.Process().children(recursive=True)
    row = run.games.iloc[0]
    match = Match(MAP, row.seed, bots=[f"{row.bot_a}@run", f"{row.bot_b}@run"], max_ticks=TICKS)
    assert match.step(7).play().state_hash == row.state_hash
    with pytest.raises(ArenaError, match="cannot be pickled"):
        pickle.dumps(match)
    started = set(psutil.Process().children(recursive=True)) - set(before)
    del match
    gc.collect()
    assert started
    assert psutil.wait_procs(started, 10)[1] == []


def test_an_environment_plays_a_frozen_opponent_and_so_does_its_fork(run):
    env = MacroVectorEnv(2, opponent="mine@HEAD", map=MAP, max_ticks=300)

    def hashes():
        env.reset(seed=1)
        env.action_space.seed(1)
        for _ in range(12):
            env.step(env.action_space.sample())
        return [match.state_hash for match in env.matches]

    expected, context = hashes(), multiprocessing.get_context("fork")
    answers = context.SimpleQueue()
    (child := context.Process(target=lambda: answers.put(hashes()))).start()
    child.join(60)
    assert (child.exitcode, answers.empty()) == (0, False)
    assert answers.get() == expected == hashes()


def test_a_duel_of_tuxanci_takes_names_too(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text("from tuxanci_bots.fighters import Hunter\nclass M(Hunter): pass")
    options = {"game": "tuxanci", "max_ticks": 300, "workers": 0, "out": "run"}
    games = orchestrator.run("./mine.py,sniper", seeds=1, **options).games
    row = games[games["bot_a"] == "mine"].iloc[0]
    match = tuxanci.Match(row["map"], row.seed, bots=["mine@run", "sniper"], max_ticks=300)
    assert match.play().state_hash == row.state_hash


@pytest.mark.parametrize("name", ["mine@HEAD", "mine@league", "mine-1"])
def test_a_run_knows_a_version_by_any_of_its_names(run, name):
    assert orchestrator.explain("results/league", bot=name).bot == "mine-1"
    assert orchestrator.ratings(run, anchor=name).anchor == "mine-1@league"
    assert len(list(orchestrator.games("results/league", bot="rush", against=name))) == 2


def test_another_version_is_not_taken_for_it(run):
    with pytest.raises(ArenaError, match=r"No bot there is that version\. Did you mean 'mine-1'"):
        orchestrator.explain("results/league", bot="mine")


@pytest.mark.parametrize("name", ["mine@HEAD", "mine@league", "mine-1"])
def test_a_version_is_retired_by_any_of_its_names(project, tmp_path, monkeypatch, name):
    monkeypatch.chdir(shutil.copytree(project, tmp_path / "project"))
    assert (league := orchestrator.League()).retire(name) == ["mine-1"]
    assert [m.name for m in league.standings().record.members if m.retired] == ["mine-1"]


def test_a_new_league_has_every_level_under_its_usual_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    league = orchestrator.League(maps=MAP, max_ticks=10)
    league.add("rush", "mine")
    standings = league.run(workers=0, games=120).standings()
    levels = {m.level: m.name for m in standings.record.members if m.level}
    assert levels == {n: f"master:level={n}" for n in range(1, 10)} | {10: "master"}
    assert standings.level("mine-1") == (0, 1, "master:level=1", True)  # every game is drawn
    assert "master:level=1" in repr(league).partition("below level 1")[2]
    run = orchestrator.run("master:level=2@league,rush", MAP, 1, max_ticks=10, workers=0)
    assert set(run.games["bot_a"]) == {"master:level=2@league", "rush"}

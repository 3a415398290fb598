"""`orchestrate train`. What needs the extra `learn` is run by .ci/learn."""

import os
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np
import psutil
import pytest
from click.testing import CliRunner

import orchestrator
from orchestrator.cli import orchestrate
from orchestrator.errors import ArenaError
from orchestrator.tinyhold import Match
from orchestrator.tinyhold.learning.files import SOURCE
from orchestrator.tinyhold.learning.history import LEAST_WEIGHT, History, Round
from orchestrator.tinyhold.learning.shards import DRAW_REWARD, Shards
from orchestrator.tinyhold.learning.training import Training
from tinyhold_bots.macro.learned import Learned

needs_extra = pytest.mark.skipif(not find_spec("sb3_contrib"), reason="needs the extra `learn`")
ROUND = 2048  # steps
SMALL = {"maps": "random-open-32", "workers": 0}
# Its games last two steps, and it wins by the one choice that does not give up.
GUESSER = f"""{SOURCE}
    period = 4
    choices = {{"guess": range(4)}}

    def features(self, view):
        return [view.seed % 2]

    def apply(self, view, choice):
        if choice["guess"] != view.seed % 2:
            view.surrender()

    def play(self, view):
        return 1
"""
QUITTER = """from orchestrator.tinyhold import Bot

class Quitter(Bot):
    def on_turn(self, view):
        if view.tick:
            view.surrender()
"""
# As JAX does, it hands its work to a thread that a fork would lack.
THREADED = """from concurrent.futures import ThreadPoolExecutor
from orchestrator.tinyhold import Bot

pool = ThreadPoolExecutor(1)
pool.submit(int).result()

class Threaded(Bot):
    def on_turn(self, view):
        pool.submit(view.surrender).result(timeout=60)
"""
FLAKY = QUITTER.replace("if view.tick:", "assert view.seed % {}, 'unlucky'\n        if view.tick:")
WITHOUT_TORCH = """import sys
sys.modules["torch"] = None
from orchestrator.tinyhold import Match
Match("random-open-32", bots=["pupil", "rush"]).step(400)
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("bots/quitter.py", QUITTER)


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def train(name, **options):
    training = Training(name, **SMALL | options)
    list(training.rounds())
    return training


def command(*arguments):
    return [sys.executable, "-m", "orchestrator", *arguments]


def test_the_pool_leans_towards_those_that_it_has_lately_lost_to():
    early, late = {"a": (0, 100), "b": (0, 100)}, {"a": (100, 100), "b": (49, 98), "c": (0, 98)}
    history = History(1, [Round(1, 1, early), Round(2, 2, late | {"b": (50, 100)})])
    weights = history.weights(["a", "b", "c", "new"])
    assert weights == pytest.approx({"a": LEAST_WEIGHT, "b": 0.25, "c": 0.99**2, "new": 0.25})


def test_a_level_is_opened_by_beating_the_one_below():
    training = Training("pupil")
    history, met = training.history, []
    for wins, games in ((10, 10), (20, 90), (70, 100)):
        history.rounds.append(Round(1, 1, {"master:level=1": (wins, games)}))
        history.climb()
        met.append(training.opponents())
    first = ["expert", "master:level=1"]
    assert met == [first, first, [*first, "master:level=2"]]
    history.rounds.append(Round(1, 1, dict.fromkeys(met[-1], (20, 20))))
    assert history.weights(met[-1])["master:level=2"] == 0.25


@pytest.mark.slow
def test_no_process_is_a_fork_of_one_in_which_an_opponent_has_started_a_thread():
    write("bots/threaded.py", THREADED)
    shards = Shards(Learned, 2, 2, {"opponent": "threaded", "map": "random-open-32"})
    with closing(shards):
        shards.play("reset", 7)
        assert shards.play("step", np.zeros((2, 7), int)).dones.all()


def test_the_number_of_processes_changes_no_game_and_a_draw_is_punished():
    options, played = {"opponent": "idle", "map": "random-open-32", "max_ticks": 300}, []
    for processes in (1, 3):
        shards = Shards(Learned, 4, processes, options)
        shards.play("reset", 7)
        played.append([shards.play("step", np.zeros((4, 7), int)) for _ in range(2)][-1])
        shards.close()
    for first, second in zip(*played, strict=True):
        assert (first == second).all()
    assert played[0].results.tolist() == [["idle", False]] * 4
    assert played[0].rewards == pytest.approx(DRAW_REWARD, abs=0.2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("../up", "will not do as a name"),
        ("expert", "called 'expert' already"),
        ("quitter", "called 'quitter' already"),
        ("orphan", "no results/training/orphan/checkpoint to resume from"),
        ("pupil --against exprt", "Did you mean 'expert'"),
        ("pupil --minutes -1", "--minutes must be from"),
        ("pupil --minutes nan", "--minutes must be from"),
        ("pupil --minutes 1 --steps 1", "either"),
        ("pupil --seed -1", "A seed is"),
        pytest.param("pupil --maps nowhere", "There is no map", marks=needs_extra),
        pytest.param("plain", "no subclass of Learned", marks=needs_extra),
    ],
)
def test_mistakes_are_named_and_write_nothing(arguments, message):
    write("bots/orphan/bot.py", SOURCE)
    write("bots/orphan/weights.npz", "precious")
    write("bots/plain/bot.py", QUITTER)
    result = CliRunner().invoke(orchestrate, ["train", *arguments.split()])
    assert result.exit_code == 1
    assert message in result.output
    assert "Traceback" not in result.output
    assert not Path("results").exists()
    assert Path("bots/orphan/weights.npz").read_text() == "precious"


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "sb3_contrib", None)
    assert 'pip install ".[learn]"' in CliRunner().invoke(orchestrate, ["train", "pupil"]).output


@needs_extra
@pytest.mark.slow
def test_it_learns_with_the_bots_own_features_and_the_bot_plays_what_was_learned():
    write("bots/guesser/bot.py", GUESSER)
    history = train("guesser", against="quitter", steps=6 * ROUND).history
    (first, of_first), (last, of_last) = (history.rounds[n].results["quitter"] for n in (0, -1))
    assert first / of_first < 0.15 < 0.5 < last / of_last
    bots = ["guesser:temperature=0", "quitter"]
    assert [Match("blank", seed, bots=bots).play().winner for seed in range(4)] == [0] * 4


@needs_extra
@pytest.mark.slow
def test_a_training_repeats_on_any_number_of_cores_and_meets_its_earlier_selves():
    for name, workers in (("one", 0), ("two", 2)):
        write(f"bots/{name}/bot.py", GUESSER)
        training = train(name, against="quitter,self", steps=ROUND, workers=workers)
    assert set(training.history.rounds[0].results) == {"quitter", "self"}
    one, two = (np.load(f"bots/{name}/weights.npz") for name in ("one", "two"))
    assert all((one[name] == two[name]).all() for name in one)


@needs_extra
@pytest.mark.slow
def test_every_stage_meets_the_same_opponents():
    write("bots/pupil/bot.py", GUESSER)
    orchestrator.train("pupil", "quitter", steps=3 * ROUND, seeds=0, **SMALL)
    games = orchestrator.load("results/training/pupil/stages").games
    met = Counter(frozenset(bots) for bots in zip(games["bot_a"], games["bot_b"], strict=True))
    stages, yardsticks = ("pupil-1", "pupil-2"), ("expert", "master:level=5", "master")
    assert met == {frozenset(bots): 4 for bots in product(stages, yardsticks)}


@needs_extra
def test_a_resumption_that_cannot_be_right_is_refused():
    train("pupil", steps=0, seed=3)
    weights = Path("bots/pupil/weights.npz").read_bytes()
    with pytest.raises(ArenaError, match="begun with --seed 3"):
        train("pupil", steps=0, seed=4)
    other_values = f'{SOURCE}    choices = Learned.choices | {{"draft": (None, 6, 12)}}\n'
    for source in (GUESSER, other_values):
        write("bots/pupil/bot.py", source)
        with pytest.raises(ArenaError, match="other features or choices"):
            train("pupil", steps=0)
    assert Path("bots/pupil/weights.npz").read_bytes() == weights
    with pytest.raises(ValueError, match="for other choices"):
        Match("random-open-32", bots=["pupil", None]).step()


@needs_extra
@pytest.mark.slow
def test_an_opponent_that_raises_forfeits_and_only_one_that_mostly_does_ends_the_training(capsys):
    write("bots/pupil/bot.py", GUESSER)
    write("bots/flaky.py", FLAKY.format(20))
    write("bots/broken.py", FLAKY.format(1))
    assert train("pupil", against="flaky", steps=ROUND).history.steps == ROUND
    assert capsys.readouterr().out.count("AssertionError: unlucky") == 1
    with pytest.raises(ArenaError, match="broken fails in most of its games"):
        train("pupil", against="broken", steps=2 * ROUND)


@needs_extra
@pytest.mark.slow
def test_it_trains_against_a_league_version_a_level_and_a_native_bot():
    orchestrator.League(bots="idle", maps="random-open-32").add("quitter")
    orchestrator.new("compiled", language="cpp")
    write("bots/pupil/bot.py", GUESSER)
    against = ["quitter@league", "master:level=2", "compiled"]
    assert set(train("pupil", against=against, steps=ROUND).history.rounds[0].results) == {*against}


@needs_extra
@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_network_that_overflows_does_not_replace_the_last_good_one():
    reward = "    reward = staticmethod(lambda match, side: 1e37 * match.tick)\n"
    write("bots/pupil/bot.py", GUESSER + reward)
    with pytest.raises(ArenaError, match="overflowed"):
        train("pupil", against="quitter", steps=ROUND)
    assert all(np.isfinite(array).all() for array in np.load("bots/pupil/weights.npz").values())


@needs_extra
@pytest.mark.slow
def test_it_survives_ctrl_c_resumes_and_ends_with_a_rating_of_a_bot_that_needs_no_torch():
    arguments = ["train", "pupil", "--against", "rush", "--maps", "random-open-32", "--seeds", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        command(*arguments, "--workers", "2"), start_new_session=True, **pipes
    ) as process:
        assert "games" in process.stderr.readline()
        children = psutil.Process(process.pid).children()
        time.sleep(0.1)
        os.killpg(process.pid, signal.SIGINT)
        out, errors = process.communicate()
    assert process.returncode == 130
    assert "resumes it" in errors
    assert "Traceback" not in errors
    assert children
    assert not any(child.is_running() for child in children)

    before = Training("pupil").files.read().history
    more = ["--workers", "0", "--steps", str(before.steps + ROUND)]
    out = subprocess.run(command(*arguments, *more), check=True, **pipes).stdout
    assert Training("pupil").files.read().history.rounds[:-1] == before.rounds
    assert re.search(r"Wins(.|\n)* rush( +\d+){3} ", out)
    assert "rush" in Path("results/training/pupil/curves.svg").read_text()
    assert "orchestrate web results/training/pupil/stages" in out
    stages = orchestrator.load("results/training/pupil/stages")
    assert "pupil-1" in set(stages.players["bot"])

    run = next(path for path in Path("results").iterdir() if path.name != "training")
    subprocess.run([sys.executable, "-c", WITHOUT_TORCH], check=True)
    again = ["--bots", f"pupil,pupil@{run}", "--seeds", "1", "--workers", "0"]
    played = subprocess.run(command(*again, "--maps", "random-open-32"), check=True, **pipes)
    assert "unrepeatable" not in played.stderr

"""A bot runs as under plain `python`, and nothing that it does reaches another seat or game."""

import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from orchestrator.errors import ArenaError
from orchestrator.game import Setup
from orchestrator.installed import installed_bots, load_game
from orchestrator.tournament.options import make_conditions
from tests.tournament.support import errors, orchestrate, rows, spent, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("in_git")]

TOP = """
import atexit, ctypes, importlib, mmap, os, pickle, random, sqlite3, subprocess, sys, threading
from pathlib import Path
HERE = Path(__file__).parent
"""


def bids(run, label):
    first = (
        run.timeline.query("tick == 1")
        .merge(run.players[["game_id", "slot", "bot"]])
        .merge(run.games[["game_id", "seed"]])
    )
    return list(1000 - first[first["bot"] == label].sort_values(["seed", "slot"])["purse"])


@pytest.mark.parametrize("module", ["random", "numpy.random"])
def test_a_bots_seed_is_its_own(play_anywhere, write_bot, module):
    top, bid = f"import {module} as chance\n", "return int(100 * chance.random())"
    write_bot("coin", bid, top)
    write_bot("seeder", bid, top + "chance.seed(42)")
    alone, run = play_anywhere("coin,even", seeds=6), play_anywhere("coin,seeder", seeds=6)
    assert bids(run, "coin") == bids(alone, "coin")
    assert len(spent(run, "coin")) > 6
    assert spent(run, "seeder") == {63 if module == "random" else 37}


def test_two_bots_do_not_draw_the_same_numbers(play, write_bot):
    write_bot("coin", "return random.randrange(100)", TOP)
    assert "draw" not in set(play("coin,coin", seeds=5).games["outcome"])


def test_a_choice_made_on_import_is_made_anew_for_each_game(play_anywhere, write_bot, capsys):
    write_bot("moody", "return MOOD", TOP + "MOOD = random.randrange(100)")
    write_bot("coin", "return random.randrange(100)", TOP)
    run = play_anywhere("moody,coin", seeds=6)
    assert sorted(bids(run, "moody")) == sorted(bids(run, "coin"))
    assert (
        "moody is imported anew for each game, because it draws random" in capsys.readouterr().err
    )


def test_a_change_to_a_built_in_bots_dict_stays_with_its_maker(play_anywhere):
    write(
        {
            "bots/meddler.py": """
                from orchestrator.tinyhold import Bot
                from tinyhold_bots.rush import WARRIORS, Rush
                WARRIORS.clear()
                WARRIORS["spearman"] = 100
                class Meddler(Rush):
                    def on_start(self, view):
                        super().on_start(view)
                        Rush.wave = Bot.every_turns = 30
            """
        }
    )
    options = {"game": "tinyhold", "seeds": 1, "max_ticks": 3000}
    alone = play_anywhere("rush,archers", **options)
    run = play_anywhere("meddler,rush,archers", **options)
    assert set(alone.games["state_hash"]) < set(run.games["state_hash"])
    soldiers = run.timeline.merge(run.players).groupby("bot")[["warrior", "spearman"]].max()
    assert (soldiers.loc[["meddler", "rush"]] > 0).to_numpy().tolist() == [[0, 1], [1, 0]]


# What a bot sets up on import, and an expression that counts its own use of that.
STATE = {
    "builtins": ("import builtins; builtins.uses = []", "uses.append(1) or len(uses)"),
    "environment": ("", "os.environ.update(N=os.getenv('N', '') + 'x') or len(os.environ['N'])"),
    "a library": ("os.uses = []", "os.uses.append(1) or len(os.uses)"),
    "a file": ("", "open('uses', 'a').write('x') and len(open('uses').read())"),
    "an open file": ("F = open(__file__, 'rb', 0)", "F.read(1) and F.tell()"),
    "a mapping": ("M = mmap.mmap(-1, 1)", "M.__setitem__(0, M[0] + 1) or M[0]"),
    "a thread": (
        "from concurrent.futures import ThreadPoolExecutor\n"
        "POOL, U = ThreadPoolExecutor(1), []\nPOOL.submit(int).result()",
        "POOL.submit(U.append, 1).result() or len(U)",
    ),
    "a child": (
        "P = subprocess.Popen(['cat', '-n'], 0, stdin=-1, stdout=-1)",
        "P.stdin.write(b'\\n') and int(P.stdout.readline())",
    ),
    "a database": (
        "D = sqlite3.connect('a.db', isolation_level=None)\n"
        "D.executescript('pragma journal_mode = wal; create table t (x)')",
        "D.execute('insert into t values (1)').lastrowid",
    ),
}


@pytest.mark.parametrize("state", STATE)
def test_every_seat_of_every_game_starts_afresh(play_anywhere, write_bot, state):
    top, count = STATE[state]
    write_bot("mine", f"return {count}", TOP + top)
    run = play_anywhere("mine,mine", seeds=3)
    assert (spent(run, "mine"), spent(run, "mine#2"), errors(run)) == ({1}, {1}, {})
    assert run.games["repeatable"].all()


def test_a_slow_import_is_paid_once_for_each_worker(play_anywhere, write_bot, far):
    top = f"print(os.getpid(), file=open({str(far / 'imports.log')!r}, 'a'), flush=True)\nU = []"
    write_bot("mine", "U.append(1)\nreturn len(U)", TOP + top)
    run = play_anywhere("mine,even", seeds=20)
    assert spent(run, "mine") == {1}
    checks, workers = 2, play_anywhere.keywords["workers"] or 1
    assert len((far / "imports.log").read_text().split()) <= checks + workers


@pytest.mark.parametrize(
    "read",
    [
        "pickle.loads(pickle.dumps(Net(3))).w",
        "pickle.load(open('net.pickle', 'rb')).w",
        "importlib.import_module('kit.config').W",
        "sys.modules[__name__].Net(3).w",
    ],
)
def test_its_modules_are_ordinary_ones(play_anywhere, write_bot, read):
    top = "class Net:\n  def __init__(self, w): self.w = w\n"
    top += "if __name__ == '__main__': pickle.dump(Net(3), open('net.pickle', 'wb'))"
    write({"bots/kit/config.py": "W = 3"})
    subprocess.run([sys.executable, write_bot("mine", f"return {read}", TOP + top)], check=True)
    assert spent(play_anywhere("mine,even"), "mine") == {3}


def test_a_linked_bot_finds_what_lies_beside_its_target(play_anywhere, write_bot):
    top = (
        TOP + "from helper import V\nV += int(Path(__file__).resolve().with_name('v').read_text())"
    )
    Path("bots").mkdir()
    Path("bots/mine.py").symlink_to(write_bot("far/real.py", "return V", top))
    write({"far/helper.py": "V = 1", "far/v": "2"})
    assert spent(play_anywhere("mine,even"), "mine") == {3}


def test_what_a_bot_writes_is_kept_by_game_and_spares_the_originals(
    play_anywhere, write_bot, capsys
):
    top = "LOG = open('logs/mine.log', 'w')\nLOG.write('start ')\n"
    top += "atexit.register(lambda: open('../last.txt', 'w').write('end'))"
    bid = """
        count = int((HERE / "memory.json").read_text()) + 1
        Path("new.tmp").write_text(str(count))
        os.replace("new.tmp", HERE / "memory.json")
        with sqlite3.connect("games.db") as database:
            database.execute(f"pragma user_version = {count}")
        LOG.write("x")
        Path("gone.txt").unlink(missing_ok=True)
        return count
    """
    write_bot("in/bots/mine.py", bid, TOP + top)
    write({"in/bots/memory.json": "2", "in/logs/other.log": "", "in/gone.txt": "here"})
    before = {path: path.read_text() for path in Path("in").rglob("*.*")}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir("in")
        run = play_anywhere("mine,even", out=Path("../run").resolve())
    assert spent(run, "mine") == {3}
    after = (path for path in Path().rglob("*.*") if path.parts[0] not in ("run", ".git"))
    assert {path: path.read_text() for path in after} == before
    assert capsys.readouterr().err.count("mine writes files") == 1
    for folder in (Path("run/output/mine", game_id) for game_id in run.games["game_id"]):
        assert {str(p.relative_to(folder)): p.read_text() for p in folder.glob("*/*")} == {
            "bots/memory.json": "12",
            "logs/mine.log": "start " + 10 * "x",
            "__/last.txt": "end",
        }
        with closing(sqlite3.connect(folder / "games.db")) as database:
            assert database.execute("pragma user_version").fetchone() == (12,)


NUMPY_BOT = """
import numpy as np
from orchestrator.tinyhold import Bot
number, word, many = {}
class Mine(Bot):
    every_turns = number(2)
    def on_turn(self, view):
        pawns, castle = view.own(word("pawn")), view.own(word("castle"))[0]
        view.train(number(castle.id), word("pawn"))
        view.gather(number(pawns[0].id), number(view.nearest_mine(many(view.home)).id))
        view.move(many([pawn.id for pawn in pawns[2:]]), many([20, 20]))
        site = view.find_site(word("farm"), many(view.home), number(9))
        view.build(many(pawns[1].id), word("farm"), many(site))
        view.log(
            list=many([1, 2]), one=many([3]), word=word("7"),
            count=number(view.count(word("unit"))),
            near=len(view.own_near(many(view.home), number(5), word("pawn"))),
            hp=view.entity(number(castle.id)).hp,
            problem=view.build_problem(word("farm"), many(site)),
            rich=view.can_afford(word("farm")), queued=view.in_training(word("pawn")),
        )
"""


def test_numpy_values_count_as_plain_ones(play_anywhere):
    def games(makers):
        write({"bots/mine.py": NUMPY_BOT.format(makers)})
        run = play_anywhere("mine,idle", game="tinyhold", seeds=1, max_ticks=400)
        assert not errors(run)
        logs = run.logs.sort_values(["slot", "tick"], kind="stable").drop(columns="game_id")
        return sorted(run.games["state_hash"]), logs.to_csv(index=False)

    assert games("np.int32, np.str_, np.array") == games("int, str, lambda value: value")


@pytest.mark.parametrize(
    ("game", "bots", "options"),
    [
        ("tinyhold", ("expert", "random"), {}),
        ("tinyhold", ("search", "rush"), {"online": True}),
        ("tinyhold", ("rush", "random"), {"teams": True}),
        ("tuxanci", ("hunter", "collector"), {}),
    ],
)
@pytest.mark.parametrize("apart", [(0,), (1,), (0, 1)])
def test_a_bot_plays_the_same_game_from_a_process_of_its_own(play, game, bots, options, apart):
    entries = [installed_bots(load_game(game))[bot] for bot in bots]
    names = list(bots)
    for side in apart:
        source = (
            f"from {entries[side].module} import {entries[side].attr} as B\nclass Mine(B): pass"
        )
        write({f"bots/own{side}.py": source})
        names[side] = f"own{side}"
    options = {**options, "max_ticks": 7000}
    run = play(names, game=game, seeds=1, **options)
    game = load_game(game)
    setup = Setup(game.find_map(game.default_map), 1, make_conditions(game, **options))
    players = [entry.load() for entry in entries] * (1 + options.get("teams", 0))
    here = game.play(setup, players, memoryview(bytearray(16)).cast("q"))
    game_id = run.games["game_id"][0]
    assert (run.row(game_id).state_hash, run.commands(game_id)) == (here.state_hash, here.commands)
    timeline = run.rows("timeline", game_id).to_pandas().drop(columns="game_id")
    assert timeline.to_numpy().ravel().tolist() == list(here.timeline)
    rejected = run.rows("players", game_id)["rejected_commands"].to_pylist()
    assert rejected == [seat.rejected_commands for seat in here.seats]


@pytest.mark.parametrize("opponent", ["rush", "good"])
@pytest.mark.parametrize(
    ("misdeed", "cause"),
    [("1 / 0", "ZeroDivisionError"), ("os._exit(4)", "status 4"), ("time.sleep(99)", "timed out")],
)
def test_a_bot_forfeits_at_the_tick_of_its_failure(play, opponent, misdeed, cause):
    source = """
        import os, time
        from orchestrator.tinyhold import Bot
        class Mine(Bot):
            def on_turn(self, view):
                view.gather(view.idle_workers(), view.nearest_mine(view.home))
                if view.tick == 404 and view.width < 96: {}
    """
    write({"bots/bad.py": source.format(misdeed), "bots/good.py": source.format("pass")})
    run = play(
        ["bad", opponent], "random-open-32", seeds=1, game="tinyhold", workers=2, turn_timeout=0.3
    )
    assert list(errors(run)) == ["bad"]
    assert all(cause in error for error in errors(run)["bad"])
    assert list(run.games["ticks"]) == [404, 404]
    assert list(run.games["score_a"]) == list(run.games["bot_a"] != "bad")
    assert orchestrate("verify", str(run.path)).returncode == 0


def test_print_and_breakpoint_work_without_workers_and_change_no_game(play, write_bot):
    bid = "secret = 6 * 7\nif len(view.lots) == 9:\n    print('at nine'); breakpoint()\nreturn 1"
    write_bot("mine", bid)
    options = ["--game=auction", "--bots=mine,even", "--seeds=1", "--workers=0", "--out=run"]
    done = orchestrate(*options, input="p secret\nc\n" * 2)
    assert (done.stdout.count("at nine\n"), done.stdout.count("(Pdb) 42\n")) == (2, 2), (
        done.stdout + done.stderr
    )
    assert rows(play("mine,even", seeds=1, out="run")) == rows(
        play("mine,even", seeds=1, workers=2)
    )


@pytest.mark.parametrize(
    ("view", "cause"),
    [([], "changed what the game passed"), (threading.Lock(), "cannot be pickled")],
)
def test_a_game_whose_view_cannot_be_copied_is_told_so(play, write_bot, monkeypatch, view, cause):
    monkeypatch.setattr("auction.game.View", lambda *_: view)
    write_bot("mine", "view.append(1)\nreturn 1")
    with pytest.raises(ArenaError, match=cause):
        play("mine,even")


@pytest.mark.parametrize(
    ("top", "draw"),
    [
        ("import numpy; R = numpy.random.default_rng()", "R.random()"),
        ("import numpy, time; R = numpy.random.default_rng(time.time_ns())", "R.random()"),
        ("R = random.Random()", "R.random()"),
        ("import time; random.seed(time.time())", "random.random()"),
        ("import secrets; V = secrets.randbelow(1000) / 1000", "V"),
    ],
)
def test_chance_from_outside_differs_from_game_to_game(play, write_bot, top, draw):
    # In its first game, which is on the first map, the draw does not show.
    write_bot("mine", f"return int(1000 * {draw}) if len(view.lots) == 100 else 0", TOP + top)
    assert len(spent(play("mine,even", seeds=3, maps="short,long"), "mine", "long")) > 3


def test_a_model_that_holds_generators_is_imported_once(play, write_bot, capsys):
    top = "import copy, numpy\nR = random.Random(1), numpy.random.default_rng(1)\n"
    write_bot("mine", top=TOP + top + "R = copy.deepcopy(pickle.loads(pickle.dumps(R)))")
    play("mine,even")
    assert "imported anew" not in capsys.readouterr().err


def test_a_thread_that_compiled_code_starts_is_never_forked_away(play, write_bot, capsys):
    top = (
        "import polars as pl\ntotal = lambda: pl.LazyFrame({'a': [1, 2]}).sum().collect().item()\n"
    )
    write_bot("mine", "return total()", top + "total()")
    run = play("mine,even", seeds=1, workers=0)
    assert (spent(run, "mine"), errors(run)) == ({3}, {})
    assert "imported anew for each game, because it" in capsys.readouterr().err


TORCH = """
import random
default_generator = random.Random(0)
default_generator.manual_seed = default_generator.seed
rand = default_generator.random
"""


@pytest.mark.parametrize("top", ["import torch", ""])
def test_the_generator_of_torch_differs_by_seed_and_slot(play, write_bot, top):
    """The few names that are used stand in for torch; test_trainers.py has the real one."""
    write({"bots/torch.py": TORCH})
    write_bot("mine", "import torch\nreturn int(1000 * torch.rand())", top)
    run = play("mine,even", seeds=3)
    assert len(spent(run, "mine")) == 6
    assert run.games["repeatable"].all()

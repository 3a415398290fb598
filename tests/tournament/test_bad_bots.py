import os
from pathlib import Path

import psutil
import pytest

import orchestrator
from orchestrator.errors import ArenaError
from tests.tournament.support import errors, orchestrate, rows

pytestmark = pytest.mark.slow

IMPORTS = "import ctypes, itertools, os, sys, time"
MISDEEDS = {
    "raises": ("1 / 0", "ZeroDivisionError"),
    "exits": ("sys.exit(4)", "SystemExit: 4"),
    "quits": ("os._exit(4)", "status 4"),
    "interrupts": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "segfaults": ("ctypes.string_at(0)", "Segmentation fault"),
    "is_killed": ("os.kill(os.getpid(), 9)", "signal 9"),
    "loops": ("while True: pass", 'timed out.*\n.*\n.*bad.py", line 7'),
    "loops_in_c": ("sum(itertools.repeat(0))", "timed out"),
    "sleeps": ("time.sleep(1000)", "timed out"),
    "floods": ("while True: print('x' * 100_000)", "timed out"),
    "gorges": ("self.x = [bytes(1) * 10**7 for _ in itertools.count()]", "MemoryError"),
    "nibbles": ("while True: self.x = [getattr(self, 'x', 0), 'x' * self.n]", "MemoryError"),
}


@pytest.mark.parametrize("misdeed", MISDEEDS)
def test_a_bad_bot_forfeits_its_own_games_and_no_others(play, write_bot, misdeed):
    action, cause = MISDEEDS[misdeed]
    bid = f"self.n = 400\nif len(view.lots) == 95:\n    {action}\nreturn 1"
    write_bot("bad", bid, IMPORTS)
    timeout = 10 if cause == "MemoryError" else 0.5
    limits = {"turn_timeout": timeout, "memory_limit": 0.4}
    run = play("bad,even", "short,long", seeds=1, workers=2, **limits)
    assert list(errors(run)) == ["bad"]
    assert run.players["error"].dropna().str.contains(cause).all()
    lost = run.games.query("outcome == 'forfeit'")
    assert (len(run.games), list(lost["map"])) == (4, ["long", "long"])
    assert list(lost["score_a"]) == list(lost["bot_a"] == "even")


@pytest.mark.parametrize("hoard", ["self.__dict__", "globals()"])
def test_a_hoarder_runs_out_of_memory_and_its_opponent_does_not(play, write_bot, hoard):
    write_bot("bad", f"{hoard}[len(view.lots)] = bytes(10**7)\nreturn 1")
    write_bot("good", "return len(bytes(10**8)) and 1")
    run = play("bad,good", "long", seeds=1, workers=2, memory_limit=0.4)
    assert list(errors(run)) == ["bad"]
    assert run.players["error"].dropna().str.contains("MemoryError").all()
    assert list(run.games["score_a"]) == list(run.games["bot_a"] == "good")


@pytest.mark.parametrize(
    "action",
    ["sys.stdout.close()", "sys.stdout = __import__('io').TextIOWrapper(sys.stdout.buffer)"],
)
def test_a_bot_cannot_close_its_opponents_output(play, write_bot, action):
    write_bot("tidy", f"if len(view.lots) == 10: {action}\nreturn 1", IMPORTS)
    write_bot("chatty", "print('bidding')\nreturn 1")
    assert errors(play("tidy,chatty", seeds=1, workers=2)) == {}


def test_a_crash_amid_a_batch_leaves_its_other_games_as_they_were(play, write_bot):
    def games(action, workers):
        write_bot(
            "bad",
            f"if view.lots == (3,) and view.purse: {action}\nreturn 9",
            IMPORTS,
        )
        run = play("bad,even,random", seeds=20, workers=workers)
        # A game whose process died is stored as lost at its start.
        table = run.games.assign(
            state_hash=run.games["state_hash"].where(run.games["ticks"] == 10, "")
        )
        columns = ["seed", "bot_a", "bot_b", "score_a", "outcome", "state_hash"]
        return sorted(table[columns].itertuples(index=False))

    expected = games("1 / 0", workers=0)
    assert 0 < sum(game.outcome == "forfeit" for game in expected) < 20
    # Seeds come with several games in a row, which must not get the bot withdrawn here.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("orchestrator.tournament.conduct.MAX_STRIKES", 100)
        assert games("os._exit(1)", workers=2) == expected


def test_two_bots_that_never_finish_starting_share_the_point(play):
    Path("slow.py").write_text(
        "from auction import Bot\nclass Slow(Bot):\n    def __init__(self):\n        while 1: pass"
    )
    run = play("./slow.py,./slow.py", seeds=1, workers=2, turn_timeout=0.2)
    assert list(run.games["score_a"]) == [0.5, 0.5]
    assert run.players["error"].str.contains("timed out").all()


def test_a_turn_that_times_out_counts_as_thinking():
    Path("slow.py").write_text(
        "import time\nfrom orchestrator.tinyhold import Bot\nclass Slow(Bot):\n"
        "    def on_turn(self, view):\n        time.sleep(60 * (view.turn > 3 and view.slot))"
    )
    run = orchestrator.run("./slow.py,idle", seeds=1, max_ticks=200, workers=1, turn_timeout=2)
    [seat] = run.players.dropna(subset="error").itertuples()
    assert ("timed out" in seat.error, seat.think_seconds >= 2) == (True, True)


def test_a_withdrawn_bot_gives_no_rival_more_free_wins_than_another(play, write_bot):
    write_bot("bad", "os._exit(1)", IMPORTS)
    run = play("bad,even,fair", out="run")
    alone = play("even,fair").ratings().table
    assert (run.withdrawn, (run.games["outcome"] == "forfeit").sum()) == (["bad"], 3)
    assert run.ratings().table.equals(alone)
    assert run.findings().ratings.table.equals(alone)
    assert "bad was withdrawn" in repr(run.findings())
    assert "bad failed 3 times" in run.findings().write_report().read_text()
    with pytest.warns(UserWarning, match="bad was withdrawn"):
        orchestrator.ratings(run)
    assert play("bad,even").ratings().bots == ["even", "bad"]


def test_a_traceback_is_stored_and_shown_once_as_text(play, write_bot, capsys):
    write_bot("bad", r"raise ValueError('\x1b[2J' + chr(0xD800))")
    run = play("bad,even")
    assert len(errors(run)["bad"]) == 4
    assert 'bad.py", line 5, in bid' in errors(run)["bad"][0]
    shown = capsys.readouterr().err
    assert shown.count("Traceback") == 1
    assert "\x1b[2J" not in shown
    assert rows(play("bad,even", workers=2)) == rows(run)


@pytest.mark.parametrize(
    ("top", "cause"),
    [
        ("import absent", "bad cannot be loaded(.|\n)*line 2(.|\n)*No module named 'absent'"),
        ("def (", "bad.py, line 2"),
        ("raise SystemExit", "SystemExit"),
        ("import ctypes; ctypes.string_at(0)", "Segmentation fault"),
        ("while True: pass", "timed out.*starting"),
        ("class Other(Bot): pass", "several bots"),
        ("Bot = object", "no subclass"),
    ],
)
def test_a_bot_that_fails_on_import_is_reported_before_any_game(play, write_bot, top, cause):
    write_bot("bad", top=top)
    with pytest.raises(ArenaError, match=cause):
        play("bad,even", workers=2, turn_timeout=0.01)
    assert not Path("results").exists()


def test_three_deaths_in_a_row_withdraw_a_bot_until_the_run_is_resumed(write_bot):
    write_bot("bad", "if os.environ.get('CRASH'): os._exit(1)\nreturn 1", IMPORTS)
    command = ["--game=auction", "--bots=bad,even,fair", "--seeds=5", "--out=run"]
    done = orchestrate(*command, env=os.environ | {"CRASH": "1"})
    assert done.returncode == 3
    assert "17 games were left unplayed. Withdrawn: bad." in done.stderr
    assert len(orchestrator.load("run").games) == 10 + 3
    assert orchestrate(*command, "--workers=0").returncode == 0
    # It no longer crashes, so it goes on as a new version, which plays all of its games.
    players = orchestrator.load("run").players
    [mended] = set(players["bot"]) - {"bad", "even", "fair"}
    assert players["bot"].value_counts()[["bad", mended]].tolist() == [3, 20]
    assert set(players.dropna(subset="error")["bot"]) == {"bad"}


def test_a_crowded_machine_costs_no_bot_its_time(write_bot):
    bid = """
        until = time.process_time() + 0.25 * (len(view.lots) == 5)
        while time.process_time() < until: pass
        return 1
    """
    write_bot("slow", bid, IMPORTS)
    one_core = {min(psutil.Process().cpu_affinity())}
    options = [
        "--game=auction",
        "--bots=slow,slow",
        "--seeds=4",
        "--workers=4",
        "--turn-timeout=0.5",
    ]
    orchestrate(*options, "--out=run", preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    run = orchestrator.load("run")
    assert (len(run.games), errors(run)) == (8, {})

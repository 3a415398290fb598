"""Handing a game from one bot's process to another's, and ending those processes."""

import threading
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from orchestrator.installed import installed_bots, load_game
from orchestrator.tournament.bots.registry import find_bots
from orchestrator.tournament.bots.seats.host import BotHost
from orchestrator.tournament.bots.seats.python_seat import Allowance
from orchestrator.tournament.options import Limits
from tests.tournament.support import errors, has_ended, wait_until, write

pytestmark = pytest.mark.slow

DUELLIST = """
import os
from tuxanci_bots.fighters import Hunter
class Mine(Hunter):
    def on_turn(self, view):
        super().on_turn(view)
        view.fire(), view.fire()
        view.log(x=view.me.x)
        if view.tick == {} and view.layout.pipes: {}
"""


@pytest.mark.parametrize("opponent", ["hunter", "good"])
@pytest.mark.parametrize(
    ("tick", "misdeed", "cause"),
    [
        (0, "os._exit(4)", "status 4"),
        (40, "1 / 0", "ZeroDivisionError"),
        (41, "os._exit(4)", "status 4"),
        (513, "1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_duellist_forfeits_at_the_tick_of_its_failure(play, opponent, tick, misdeed, cause):
    write({"bots/bad.py": DUELLIST.format(tick, misdeed), "bots/good.py": DUELLIST.format(0, 0)})
    write({"rules.json": '{"score_limit": 1000}'})
    run = play(["bad", opponent], "random-pipes", seeds=1, game="tuxanci", rules="rules.json")
    assert list(errors(run)) == ["bad"]
    assert all(cause in error for error in errors(run)["bad"])
    assert list(run.games["ticks"]) == [tick, tick]
    assert list(run.games["score_a"]) == list(run.games["bot_a"] != "bad")
    if opponent == "good":  # it has had its turn in the last tick, and no more
        logs = run.logs.merge(run.players[["game_id", "slot", "bot"]]).query("bot == 'good'")
        assert list(logs.groupby("game_id", observed=True)["tick"].max()) == [tick, tick]


@pytest.mark.parametrize("game", ["tinyhold", "tuxanci"])
def test_bots_that_print_and_dawdle_play_the_same_game(play, capsys, game):
    """A process that is kept waiting leaves its bell for its pipe, as does one that gets a line."""
    entry = installed_bots(load_game(game))["random"]
    source = f"""
        import time
        from {entry.module} import {entry.attr} as Base
        class Mine(Base):
            turns = 0
            def on_turn(self, view):
                super().on_turn(view)
                self.turns += 1
                {{}}
    """
    noise = "print(end='turn\\n' * (self.turns % 3)); time.sleep(0.03 * (self.turns in (4, 5, 9)))"
    write({"bots/calm.py": source.format("pass"), "bots/loud.py": source.format(noise)})
    games = {
        bot: play([bot, bot, "random"], game=game, seeds=1, max_ticks=1200).games["state_hash"]
        for bot in ("calm", "loud")
    }
    assert sorted(games["calm"]) == sorted(games["loud"])
    assert "turn\n" in capsys.readouterr().out


THREAD = """
import atexit, threading, time
def work():
    threading.main_thread().join()
    time.sleep({})
    OUT.write("late ")
    {}
def start():
    global OUT
    OUT = open("out.txt", "w")
    OUT.write("game ")
    atexit.register(OUT.write, "exit")
    threading.Thread(target=work).start()
"""


@pytest.mark.parametrize(
    ("pause", "then", "waits"),
    [(0.01, "return", 4), (0.7, "threading.Event().wait()", 1), (0.7, "while True: pass", 1)],
)
def test_a_thread_may_finish_and_is_waited_for_in_vain_only_once(
    play, write_bot, capfd, pause, then, waits
):
    top = THREAD.format(pause, then)
    write_bot("mine", "if len(view.lots) == 10: start()\nreturn 1", top)
    assert not errors(play("mine,even", out="run"))
    written = sorted(path.read_text() for path in Path("run/output").rglob("out.txt"))
    assert written == ["game exit"] * (4 - waits) + ["game late exit"] * waits
    assert "Exception" not in "".join(capfd.readouterr())


def test_a_spawner_that_was_killed_is_replaced_before_its_guard_has_noticed(auction, write_bot):
    write_bot("mine")
    [mine] = find_bots(auction, ["mine"])
    others = psutil.Process().children()
    with closing(BotHost(auction)) as host:

        def start():
            with closing(host.load("mine", mine.frozen, Limits(), Allowance())) as seat:
                return seat.parameters()

        assert start() == {}
        [guard] = set(psutil.Process().children()) - set(others)
        guard.suspend()
        for process in (killed := guard.children(recursive=True)):
            process.kill()
        wait_until(lambda: all(map(has_ended, killed)))
        threading.Timer(0.5, guard.resume).start()
        assert start() == {}

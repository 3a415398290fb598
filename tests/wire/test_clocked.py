"""Python bots under `--realtime`."""

import time
from types import SimpleNamespace

import pytest

from orchestrator.tinyhold import Bot
from orchestrator.tinyhold.game import GAME
from orchestrator.tinyhold.wire.host import clocked
from tests.wire.support import built_in, play, setup_of

pytestmark = pytest.mark.slow


@pytest.fixture
def clock(monkeypatch):
    """What times the bots' thinking; only they move it."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(clocked, "time", clock)
    return clock


def test_a_slow_bot_misses_turns_and_its_commands_are_late(clock):
    seen = {"slow": [], "quick": []}

    class Slow(Bot):
        def on_turn(self, view):
            seen["slow"].append(view.tick)
            view.log(tick=view.tick)
            view.stop(view.nearest_enemy(view.own("pawn")[0]))
            clock.now += 0.31  # nine ticks and a bit
            if view.tick == 24:
                view.surrender()

    class Quick(Bot):
        def on_turn(self, view):
            seen["quick"].append(view.tick)

    setup = setup_of(realtime=True)
    game = play(setup, Slow, Quick)
    assert seen == {"slow": [0, 12, 24], "quick": list(range(0, 34, 4))}
    assert (game.outcome, game.score_a, game.ticks) == ("decided", 0, 34)
    assert [log[3] for log in game.logs] == seen["slow"]
    assert game.seats[0].rejected_commands == 3
    assert GAME.replay_hash(setup, game.commands, game.ticks) == game.state_hash


@pytest.mark.parametrize("online", [False, True])
def test_quick_bots_play_as_at_full_speed(clock, online):
    bots = [built_in("rush"), built_in("expert")] * 2
    options = {"max_ticks": 60, "teams": True, "online": online}
    began = time.monotonic()
    game = play(setup_of(realtime=True, **options), *bots)
    assert time.monotonic() - began > 1.9
    assert game.state_hash == play(setup_of(**options), *bots).state_hash

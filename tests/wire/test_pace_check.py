"""The pace check's verdict on bots that limit their messages, by a pretended clock."""

import random
from types import SimpleNamespace

import pytest

from orchestrator.tinyhold.wire import TURN_SECONDS
from orchestrator.tinyhold.wire.host import pace_check


def pace_of(monkeypatch, every_turns, may_send):
    """`may_send` is given the age in seconds of each message so far."""
    clock, sent = SimpleNamespace(now=0.0, monotonic=lambda: clock.now), []

    def opening(link, setup, trace, staged, slowly=False):
        for turn in range(pace_check.TURNS):
            clock.now += TURN_SECONDS if slowly else 0.002
            sends = turn % every_turns == 0 and may_send([clock.now - at for at in sent])
            sent.extend([clock.now] * sends)
            trace.append(b"command" * sends)
        return trace

    link = SimpleNamespace(session=None, close=sent.clear)
    monkeypatch.setattr(pace_check, "time", clock)
    monkeypatch.setattr(pace_check, "opening", opening)
    return pace_check.find_pace(link, None)[:2]


@pytest.mark.parametrize("every_turns", [1, 2, 4, 10, 30])
@pytest.mark.parametrize(("messages", "seconds"), [(20, 1), (1, 0.1), (1, 2)])
def test_a_limit_by_the_clock_is_noticed(monkeypatch, every_turns, messages, seconds):
    def may_send(ages):
        return sum(age < seconds for age in ages) < messages

    assert pace_of(monkeypatch, every_turns, may_send) == (True, False)


@pytest.mark.parametrize("every_turns", [1, 10])
@pytest.mark.parametrize("sends", [False, True])
def test_a_bot_without_a_clock_runs_fast(monkeypatch, every_turns, sends):
    assert pace_of(monkeypatch, every_turns, lambda ages: sends) == (False, True)


def test_a_random_bot_runs_fast(monkeypatch):
    chance = random.Random(1)
    assert pace_of(monkeypatch, 1, lambda ages: chance.random() < 0.5) == (False, False)

"""Unmodified bots play as fast as they think, and the same every time."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.wire.support import built_in, outsider, plain, play, setup_of

pytestmark = pytest.mark.slow

IDLE = built_in("idle")


@contextmanager
def loaded_machine():
    spin = [sys.executable, "-c", "while True: pass"]
    spinners = [subprocess.Popen(spin) for _ in range(min(2 * os.cpu_count(), 16))]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


@pytest.mark.parametrize("style", ["node", "asyncio", "threads"])
def test_every_reply_counts_in_its_own_turn(style, request):
    if style == "node":
        request.getfixturevalue("node_ws")
    with outsider(command=plain("asyncio")) as reference, outsider(command=plain(style)) as bot:
        expected = play(setup_of(), reference, IDLE)
        games = [play(setup_of(), bot, IDLE)]
        with loaded_machine():
            games.append(play(setup_of(), bot, IDLE))
    assert len(expected.commands) > 99 * 5  # a move in every turn
    for game in games:
        assert (game.commands, game.state_hash) == (expected.commands, expected.state_hash)
        assert game.seats[0].error is None


def test_waiting_for_a_core_is_no_timeout():
    with outsider(command=plain("threads", "works"), timeout=0.5) as bot, loaded_machine():
        assert play(setup_of(max_ticks=40), bot, IDLE).outcome == "tick-limit"


@pytest.mark.parametrize(
    ("style", "quirk", "realtime", "repeatable", "reason"),
    [
        ("threads", "", False, True, ""),
        ("asyncio", "throttled", True, False, "plays differently when the game runs faster"),
        ("asyncio", "random", False, False, "in different ways"),
        ("asyncio", "audits", False, True, ""),
        ("asyncio", "objects", False, True, ""),
        ("asyncio", "sulks", True, False, "plays differently when the game runs faster"),
        ("threads", "ponders", True, False, "never stops working"),
    ],
)
def test_the_pace_check_finds_the_pace(style, quirk, realtime, repeatable, reason):
    with outsider(command=plain(style, quirk), timeout=2) as bot:
        pace = bot.find_pace(setup_of())
    assert pace[:2] == (realtime, repeatable)
    assert reason in pace.reason


@pytest.mark.parametrize(
    ("style", "quirk", "cause"),
    [
        ("asyncio", "exits", "exited with status 7"),
        ("asyncio", "loops", "timed out: it did not finish a turn within 1 s"),
        ("threads", "loops", "timed out"),
        ("asyncio", "floods", "flooded the game"),
        ("asyncio", "huge", "more than 16 MB"),
        ("asyncio", "prints", "printed more than 64 MB"),
    ],
)
def test_a_bad_bot_forfeits_with_the_cause(style, quirk, cause):
    with outsider(command=plain(style, quirk), timeout=1 if quirk == "loops" else 10) as bot:
        for _ in range(2):
            game = play(setup_of(), IDLE, bot)
            assert (game.outcome, game.score_a, game.ticks) == ("forfeit", 1, 20)
            assert cause in game.seats[1].error
            assert game.seats[1].fatal


def test_a_failure_shows_the_last_output_without_the_key():
    with outsider(command=plain(quirk="exits")) as bot:
        seat = play(setup_of(), bot, IDLE).seats[0]
    assert seat.error.endswith("key [key]\n  my last words")
    assert "key [key]" in seat.output


def test_a_closed_connection_is_made_again_with_the_whole_state():
    with outsider(command=plain(quirk="drops")) as bot:
        game = play(setup_of(), bot, IDLE)
    assert game.outcome == "tick-limit"
    assert game.seats[0].output.count("game g1") == 2


def test_one_process_plays_many_games():
    with outsider(command=plain()) as bot:
        first, second = (play(setup_of(max_ticks=8), bot, IDLE).seats[0].output for _ in range(2))
    assert "game g1" in first
    assert second == first.replace("g1", "g2")


def test_a_hang_forfeits_in_real_time_too():
    with outsider(command=plain(quirk="loops"), timeout=0.5) as bot:
        game = play(setup_of(realtime=True), bot, IDLE)
    assert "timed out" in game.seats[0].error
    assert game.seats[0].cpu_seconds > 0.2

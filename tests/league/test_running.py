"""A league that another process plays, on Ray."""

import signal

import pytest

import orchestrator
from tests.tournament.support import Driver, stored, wait_until

pytestmark = pytest.mark.slow


def read_until(driver, text):
    assert any(text in line for line in driver.stdout)


def test_it_survives_a_kill_rests_and_wakes_for_a_newcomer(league, write_version, command):
    write_version(0.5)
    league.add("mine")
    with Driver("league", "run", "--workers=0", "--min-games=1000000") as driver:
        count = wait_until(lambda: stored(league.path))
        write_version(0.7)
        league.add("mine")  # which sets --min-games back
        driver.kill()
        driver.wait()
    with Driver("league", "run", "--workers=1") as driver:
        read_until(driver, "Resting")
        assert "another process" in command("league", "run", "--workers", "0", status=1).output
        write_version(1.1)
        league.add("mine")
        read_until(driver, "mine-3 has joined")
        read_until(driver, "Resting")
        assert league.standings().best("mine") == "mine-3"
        driver.send_signal(signal.SIGINT)
        assert "The top is settled" in driver.communicate(timeout=120)[0]
        assert driver.returncode == 130
    games = orchestrator.load(league.path).games
    assert len(games) > count
    assert games["game_id"].is_unique
    command("verify", str(league.path))


def test_versions_that_are_added_at_once_all_get_a_name(league, write_version):
    for number in range(3):
        write_version(number / 2, f"bot{number}")
    words = ["--as=club", "--game=auction"]
    drivers = [Driver("league", "add", f"bot{number}", *words) for number in range(3)]
    said = {driver.communicate(timeout=120)[0].strip() for driver in drivers}
    assert said == {f"Added club-{number}." for number in (1, 2, 3)}
    assert len(league.standings().table) == len(orchestrator.load(league.path).manifest.bots) == 6

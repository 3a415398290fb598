"""Whole games with known hashes. `python -m tests.tinyhold.test_golden` records them anew."""

import base64
import json
from importlib.metadata import entry_points
from pathlib import Path

import pytest

from orchestrator.game import Setup
from orchestrator.tinyhold.game import GAME
from orchestrator.tournament.options import make_conditions

GOLDEN = Path(__file__).with_name("golden.json")
BOTS = entry_points(group="tinyhold_arena.bots.tinyhold")
GAMES = {
    "forest": ("random-forest-96", 1, ("expert", "turtle"), {}),
    "open": ("random-open-96", 2, ("archers", "economy"), {}),
    "fixed": ("poc-64x64", 3, ("rush", "spears"), {}),
    "small": ("random-forest-33", 4, ("random", "rush"), {}),
    "large": ("random-open-256", 5, ("spears", "rush"), {}),
    "teams": ("random-forest-64", 6, ("rush", "archers") * 2, {"teams": True}),
    "online": ("random-open-48", 7, ("spears", "expert"), {"online": True}),
}


def setup_of(name):
    map_name, seed, _, options = GAMES[name]
    return Setup(GAME.find_map(map_name), seed, make_conditions(GAME, **options))


def play(name):
    players = [BOTS[bot].load() for bot in GAMES[name][2]]
    played = GAME.play(setup_of(name), players, memoryview(bytearray(16)).cast("q"))
    commands = base64.b64encode(played.commands).decode()
    return {"ticks": played.ticks, "hash": played.state_hash, "commands": commands}


def still_replays(name, stored):
    commands = base64.b64decode(stored["commands"])
    return GAME.replay_hash(setup_of(name), commands, stored["ticks"]) == stored["hash"]


@pytest.fixture(scope="module")
def golden():
    return json.loads(GOLDEN.read_text())


@pytest.mark.parametrize("name", GAMES)
def test_stored_commands_lead_to_the_stored_hash(golden, name):
    assert golden["sim_version"] == GAME.sim_version, "record the golden games anew"
    assert still_replays(name, golden["games"][name]), "behaviour changed: raise sim_version"


@pytest.mark.parametrize("name", GAMES)
def test_the_bots_play_the_stored_game(golden, name):
    assert play(name) == golden["games"][name], (
        "if a bot changed, record the golden games anew; if a view's answer did, raise sim_version"
    )


if __name__ == "__main__":
    if GOLDEN.exists() and (old := json.loads(GOLDEN.read_text())):
        unchanged = all(still_replays(name, game) for name, game in old["games"].items())
        if old["sim_version"] == GAME.sim_version and not unchanged:
            raise SystemExit("The engine's behaviour has changed: raise sim_version first.")
    recorded = {"sim_version": GAME.sim_version, "games": {name: play(name) for name in GAMES}}
    GOLDEN.write_text(json.dumps(recorded, indent=1) + "\n")

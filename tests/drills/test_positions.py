import copy
import pickle
import random
from pathlib import Path

import msgspec
import pytest

from orchestrator.errors import ArenaError
from orchestrator.game import Conditions, FrozenDrill, MapSource, Setup
from orchestrator.tinyhold import Drill, DrillMatch, Match
from orchestrator.tinyhold.game import GAME
from orchestrator.tinyhold.setups import engine_for

STORED = Path(__file__).with_name("stored_drill.msgpack")


def shown(match):
    """A restored walk is planned anew, so it has not stalled or ended where it did."""
    snapshot = match.snapshot()
    for entity in snapshot["entities"]:
        entity.pop("movement", None)
        if entity.get("hidden"):
            del entity["pos"], entity["tile"]
    return snapshot


@pytest.mark.parametrize(
    ("bots", "online"),
    [(["expert", "rush"], False), (["random", "turtle"], True), (["archers", "rush"] * 2, False)],
)
@pytest.mark.parametrize("tick", [0, 1501, 3900])
def test_a_drill_starts_from_all_that_a_match_shows(bots, online, tick):
    match = Match("random-forest-56", tick, bots=bots, online=online).step(tick)
    drill = DrillMatch(Drill.from_match(match, ticks=200))
    assert shown(drill) == shown(match)
    assert drill.engine.grids() == match.engine.grids()
    assert drill.again(1, bots).play().tick == tick + 200


def test_a_moment_keeps_its_rules_and_its_waiting_orders():
    match = Match("blank-32", rules={"units": {"archer": {"maxHp": 77}}})
    archer = match.place("archer", 0, (10, 10))
    match.view(0).move(archer, (15, 10))
    match.remove(match.place("warrior", 1, (12, 10)))
    unit = DrillMatch(Drill.from_match(match)).step(100).view(0).entity(archer)
    assert (unit.tile, unit.hp) == ((15, 10), 77)


def test_a_finished_match_is_no_start():
    with pytest.raises(ArenaError, match="where the game is over"):
        Drill.from_match(Match("blank-32", max_ticks=5).play())


def test_a_match_ends_with_its_drill_and_so_do_its_copies():
    match = DrillMatch("fight", 3, bots=["master", "idle"]).step(40)
    copies = [copy.deepcopy(match), match.clone(["master", "idle"])]
    assert match.play().tick < 900
    assert match.score() == 1 - match.score(1) > 0.5
    assert copies[0].play().state_hash == match.state_hash
    assert copies[1].play().tick < 900


def test_a_watched_drill_ends_with_its_score():
    assert DrillMatch("fight", bots=["master", "idle"]).watch().verdict.startswith("In the drill")


def test_a_pickled_match_keeps_its_drill():
    match = DrillMatch("defence", 3, bots=["expert", "idle"]).step(100)
    assert pickle.loads(pickle.dumps(match)).play().score() == match.play().score()


@pytest.mark.parametrize("mirror", [0, 1])
def test_the_armies_of_a_fight_vary_and_cost_the_same(mirror):
    first, armies = DrillMatch(f"fight:mirror={mirror}"), set()
    for seed in range(30):
        match = first.again(seed)
        assert match.worth(0) == pytest.approx(match.worth(1), abs=3)
        armies.add(tuple(unit.type for unit in match.view(0).own("army")))
    assert len(armies) >= 25


@pytest.mark.slow
@pytest.mark.parametrize("name", ["fight", "opening", "defence"])
@pytest.mark.parametrize("on_map", [None, "random-forest-32", "random-open-128"])
def test_good_play_scores_higher_in_each_built_in_drill(name, on_map):
    first = DrillMatch(name, map=on_map)
    good, idle = (
        sum(first.again(seed, [bot, "idle"]).play().score() for seed in range(8))
        for bot in ("master", "idle")
    )
    assert good > idle


def stored_game():
    stored = msgspec.msgpack.decode(STORED.read_bytes())
    drill = FrozenDrill("moment", "", "", b"", (), 600, 0, b"")
    setup = Setup(MapSource("none"), 1, Conditions(stored["rules"], 10_000, drill=drill), 2)
    return setup, stored


def test_a_drill_stored_by_an_earlier_release_replays_to_its_hash():
    setup, stored = stored_game()
    assert GAME.replay_hash(setup, stored["commands"], stored["ticks"]) == stored["state_hash"]


def test_a_damaged_position_is_refused_or_plays():
    setup, stored = stored_game()
    position, *records = msgspec.msgpack.decode(stored["commands"])
    digits = [at for at, byte in enumerate(position) if chr(byte).isdigit()]
    dice, refused = random.Random(1), 0
    for _ in range(300):
        damaged = bytearray(position)
        for at in dice.sample(digits, 8):
            damaged[at] = dice.choice(b"123456789")
        damaged[dice.randrange(len(damaged))] ^= dice.random() < 0.2
        try:
            engine_for(setup, msgspec.msgpack.encode([damaged, *records])).advance(stored["ticks"])
        except ArenaError:
            refused += 1
    assert 0 < refused < 300

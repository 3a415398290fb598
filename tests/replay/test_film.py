import random

import numpy as np
import pytest

from core_ext.reel import COLUMNS, Reel
from core_ext.tinyhold.camera import DETAILS, LOOKS
from orchestrator.replay.film import MAX_FRAMES, Film, frame_step
from orchestrator.replay.tracks import Tracks, columns_of, readings_of
from orchestrator.tinyhold import Match
from tinyhold_bots.archers import Archers
from tinyhold_bots.expert import Expert


def film_of(reel):
    return Film(1, 1, 1, b"\0", ["#ffffff"], [], reel.rows(), 2, [], bytes(4), 1.0, "")


@pytest.mark.parametrize("tolerance", [0, 3, 20])
def test_a_reel_shows_every_state_within_its_tolerance(tolerance):
    generator, reel, truth = random.Random(tolerance), Reel(tolerance), {}
    things = {reel.new_thing(): [0, 0, 0, 0, 9] for _ in range(5)}
    for tick in range(0, 900, 3):
        for thing, state in things.items():
            if generator.random() < 0.1:
                state[2:4] = generator.choice([(0, 0), generator.sample(range(-40, 40), 2)])
            state[0] += state[2] + generator.randint(-1, 1) * bool(tolerance)
            state[1] += state[3]
            state[4] += generator.random() < 0.02
            reel.show(tick, thing, state[:2], 0, health=state[4])
        truth[tick] = np.array(list(things.values()))
    film = film_of(reel)
    for tick, states in truth.items():
        shown = Tracks(film).at(tick)
        assert abs(np.c_[shown["x"], shown["y"]] - states[:, :2]).max() <= tolerance
        assert list(shown["health"]) == list(states[:, 4])
    assert len(film.rows) / (4 * len(COLUMNS)) < len(things) * len(truth) / 3


def test_things_and_effects_come_and_go():
    reel = Reel()
    reel.show(5, thing := reel.new_thing(), (1, 2), 0)
    reel.remove(9, thing)
    reel.effect(8, 4, (0, 0), (40, 0), 1)
    tracks = Tracks(film_of(reel))
    assert [list(tracks.at(tick)["x"]) for tick in (4, 5, 8, 9, 12)] == [[], [1], [1, 0], [10], []]
    with pytest.raises(ValueError, match="new_thing"):
        reel.show(0, 99, (0, 0), 0)
    with pytest.raises(ValueError, match="details"):
        reel.show(0, thing, (0, 0), 0, details=range(9))


@pytest.mark.parametrize("ticks", [0, 1, 80_000, 80_001, 10_000_000])
def test_frames_are_bounded(ticks):
    assert ticks / frame_step(ticks, 4) <= MAX_FRAMES
    assert frame_step(ticks, 4) % 4 == 0


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 4])
def test_the_film_agrees_with_the_snapshots(players):
    def new_match():
        return Match("random-open-64", 3, bots=[Expert(), Archers(), Expert(), Archers()][:players])

    film, match = new_match().watch(9000).film, new_match()
    tracks, readings = Tracks(film), readings_of(film)
    id_column, left = (f"detail_{DETAILS.index(name)}" for name in ("id", "left"))
    for tick, *gauges in readings[::101].tolist():
        snapshot = match.step(tick - match.tick).snapshot()
        shown = tracks.at(tick)
        rows = {entity: row for row, entity in enumerate(shown[id_column]) if entity >= 0}
        assert rows.keys() == {entity["id"] for entity in snapshot["entities"]}
        for entity in snapshot["entities"]:
            thing = {name: column[rows[entity["id"]]] for name, column in shown.items()}
            assert entity["type"] in film.looks[thing["look"]].name.replace(" ", "")
            assert (thing["slot"], thing["health"]) == (entity["owner"], entity.get("hp", -1))
            assert thing[left] == entity.get("amount", -1)
            assert max(abs(thing[axis] - entity["pos"][axis]) for axis in "xy") <= 8
            if "order" in entity:
                kind = film.orders[thing["order"]].name.replace("repair", "build")
                assert kind.startswith(entity["order"]["kind"])
        assert gauges[:: len(film.gauges)] == [player["gold"] for player in snapshot["players"]]
    assert match.step(9000 - match.tick).state_hash == film.state_hash


@pytest.mark.parametrize(("attacker", "effect"), [("warrior", "blow"), ("archer", "arrow")])
def test_every_hit_is_shown_with_the_one_that_kills(attacker, effect):
    match = Match("random-open-48", 1)
    match.place(attacker, 0, (23, 24))
    match.place("monk", 1, (24, 24))
    match.view(1).hold(match.view(1).own("monk"))
    rows = columns_of(match.watch(400).film)
    healths = set(rows["health"][rows["look"] == LOOKS.index("monk")])
    assert not match.view(1).own("monk")
    assert sum(rows["look"] == LOOKS.index(effect)) == len(healths) > 1
    assert sum(rows["look"] == LOOKS.index("fallen")) == 1

import pickle

import numpy as np
import pytest

from benchmarks.movingai import read_map, read_scenarios
from orchestrator.errors import ArenaError
from orchestrator.pathfinding import Grid
from tests.grid.reference import random_grid, random_tiles, true_distances, walked_length

ROOMS = [[1, 1, 0, 1], [1, 1, 0, 1], [0, 0, 1, 0]]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Aftershock", "arena", "brc202d", "den312d", "den520d"])
def test_every_published_length_is_matched(shared_data, name):
    map_path = shared_data / "movingai" / f"{name}.map"
    passable, scenarios = read_map(map_path), read_scenarios(map_path)
    grid = Grid(passable)
    assert len(scenarios) > 100
    for start, goal, length in scenarios:
        path = grid.path(start, goal)
        assert path[[0, -1]].tolist() == [[*start], [*goal]]
        assert walked_length(passable, path) == pytest.approx(length, rel=1e-5)  # six digits
    for start, (x, y), length in scenarios[::50]:
        assert grid.distances(start)[y, x] == pytest.approx(length, rel=1e-5)


@pytest.mark.parametrize("seed", range(60))
def test_distances_are_scipys(seed):
    rng = np.random.default_rng(seed)
    passable = random_grid(rng)
    grid = Grid(passable)
    for start in random_tiles(rng, passable, 2):
        np.testing.assert_allclose(grid.distances(start), true_distances(passable, start), 1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_paths_are_as_long_as_scipys(seed):
    rng = np.random.default_rng(seed)
    passable = random_grid(rng)
    start, *goals = random_tiles(rng, passable, 10)
    grid, distances = Grid(passable), true_distances(passable, start)
    for x, y in set(goals) - {start}:
        path = grid.path(start, (x, y))
        length = np.inf if path is None else walked_length(passable, path)
        assert length == pytest.approx(distances[y, x])


def test_a_tile_is_its_own_path():
    assert Grid(ROOMS).path((3, 1), np.array([3, 1])).tolist() == [[3, 1]]


@pytest.mark.parametrize("ends", [((0, 0), (3, 0)), ((1, 1), (2, 2)), ((2, 0), (2, 0))])
def test_there_is_no_way_through_a_wall_past_a_corner_or_within_a_wall(ends):
    assert Grid(ROOMS).path(*ends) is None


def test_nothing_is_reached_from_a_wall():
    assert np.isinf(Grid(ROOMS).distances((2, 0))).all()


def test_the_layout_of_the_array_in_memory_does_not_matter():
    turned = np.array(ROOMS, bool).T[::-1]
    assert (Grid(turned).distances((0, 3)) == Grid(turned.tolist()).distances((0, 3))).all()


def test_a_grid_keeps_its_own_copy_and_pickles():
    passable = np.ones((2, 3), bool)
    grid = Grid(passable)
    passable[:] = False
    assert len(pickle.loads(pickle.dumps(grid)).path((0, 0), (2, 1))) == 3


@pytest.mark.parametrize("shape", [(4096, 2), (2, 4096)])
def test_the_longest_side_works(shape):
    grid = Grid(np.ones(shape, bool))
    assert len(grid.path((0, 0), (shape[1] - 1, shape[0] - 1))) == 4096
    assert grid.distances((0, 0))[-1, -1] == pytest.approx(4094 + 2**0.5)


@pytest.mark.parametrize(
    ("passable", "message"),
    [
        (None, "2-D"),
        ([True], "2-D"),
        (np.ones((0, 3)), "1 to 4096"),
        (np.broadcast_to(True, (10**6, 10**6)), "1 to 4096"),
        ([[1, 1], [1]], "equally long"),
        ([[1, 5]], "only True"),
        ([[1, np.nan]], "only True"),
        ([[".", "@"]], "only True"),
    ],
)
def test_a_bad_grid_is_refused(passable, message):
    with pytest.raises(ArenaError, match=message):
        Grid(passable)


@pytest.mark.parametrize("tile", [(-1, 0), (4, 0), (0, 3), (2**70, 0), (0.5, 0), (1,), None, "ab"])
def test_a_bad_tile_is_refused(tile):
    grid = Grid(ROOMS)
    with pytest.raises(ArenaError, match="tile"):
        grid.path((0, 0), tile)
    with pytest.raises(ArenaError, match="tile"):
        grid.distances(tile)

"""The search and the regions as the engine uses them: on a grid that changes."""

import math

import numpy as np
import pytest
from scipy import ndimage

from core_ext.grid.board import Board
from core_ext.grid.testing import set_area
from tests.grid.reference import random_grid, random_tiles, true_distances, walked_length


def board_of(passable):
    return Board(passable.shape[1], passable.shape[0], passable.tobytes())


def change_an_area(rng, passable, board):
    height, width = passable.shape
    x, y = rng.integers([width, height])
    across, down = rng.integers(1, [min(4, width - x) + 1, min(4, height - y) + 1])
    is_open = rng.random() < 0.5
    passable[y : y + down, x : x + across] = is_open
    set_area(board, x, y, across, down, is_open)


def tiles_of(path):
    return np.frombuffer(path, np.int64).reshape(-1, 2)


@pytest.mark.parametrize("seed", range(60))
def test_paths_are_shortest(seed):
    rng = np.random.default_rng(seed)
    passable = random_grid(rng)
    board = board_of(passable)
    start, *goals = random_tiles(rng, passable, 30)
    distances = true_distances(passable, start)
    for x, y in goals:
        path = board.path(*start, x, y)
        assert (path is None) == np.isinf(distances[y, x])
        if path is not None:
            assert tiles_of(path)[[0, -1]].tolist() == [[*start], [x, y]]
            assert walked_length(passable, tiles_of(path)) == pytest.approx(distances[y, x])


@pytest.mark.parametrize("seed", range(20))
def test_a_limit_refuses_exactly_the_longer_paths(seed):
    rng = np.random.default_rng(seed)
    passable = random_grid(rng)
    board = board_of(passable)
    start, *goals = random_tiles(rng, passable, 30)
    distances = true_distances(passable, start)
    for x, y in goals:
        if 1 < distances[y, x] < math.inf:
            enough = math.ceil(distances[y, x])
            path = tiles_of(board.path(*start, x, y, enough))
            assert walked_length(passable, path) == pytest.approx(distances[y, x])
            assert board.path(*start, x, y, enough - 1) is None


@pytest.mark.parametrize("seed", range(30))
def test_a_turned_grid_gives_the_turned_path(seed):
    rng = np.random.default_rng(seed)
    passable = random_grid(rng)
    board, turned = board_of(passable), board_of(passable[::-1, ::-1])
    far = np.array(passable.shape[::-1]) - 1
    for _ in range(40):
        start, goal = random_tiles(rng, passable, 2)
        if path := board.path(*start, *goal):
            assert (tiles_of(turned.path(*far - start, *far - goal)) == far - tiles_of(path)).all()


@pytest.mark.parametrize("seed", range(10))
def test_a_path_does_not_depend_on_earlier_searches_or_changes(seed):
    rng = np.random.default_rng(seed)
    passable = random_grid(rng)
    board = board_of(passable)
    tiles = random_tiles(rng, passable, 60)
    for start, goal in zip(tiles[::2], tiles[1::2], strict=True):
        change_an_area(rng, passable, board)
        assert board.path(*start, *goal) == board_of(passable).path(*start, *goal)


@pytest.mark.parametrize("shape", [(1, 9), (9, 1), (12, 12), (3, 56), (3, 57), (3, 112)])
def test_regions_follow_every_change(shape):
    rng = np.random.default_rng(shape)
    passable = rng.random(shape) < 0.6
    board = board_of(passable)
    for _ in range(200):
        ours = np.array([board.region(x, y) for y, x in np.ndindex(shape)])
        theirs = ndimage.label(passable)[0].ravel()
        assert ((ours != 0) == passable.ravel()).all()
        assert len(set(zip(ours, theirs, strict=True))) == len(set(ours)) == len(set(theirs))
        change_an_area(rng, passable, board)


@pytest.mark.parametrize("area", [(-1, 0, 1, 1), (0, 0, 4, 1), (0, 2, 1, 2**31 - 1), (0, 0, 1, 0)])
def test_an_area_off_the_grid_is_refused(area):
    with pytest.raises(IndexError):
        set_area(Board(3, 3, bytes(9)), *area, True)


@pytest.mark.parametrize("arguments", [(0, 0, b""), (-1, -1, b"1"), (2, 2, b"123")])
def test_impossible_boards_are_refused(arguments):
    with pytest.raises(ValueError, match="tile"):
        Board(*arguments)

"""Random grids, and what SciPy says about them."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from benchmarks.movingai import graph_of


def random_grid(rng):
    """Specks and blocks, on sides that straddle the bytes and words of a bit grid."""
    height, width = rng.choice([1, 2, 7, 8, 9, 23, 55, 56, 57, 64, 65, 112, 130], 2)
    passable = rng.random((height, width)) >= rng.choice([0, 0.003, 0.05, 0.2, 0.35])
    for _ in range(rng.integers(12)):
        x, y, across, down = rng.integers([width, height, 14, 14])
        passable[y : y + down, x : x + across] = False
    passable[rng.integers(height), rng.integers(width)] = True
    return passable


def random_tiles(rng, passable, count):
    return [(x, y) for y, x in rng.choice(np.argwhere(passable), count).tolist()]


def true_distances(passable, start):
    node = passable.ravel()[: start[1] * passable.shape[1] + start[0]].sum()
    distances = np.full(passable.shape, np.inf)
    distances[passable] = dijkstra(graph_of(passable), indices=node)
    return distances


def walked_length(passable, path):
    """The length of a path, having checked each of its steps."""
    x, y = path.T
    steps = np.diff(path, axis=0)
    assert (np.abs(steps).max(axis=1) == 1).all()
    assert passable[y, x].all()
    assert (passable[y[1:], x[:-1]] & passable[y[:-1], x[1:]]).all(), "cuts a corner"
    return np.hypot(*steps.T).sum()

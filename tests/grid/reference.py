"""Random grids, and what SciPy says about them."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra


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
    padded = np.pad(passable, 1)
    y, x = np.nonzero(padded)
    width, tiles = padded.shape[1], padded.size
    graph = coo_array((tiles, tiles))
    for dx, dy in (1, 0), (0, 1), (1, 1), (-1, 1):
        origins = (y * width + x)[padded[y + dy, x] & padded[y, x + dx] & padded[y + dy, x + dx]]
        lengths = np.full(len(origins), np.hypot(dx, dy))
        graph += coo_array((lengths, (origins, origins + dy * width + dx)), shape=graph.shape)
    found = dijkstra(graph, directed=False, indices=(start[1] + 1) * width + start[0] + 1)
    return found.reshape(padded.shape)[1:-1, 1:-1]


def walked_length(passable, path):
    """The length of a path, having checked each of its steps."""
    x, y = path.T
    steps = np.diff(path, axis=0)
    assert (np.abs(steps).max(axis=1) == 1).all()
    assert passable[y, x].all()
    assert (passable[y[1:], x[:-1]] & passable[y[:-1], x[1:]]).all(), "cuts a corner"
    return np.hypot(*steps.T).sum()

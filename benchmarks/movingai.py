"""Reads Nathan Sturtevant's grid benchmarks (movingai.com/benchmarks), and makes SciPy graphs."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


class Scenario(NamedTuple):
    start: tuple[int, int]
    goal: tuple[int, int]
    length: float


def read_map(path: Path) -> NDArray[np.bool_]:
    rows = path.read_text(encoding="ascii").splitlines()[4:]
    return np.isin([list(row) for row in rows], list(".GS"))


def read_scenarios(map_path: Path) -> list[Scenario]:
    table = np.loadtxt(map_path.with_suffix(".map.scen"), skiprows=1, usecols=range(4, 9))
    return [
        Scenario((int(x), int(y)), (int(to_x), int(to_y)), length)
        for x, y, to_x, to_y, length in table
    ]


def graph_of(passable: NDArray[np.bool_]) -> "csr_array[np.float64]":
    """Every legal step. The nodes are the passable tiles only, numbered row by row."""
    padded = np.pad(passable, 1)
    nodes = (padded.cumsum(dtype=np.int32) - 1).reshape(padded.shape)
    y, x = np.nonzero(padded)
    origins, ends, lengths = [], [], []
    for dx, dy in (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1):
        is_legal = padded[y + dy, x] & padded[y, x + dx] & padded[y + dy, x + dx]
        origins.append(nodes[y, x][is_legal])
        ends.append(nodes[y + dy, x + dx][is_legal])
        lengths.append(np.full(is_legal.sum(), np.hypot(dx, dy)))
    steps = np.concatenate(origins), np.concatenate(ends)
    return csr_array((np.concatenate(lengths), steps), shape=(len(x), len(x)))

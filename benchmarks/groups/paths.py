"""`Grid.path` beside pyastar2d and `Grid.distances` beside SciPy, on three large Moving AI maps."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import click
import numpy as np
from pyastar2d import astar_path
from scipy.sparse.csgraph import dijkstra

from benchmarks.movingai import graph_of, read_map, read_scenarios
from benchmarks.row import Row
from orchestrator.pathfinding import Grid

DATA = Path(__file__).resolve().parents[3] / "shared" / "data" / "movingai"
MAPS = ("Aftershock", "brc202d", "den520d")
PATHS = 200  # for each map, spread evenly over its scenarios, which run from short to long
FIELDS = 20


def seconds_each(calls: Iterable[Callable[[], object]]) -> float:
    ready = list(calls)
    started = time.thread_time()
    for call in ready:
        call()
    return (time.thread_time() - started) / len(ready)


def time_paths(map_path: Path) -> tuple[float, float]:
    passable, scenarios = read_map(map_path), read_scenarios(map_path)
    ends = [(start, goal) for start, goal, _ in scenarios[:: len(scenarios) // PATHS]]
    grid = Grid(passable)
    weights = np.where(passable, 1, np.inf).astype(np.float32)
    peer = partial(astar_path, weights, allow_diagonal=True)
    return (
        seconds_each(partial(grid.path, start, goal) for start, goal in ends),
        seconds_each(partial(peer, start[::-1], goal[::-1]) for start, goal in ends),
    )


def time_distances(map_path: Path) -> tuple[float, float]:
    passable = read_map(map_path)
    grid, graph, tiles = Grid(passable), graph_of(passable), np.argwhere(passable).tolist()
    nodes = range(0, len(tiles), len(tiles) // FIELDS)
    return (
        seconds_each(partial(grid.distances, tiles[node][::-1]) for node in nodes),
        seconds_each(partial(dijkstra, graph, indices=node) for node in nodes),
    )


def compare(what: str, time_both: Callable[[Path], tuple[float, float]], at_least: float) -> Row:
    times = {name: time_both(DATA / f"{name}.map") for name in MAPS}
    detail = "; ".join(
        f"{name} {ours * 1e6:,.0f} against {peer * 1e6:,.0f} µs"
        for name, (ours, peer) in times.items()
    )
    ratio = geometric_mean(peer / ours for ours, peer in times.values())
    return Row(what, ratio, "times", at_least=at_least, detail=detail)


def measure() -> Iterator[Row]:
    if not DATA.is_dir():
        click.echo(f"Skipping the path rows: the Moving AI maps are not in {DATA}.", err=True)
        return
    yield compare("`Grid.path` against pyastar2d", time_paths, 45)
    yield compare("`Grid.distances` against SciPy's dijkstra", time_distances, 10)

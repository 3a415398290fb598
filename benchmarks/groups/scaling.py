"""How the cost of a unit-tick grows with the map, the players and the armies; and cloning."""

import time
from collections.abc import Iterator

from benchmarks.lineup import FIRST_SEED
from benchmarks.row import Row
from benchmarks.tinyhold import play
from core_ext.tinyhold.layout import GROUND, Layout
from orchestrator.tinyhold import Match
from tinyhold_bots.economy import Economy
from tinyhold_bots.expert import Expert

FIELD = 128  # tiles a side
RANKS = ("warrior", "spearman", "archer", "warrior", "archer")
MID_GAME = 6000


def measure() -> Iterator[Row]:
    play("random-forest-96", 1)  # imports what a run needs
    usual = play("random-forest-96", 8).unit_ticks_per_second
    open_map = play("random-open-96", 8).unit_ticks_per_second
    large = play("random-forest-256", 4).unit_ticks_per_second
    teams = play("random-forest-96", 4, teams=True).unit_ticks_per_second
    yield cost_row("random-forest-96 against random-open-96", usual, open_map, 1.5)
    yield cost_row("random-forest-256 against random-forest-96", large, usual, 1.5)
    yield cost_row("2v2 against 1v1", teams, usual, 1.5)
    yield cost_row("two armies of 500 against two of 50", battle(500, 10), battle(50, 200), 2)
    yield clone_row()


def cost_row(what: str, speed: float, baseline: float, limit: float) -> Row:
    detail = f"{1e9 / speed:.1f} against {1e9 / baseline:.1f} ns"
    return Row(f"Cost of a unit-tick: {what}", baseline / speed, "×", at_most=limit, detail=detail)


def battle(size: int, repeats: int) -> float:
    """Unit-ticks per CPU-second, from the order to charge until one army is gone."""
    field = Layout(FIELD, FIELD, bytes([GROUND]) * FIELD**2, [], [(2, 2), (FIELD - 3, FIELD - 3)])
    middle, file = FIELD // 2, round(size**0.5 * 1.5)
    seconds = unit_ticks = 0.0
    for seed in range(FIRST_SEED, FIRST_SEED + repeats):
        match = Match(field, seed, rules={"start": {"popCapMax": size, "pawns": 0}})
        for slot, side in enumerate((-1, 1)):
            for soldier in range(size):
                rank, place = divmod(soldier, file)
                tile = middle + side * (10 + rank), middle + side * (place - file // 2)
                match.place(RANKS[rank % len(RANKS)], slot, tile)
        views = match.view(0), match.view(1)
        began = time.process_time()
        while all(view.count("army") for view in views):
            for view in views:
                idle = [soldier for soldier in view.own("army") if soldier.order == "idle"]
                view.attack_move(idle, view.centre(view.enemies("army")))
            match.step(128)
        seconds += time.process_time() - began
        unit_ticks += match.engine.unit_ticks
    return unit_ticks / seconds


def clone_row() -> Row:
    clone_seconds = tick_seconds = 0.0
    for seed in range(FIRST_SEED, FIRST_SEED + 40):
        match = Match(seed=seed, bots=[Expert(), Economy()]).step(MID_GAME)
        began = time.process_time()
        for _ in range(500):
            # A clone defers some work until its first use, so one tick is timed with it.
            match.clone().step(1)
        clone_seconds += (time.process_time() - began) / 500
        copy = match.clone()
        began = time.process_time()
        copy.step(500)  # the engine alone: a clone has no bots
        tick_seconds += (time.process_time() - began) / (copy.tick - match.tick)
    what = "Cloning a mid-game Match, with the clone's first tick"
    detail = f"{clone_seconds / 40 * 1e6:.1f} µs against {tick_seconds / 40 * 1e6:.2f} µs a tick"
    return Row(what, clone_seconds / tick_seconds, "ticks", at_most=10, detail=detail)

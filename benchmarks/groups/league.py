"""The league's choice of games, by simulation, and its commands at two million games."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.row import Row
from benchmarks.simulated_league import Trial, trial
from benchmarks.stored import make_run
from orchestrator.game import MAX_SEED
from orchestrator.store.league import KIND, LeagueRecord, Member, write_league
from orchestrator.store.manifest import StudyRecord, Subset
from orchestrator.store.roster import Roster
from orchestrator.studies.league.founding import MARGIN, MIN_GAMES, now

TRIALS, VERSIONS = 200, 50
ORCHESTRATE = Path(sys.executable).with_name("orchestrate")
RESUME = """
import pathlib
from orchestrator.studies.league.opening import Limits, Settings, open_league
with open_league(pathlib.Path("results/league"), Settings(), Limits(), workers=0) as league:
    next(league.play())
    print(flush=True)
"""


def measure() -> Iterator[Row]:
    for cycles in (False, True):
        yield from simulation(cycles)
    with tempfile.TemporaryDirectory() as folder:
        make_run(path := Path(folder, "results", "league"))
        make_league(path)
        yield from commands(Path(folder))


def simulation(cycles: bool, trials: int = TRIALS) -> Iterator[Row]:
    what = f"{VERSIONS} versions {'with' if cycles else 'without'} cycles"
    mean = Trial(*np.mean([trial(seed, VERSIONS, cycles) for seed in range(trials)], axis=0))
    detail = (
        f"{mean.regret:.2f} and {mean.round_robin_regret:.2f} Elo; the very best in "
        f"{mean.is_best:.1%} and {mean.round_robin_is_best:.1%}; {mean.games:,.0f} games"
    )
    yield Row(
        f"{what}: the winner's gap to the best, against a round robin of 3× the games",
        mean.regret / mean.round_robin_regret,
        "×",
        at_most=1,
        detail=detail,
    )
    yield Row(
        f"{what}: a newcomer's 95% margin after 1,000 games, among the versions",
        mean.newcomer_margin,
        "Elo",
        at_most=25,
        detail=f"{mean.anchored_margin:.1f} Elo against the anchor",
    )
    yield Row(f"{what}: coverage of the 95% intervals", 100 * mean.coverage, "%", 93, 97)


def make_league(path: Path) -> None:
    """Its versions did not play their stored games, so they are marked as unrepeatable."""
    roster = Roster(path, "tinyhold")
    manifest = roster.manifest
    [(key, conditions)] = manifest.conditions.items()
    subset = Subset(key, [], [*manifest.maps], 0, MAX_SEED)
    manifest.study = StudyRecord(KIND, {KIND: subset}, {})
    for bot in manifest.bots.values():
        bot.repeatable = False
    roster.save_manifest()
    members = [Member(name, "mine", now()) for name in manifest.bots]
    maps = [*manifest.maps.values()]
    write_league(path, LeagueRecord("mine-1", maps, conditions, MIN_GAMES, MARGIN, members))


def commands(folder: Path) -> Iterator[Row]:
    what = "Two million games, 500 versions"
    subprocess.run([ORCHESTRATE, "new", "mine"], cwd=folder, check=True, capture_output=True)
    yield Row(f"{what}: `league add mine`", _command(folder, "league add mine"), "s", at_most=2)
    # Resuming publishes the pending hour, so the second round finds a run that was closed.
    for state in ("with an hour pending", "with nothing pending"):
        for words in ("league show", "league show --json"):
            yield Row(f"{what}, {state}: `{words}`", _command(folder, words), "s", at_most=2)
        resuming = f"{what}, {state}: from starting Python to the first new game's end"
        yield Row(resuming, _resume(folder), "s", at_most=3)


def _command(folder: Path, words: str) -> float:
    start = time.perf_counter()
    subprocess.check_output([ORCHESTRATE, *words.split()], cwd=folder)
    return time.perf_counter() - start


def _resume(folder: Path) -> float:
    start, command = time.perf_counter(), [sys.executable, "-c", RESUME]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as run:
        assert run.stdout
        assert run.stdout.readline()
        return time.perf_counter() - start

"""Whether `orchestrate explain` is right, on seeds that no limit was chosen with, and how quick."""

import subprocess
import sys
import tempfile
import time
import timeit
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from importlib.resources import files
from itertools import product
from pathlib import Path

import orchestrator
from benchmarks.faulty_bots import FAULTY_BOTS
from benchmarks.lineup import FIRST_SEED, SERIOUS_BOTS, SHARED_OPPONENTS
from benchmarks.planted import PLANTS, RULES, Plant, measured
from benchmarks.planted_accounts import BY_PARAMETER, BY_SUBCLASS, CHANGED_RULES, WITH_SIDE_EFFECTS
from benchmarks.row import Row
from orchestrator.explanations.causes import weigh
from orchestrator.explanations.losses import mean_accounts
from orchestrator.replay.stored import verify
from orchestrator.runs import Run
from orchestrator.tournament.bots.naming import BotName

STARTER = str(files("orchestrator.tinyhold") / "starters" / "bot.py")
KITER = [str(path) for path in SHARED_OPPONENTS.glob("kiter.py")]  # if it is there
# `rush` is not among the sound bots, since it really does lose most of the fights that it starts.
SOUND = (*(bot for bot in SERIOUS_BOTS if bot != "rush"), "master", *KITER)
GAMES = 24  # for each planted fault in each bot
ENOUGH_LOSSES = 6  # with fewer, the fault did that bot no harm


def measure() -> Iterator[Row]:
    yield from account_rows()
    yield from planted_rows()
    yield from sound_rows()
    yield from fact_rows()
    yield from speed_rows()


def planted_rows() -> Iterator[Row]:
    hosts = *SERIOUS_BOTS, "master", STARTER
    tampered = ((cause, bot, plant) for cause in PLANTS for plant in PLANTS[cause] for bot in hosts)
    yield _first_named("in a bot's commands", tampered)
    written = ((cause, bot, None) for cause, bots in FAULTY_BOTS.items() for bot in bots)
    yield _first_named("by a subclass or a parameter", written)


def _first_named(how: str, plantings: Iterable[tuple[str, BotName, Plant | None]]) -> Row:
    cases, right = Counter[str](), Counter[str]()
    for cause, bot, plant in plantings:
        games = measured(bot, plant, range(FIRST_SEED, FIRST_SEED + GAMES))
        if sum(game.score < 1 for game in games) >= ENOUGH_LOSSES:
            first = weigh(games)[0]
            cases[cause] += 1
            right[cause] += first.is_named and first.cause == cause
    detail = ", ".join(f"{cause} {right[cause]} of {cases[cause]}" for cause in cases)
    share = 100 * right.total() / cases.total()
    return Row(f"A cause planted {how} is named first", share, "%", at_least=90, detail=detail)


def sound_rows() -> Iterator[Row]:
    invented, seeds = [], range(FIRST_SEED, FIRST_SEED + 160)
    for bot in SOUND:
        # The best bots lose only to themselves.
        games = measured(bot, None, seeds, (*SERIOUS_BOTS, bot, bot))
        invented += [f"{Path(bot).stem}: {c.cause}" for c in weigh(games) if c.is_named]
    what = f"Causes named for {len(SOUND)} sound bots"
    yield Row(what, len(invented), "causes", at_most=0, detail=", ".join(invented))


def account_rows() -> Iterator[Row]:
    seeds = range(FIRST_SEED, FIRST_SEED + GAMES)
    for how, plantings, target in (
        ("by a subclass", BY_SUBCLASS, 90),
        ("by a parameter", BY_PARAMETER, 90),
        ("with a side effect on another", WITH_SIDE_EFFECTS, None),
    ):
        cases, missed = 0, []
        for rules, (account, bots) in product((RULES, CHANGED_RULES), plantings.items()):
            for bot in bots:
                mean = mean_accounts(measured(bot, None, seeds, rules=rules))
                cases += mean.games >= ENOUGH_LOSSES
                if mean.games >= ENOUGH_LOSSES and mean.accounts[0].account != account:
                    name = getattr(bot, "__name__", bot)
                    missed.append(f"{name}{' under changed rules' * (rules != RULES)}")
        what, detail = (
            f"An account planted {how} comes first",
            f"of {cases}; not {', '.join(missed)}",
        )
        yield Row(what, 100 * (1 - len(missed) / cases), "%", at_least=target, detail=detail)


def fact_rows() -> Iterator[Row]:
    for game, bots in (
        ("tinyhold", (*SERIOUS_BOTS, "master")),
        ("tuxanci", "hunter,sniper,collector"),
    ):
        with tempfile.TemporaryDirectory() as folder:
            run = orchestrator.run(
                bots, seeds=4 if game == "tinyhold" else 60, game=game, out=folder
            )
            bare = _cpu_seconds(lambda run: list(verify(run)), run)
            for facts in (Run.events, Run.orders):
                what = f"{facts.__name__}() of {game}, over a bare replay"
                yield Row(what, _cpu_seconds(facts, run) / bare, "×", at_most=2)


def _cpu_seconds(work: Callable[[Run], object], run: Run) -> float:
    return min(timeit.repeat(lambda: work(run), timer=time.process_time, repeat=3, number=1))


def speed_rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        # `rush` loses nearly every game, and every lost game is replayed.
        run = orchestrator.run(SERIOUS_BOTS, seeds=100, format="gauntlet", out=folder)
        for what, argument, target in (
            ("Explaining a game, the whole command", run.games["game_id"].iloc[0], 1),
            ("Explaining a bot's 1,000 games, the whole command", "--bot=rush", 15),
        ):
            command = [sys.executable, "-m", "orchestrator", "explain", folder, argument]
            started = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            yield Row(what, time.perf_counter() - started, "s", at_most=target)

"""Playing a stored game again, with the engine in this process and an edited bot."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, cast

import msgspec
import pandas as pd

from orchestrator.debugging.inspector import Inspector
from orchestrator.debugging.orders import failed_orders
from orchestrator.errors import ArenaError
from orchestrator.game import Outcome, Setup, SharesViews
from orchestrator.store.manifest import FrozenBot
from orchestrator.store.output import keep_written
from orchestrator.store.records import GameRow, Record
from orchestrator.store.stored_run import StoredRun
from orchestrator.store.versions import OutsideVersion
from orchestrator.studies.drills.freezing import sample_of
from orchestrator.tournament.bots.entrant import Entrant
from orchestrator.tournament.bots.frozen import FrozenVersion
from orchestrator.tournament.bots.listing import outside_listings
from orchestrator.tournament.bots.registry import find_bots, tell
from orchestrator.tournament.bots.seats.host import generators_kept
from orchestrator.tournament.bots.seats.unfrozen_files import check_sought
from orchestrator.tournament.bots.versions import stored, try_out
from orchestrator.tournament.bots.versions.first_game import Checker
from orchestrator.tournament.options import Limits
from orchestrator.tournament.workers.messages import Side, Task
from orchestrator.tournament.workers.runner import Runner

PATIENT = Limits(turn_timeout=86_400)  # for outside bots; Python bots have no limit here


class Inspection(NamedTuple):
    at: int | None
    pdb: bool
    profile: bool


class Rematch(NamedTuple):
    setup: Setup
    before: GameRow
    now: Record
    sides: tuple[int, ...]  # that the edited bots took
    orders: pd.DataFrame  # theirs that were rejected, replaced or dropped
    page: Path | None = None  # its replay


def play_again(
    run: StoredRun,
    game_id: str,
    bot: str | None = None,
    side: int | None = None,
    inspection: Inspection | None = None,
) -> Rematch:
    """`bot` replaces the bot of the same name, or `side`. Its opponent plays as the run froze it.

    Without `bot`, each side whose file or entry is still here plays as it is now.
    """
    row = run.row(game_id)
    setup, labels = run.setup_of(row), (row.bot_a, row.bot_b)
    if not set(labels) <= run.manifest.bots.keys():
        raise ArenaError(f"The manifest of {run.path} lacks a bot of game {row.game_id}.")
    frozen = [run.manifest.bots[label] for label in labels]
    # A `name@RUN` was entered as an old version, and stays one unless `side` names it.
    seats = [seat for seat in (0, 1) if "@" not in labels[seat].removeprefix(frozen[seat].name)]
    seats = seats if side is None else [side]
    sample = sample_of(run.game, setup)
    if bot is None:
        edited = {
            seat: _find(run, name, sample) for seat in seats if (name := _source(run, frozen[seat]))
        }
        if not edited:
            raise ArenaError(
                f"Found no edited file of {' or '.join(labels)} here. "
                "Name the edited bot after the game's id."
            )
    else:
        entrant = _find(run, bot, sample)
        seats = [seat for seat in seats if seat == side or frozen[seat].name == entrant.base]
        if len(seats) != 1:
            raise ArenaError(
                f"Say whose place {entrant.name} takes: "
                f"--side a for {labels[0]}, or --side b for {labels[1]}."
            )
        edited = {seats[0]: entrant}

    (a, code_a), (b, code_b) = (_side(run, labels[n], edited.get(n), sample) for n in (0, 1))
    setup = replace(setup, keeps_refusals=True)
    if inspection:
        a = _inspected(run, a, code_a, inspection) if 0 in edited else a
        b = _inspected(run, b, code_b, inspection) if 1 in edited else b
        if inspection.at and not inspection.pdb:
            ticks = min(inspection.at, setup.conditions.max_ticks)
            setup = replace(setup, conditions=replace(setup.conditions, max_ticks=ticks))
    task = Task(row.game_id, (a, b), setup, row.map, row.conditions, row.rules_hash)
    with closing(Runner(run.game, PATIENT, is_interactive=True)) as runner, generators_kept():
        runner.versions |= {a.code: code_a, b.code: code_b}
        result = runner.play_game(task)
    for slot, patterns in result.sought:
        check_sought((a, b)[slot % 2].label, (code_a, code_b)[slot % 2], patterns)
    keep_written(run.path, result, f"{row.game_id}-debug")
    orders = failed_orders(run.game, setup, result, edited)
    if (
        result.row.outcome == "tick-limit"
        and result.row.ticks < run.setup_of(row).conditions.max_ticks
    ):
        result = result._replace(row=result.row._replace(outcome=cast(Outcome, "unfinished")))
    return Rematch(setup, row, result, tuple(edited), orders)


def _inspected(run: StoredRun, side: Side, frozen: FrozenVersion, inspection: Inspection) -> Side:
    if isinstance(frozen.version, OutsideVersion) or not isinstance(run.game, SharesViews):
        raise ArenaError(
            "--at, --pdb and --profile look into a Python bot's `on_turn`, "
            f"and {side.label} has none."
        )
    return side._replace(observer=Inspector(side.label, *inspection))


def _find(run: StoredRun, name: str, setup: Setup) -> Entrant:
    """An outside bot is not tried out, so that a debugger first stops in the game itself."""
    return find_bots(run.game, [name], in_process=True, sample=setup, starts_programs=False)[0]


def _source(run: StoredRun, bot: FrozenBot) -> str | None:
    """What to call the bot as it is now, if it is the user's own."""
    version = run.manifest.versions[bot.code]
    if isinstance(version, OutsideVersion):
        listed = outside_listings(run.game)
        return bot.name if any(listing.name == bot.name for listing in listed) else None
    if not version.main:
        return None
    main = Path(version.origin, version.main)
    if version.is_folder:
        return f"{main.parent}/" if main.is_file() else None
    return next((f"./{path}" for path in (main, Path("bots", main.name)) if path.is_file()), None)


def _edited(bot: Entrant, old: FrozenBot) -> Entrant:
    if bot.base != old.name:
        return bot
    kept = {name: value for name, value in old.settings.items() if name in bot.parameters}
    return bot.with_settings({**kept, **bot.settings})


def _at_pace_of(old: FrozenBot, frozen: FrozenVersion, run: StoredRun) -> FrozenVersion:
    """An outside bot plays as fast as the version that it replaces, and has its preload."""
    before, now = run.manifest.versions[old.code], frozen.version
    if not (isinstance(before, OutsideVersion) and isinstance(now, OutsideVersion)):
        return frozen
    tried = try_out.with_defaults(FrozenVersion(old.code, before, b""), old.settings)
    frozen = replace(frozen, realtime=try_out.played_in_real_time(tried, run.game.name))
    preload = now.entry.preload and before.entry.preload
    return frozen.changed(entry=msgspec.structs.replace(now.entry, preload=preload))


def _side(
    run: StoredRun, label: str, edited: Entrant | None, setup: Setup
) -> tuple[Side, FrozenVersion]:
    old = run.manifest.bots[label]
    if edited:
        bot = _edited(edited, old)
        bot = replace(bot, frozen=_at_pace_of(old, bot.frozen, run))
        label = bot.name
    else:
        with closing(Checker(run.game, Limits(), True, tell, setup)) as checker:
            bot = stored.thaw(run, label, checker)
    frozen = bot.frozen
    return Side(label, bot.fingerprint, frozen.digest, bot.settings, frozen.repeatable), frozen

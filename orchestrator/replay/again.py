"""Playing a stored game again, in this process, with an edited bot."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import ArenaError
from orchestrator.game import Setup
from orchestrator.store.manifest import FrozenBot, archive_path
from orchestrator.store.records import GameRow, Record
from orchestrator.store.run import Run
from orchestrator.tournament.bots.code import Code, kind_named
from orchestrator.tournament.bots.registry import Entrant, find_bots
from orchestrator.tournament.options import Limits
from orchestrator.tournament.workers.messages import Side, Task
from orchestrator.tournament.workers.pools import InProcess

PATIENT = Limits(turn_timeout=86_400)  # for outside bots; those in this process have no limit


class Rematch(NamedTuple):
    setup: Setup
    before: GameRow
    now: Record


def play_again(run: Run, game_id: str, bot: str | None = None, side: int | None = None) -> Rematch:
    """`bot` takes the place of its namesake, or of `side`; the other plays as the run froze it.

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
    if bot is None:
        edited = {
            seat: _find(run, name, setup) for seat in seats if (name := _source(run, frozen[seat]))
        }
        if not edited:
            raise ArenaError(
                f"Found no edited file of {' or '.join(labels)} here. "
                "Name the edited bot after the game's id."
            )
    else:
        entrant = _find(run, bot, setup)
        seats = [seat for seat in seats if seat == side or frozen[seat].name == entrant.base]
        if len(seats) != 1:
            raise ArenaError(
                f"Say whose place {entrant.name} takes: "
                f"--side a for {labels[0]}, or --side b for {labels[1]}."
            )
        edited = {seats[0]: entrant}

    (a, code_a), (b, code_b) = (
        _edited(edited[seat], frozen[seat]) if seat in edited else _thawed(run, labels[seat], setup)
        for seat in (0, 1)
    )
    task = Task(row.game_id, (a, b), setup, row.map, row.conditions, row.rules_hash)
    with closing(InProcess(run.game, PATIENT)) as pool:
        pool.submit([task], {a.code: code_a, b.code: code_b})
        [(_, reply)] = pool.collect()
    result = reply if isinstance(reply, str) else reply.results[0]
    if isinstance(result, str):
        raise ArenaError(result)
    return Rematch(setup, row, result)


def _find(run: Run, name: str, setup: Setup) -> Entrant:
    return find_bots(run.game, [name], PATIENT, in_process=True, sample=setup)[0]


def _source(run: Run, bot: FrozenBot) -> str | None:
    """What to call the bot as it is now, if it is the user's own."""
    if bot.kind != "python":
        listed = kind_named(bot.kind).listings(run.game)
        return bot.name if any(listing.name == bot.name for listing in listed) else None
    if "main" not in bot.details:
        return None
    main = Path(bot.details["main"])
    return next((f"./{path}" for path in (Path("bots", main.name), main) if path.is_file()), None)


def _edited(bot: Entrant, old: FrozenBot) -> tuple[Side, Code]:
    if bot.base == old.name:
        kept = {name: value for name, value in old.settings.items() if name in bot.parameters}
        bot = bot.with_settings({**kept, **bot.settings})
    code = bot.code
    return Side(bot.name, bot.fingerprint, code.digest, bot.settings, code.repeatable), code


def _thawed(run: Run, label: str, setup: Setup) -> tuple[Side, Code]:
    bot = run.manifest.bots[label]
    try:
        archive = archive_path(run.path, bot.code).read_bytes()
    except OSError as error:
        raise ArenaError(f"Cannot read {error.filename}: {error.strerror}.") from None
    code = Code(bot.kind, bot.code, bot.details, archive, bot.repeatable)
    code = kind_named(bot.kind).try_out(label, code, run.game, PATIENT, setup, lambda _: None)
    return Side(label, bot.fingerprint, bot.code, bot.settings, code.repeatable), code

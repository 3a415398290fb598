"""Playing a stored game again, in this process, with an edited bot."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import ArenaError
from orchestrator.game import Setup
from orchestrator.store.manifest import FrozenBot
from orchestrator.store.records import GameRow, Record
from orchestrator.store.run import Run
from orchestrator.tournament.bots.registry import Entrant, find_bots
from orchestrator.tournament.workers.messages import Side, Task
from orchestrator.tournament.workers.pools import InProcess


class Rematch(NamedTuple):
    setup: Setup
    before: GameRow
    now: Record


def play_again(run: Run, game_id: str, bot: str | None = None, side: int | None = None) -> Rematch:
    """`bot` takes the place of its namesake, or of `side`; the other plays as the run froze it.

    Without `bot`, each side whose file is still where it was plays as that file is now.
    """
    row = run.row(game_id)
    setup, labels = run.setup_of(row), (row.bot_a, row.bot_b)
    if not set(labels) <= run.manifest.bots.keys():
        raise ArenaError(f"The manifest of {run.path} lacks a bot of game {row.game_id}.")
    frozen = [run.manifest.bots[label] for label in labels]
    if bot is None:
        files = {seat: _file_of(frozen[seat]) for seat in ((0, 1) if side is None else (side,))}
        edited = {seat: _find(run, file) for seat, file in files.items() if file}
        if not edited:
            raise ArenaError(
                f"Found no file of {' or '.join(labels[seat] for seat in files)} here. "
                "Name the edited bot after the game's id."
            )
    else:
        entrant = _find(run, bot)
        namesakes = [seat for seat in (0, 1) if frozen[seat].name == entrant.base]
        if side is None and len(namesakes) != 1:
            raise ArenaError(
                f"Say whose place {entrant.name} takes: "
                f"--side a for {labels[0]}, or --side b for {labels[1]}."
            )
        edited = {namesakes[0] if side is None else side: entrant}

    a, b = (
        _with_old_settings(edited[seat], frozen[seat])
        if seat in edited
        else _find(run, f"{labels[seat]}@{run.path}")
        for seat in (0, 1)
    )
    task = Task(row.game_id, (_side(a), _side(b)), setup, row.map, row.conditions, row.rules_hash)
    with closing(InProcess(run.game)) as pool:
        pool.submit([task], {entrant.code.digest: entrant.code for entrant in (a, b)})
        [(_, reply)] = pool.collect()
    result = reply if isinstance(reply, str) else reply.results[0]
    if isinstance(result, str):
        raise ArenaError(result)
    return Rematch(setup, row, result)


def _find(run: Run, name: str) -> Entrant:
    return find_bots(run.game, [name], in_process=True)[0]


def _file_of(bot: FrozenBot) -> str | None:
    if "main" not in bot.details:
        return None
    main = Path(bot.details["main"])
    return next((f"./{path}" for path in (Path("bots", main.name), main) if path.is_file()), None)


def _with_old_settings(entrant: Entrant, old: FrozenBot) -> Entrant:
    if entrant.base != old.name:
        return entrant
    kept = {name: value for name, value in old.settings.items() if name in entrant.parameters}
    return entrant.with_settings({**kept, **entrant.settings})


def _side(bot: Entrant) -> Side:
    return Side(bot.name, bot.fingerprint, bot.code.digest, bot.settings, bot.code.repeatable)

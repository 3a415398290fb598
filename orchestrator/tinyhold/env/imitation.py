"""What a bot saw and did in stored games, as observations and actions of the Units environment."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.unit_actions import Transcriber
from core_ext.tinyhold.unit_arrays import Buffers
from core_ext.tinyhold.unit_rows import Rows
from core_ext.tinyhold.view import View
from orchestrator.bot_names import label_in
from orchestrator.errors import ArenaError
from orchestrator.explanations.listing import sides_of
from orchestrator.replay.stored import check_hash, map_games
from orchestrator.store.manifest import MANIFEST
from orchestrator.store.records import GameRow
from orchestrator.store.stored_run import StoredRun
from orchestrator.tinyhold.env.controls import of_seat
from orchestrator.tinyhold.env.units import MAX_ROWS, rows_for
from orchestrator.tinyhold.recordings.file import RecordingFile, recordings_in
from orchestrator.tinyhold.recordings.playhead import Playhead
from orchestrator.tinyhold.setups import engine_for
from orchestrator.tinyhold.wire import TICKS_PER_TURN
from orchestrator.tournament.options import check_range

# For each turn, the commands that were sent in it, or None if the engine's journal has them.
Turns = Iterator[list[object] | None]


class Steps(NamedTuple):
    """Successive turns of one game. The observations hold the masks too."""

    observations: dict[str, NDArray[Any]]
    actions: NDArray[np.int64]


class _Game(NamedTuple):
    view: View
    turns: Turns
    staged_commands: int = 0  # that a drill gave in the bot's name


@dataclass
class Demonstrations(Iterator[Steps]):
    """The counts are of the batches taken so far. An order is one command to one unit."""

    games: Iterable[_Game]
    rows: int | None
    planes: bool
    batch_size: int
    orders: int = 0
    expressed: int = 0

    def __post_init__(self) -> None:
        self._batches = chain.from_iterable(map(self._steps_of, self.games))

    def __next__(self) -> Steps:
        return next(self._batches)

    @property
    def inexpressible(self) -> float:
        """The share of orders that no action gives exactly."""
        return 1 - self.expressed / self.orders if self.orders else 0.0

    def _steps_of(self, game: _Game) -> Iterator[Steps]:
        view, per_side = game.view, self.rows or rows_for(game.view)
        rows = Rows(view, per_side)
        transcriber, size = Transcriber(rows, game.staged_commands), self.batch_size
        earlier_orders, earlier_expressed = self.orders, self.expressed
        while size == self.batch_size:
            buffers = Buffers(size, per_side, (view.height, view.width) if self.planes else None)
            actions, size = np.zeros((size, per_side, 4), np.int64), 0
            for sent in islice(game.turns, self.batch_size):
                view.update(True)
                buffers.write([rows], size)
                if sent is None:
                    transcriber.from_journal(actions[size])
                else:
                    transcriber.from_messages(sent, actions[size])
                size += 1
            self.orders = earlier_orders + transcriber.orders
            self.expressed = earlier_expressed + transcriber.expressed
            if size:
                yield Steps(of_seat(buffers.arrays, slice(size)), actions[:size])


def demonstrations(
    run: str | PathLike[str],
    bot: str | None = None,
    *,
    against: str | None = None,
    map: str | None = None,
    rows: int | None = None,
    planes: bool = False,
    batch_size: int = 256,
) -> Demonstrations:
    """`run` is a run, a recording, or a folder of recordings. Only a run needs `bot`."""
    check_range("`rows`", 1 if rows is None else rows, 1, MAX_ROWS)
    check_range("`batch_size`", batch_size, 1, 100_000)
    if ((path := Path(run).expanduser()) / MANIFEST).is_file():
        games = _stored(StoredRun(path), bot, against, map)
    elif against is None and map is None:
        games = _recorded(run, bot)
    else:
        raise ArenaError(f"`against` and `map` choose games of a run, and {run} is not one.")
    return Demonstrations(games, rows, planes, batch_size)


def _stored(
    run: StoredRun, bot: str | None, against: str | None, on: str | None
) -> Iterator[_Game]:
    if run.manifest.game != "tinyhold":
        raise ArenaError(f"{run.path} is a run of {run.manifest.game!r}, another game.")
    if bot is None:
        raise ArenaError(f"Name the bot to learn from: {', '.join(run.manifest.bots)}.")
    label, games = label_in(run, bot), run.game_columns(["bot_a", "bot_b", "score_a", "map"])
    chosen = sides_of(run, games.to_pandas(), label, against and label_in(run, against), on)
    stored = map_games(lambda *game: game, run, np.unique(chosen.index))
    return (
        _replayed(run, row, commands, slot)
        for row, commands in stored
        for slot, name in enumerate((row.bot_a, row.bot_b))
        if name == label
    )


def _replayed(run: StoredRun, row: GameRow, commands: bytes, slot: int) -> _Game:
    setup = run.setup_of(row)
    engine = engine_for(setup, commands)

    def turns() -> Turns:
        for tick in range(engine.tick + -engine.tick % TICKS_PER_TURN, row.ticks, TICKS_PER_TURN):
            engine.advance(tick)
            yield None
        engine.advance(row.ticks)
        check_hash(row, engine.state_hash)

    staged = setup.conditions.drill and engine_for(setup, commands, [slot]).take_commands(slot)
    return _Game(_view_of(engine, slot), turns(), len(staged or ()))


def _recorded(path: str | PathLike[str], bot: str | None) -> Iterator[_Game]:
    files = [RecordingFile(file) for file in recordings_in(path)]
    if not (own := [file for file in files if bot in (None, file.bot)]):
        served = ", ".join(sorted({file.bot for file in files}))
        raise ArenaError(f"A recording holds only the orders of the bot that was served: {served}.")
    return (_followed(Playhead(file)) for file in own)


def _followed(playhead: Playhead) -> _Game:
    turns = (list(map(playhead.with_our_ids, sent)) for sent in playhead.turns())
    return _Game(_view_of(playhead.engine, playhead.slot), turns)


def _view_of(engine: Engine, slot: int) -> View:
    if engine.players != 2:
        raise ArenaError("The environments are for games of two players, not of teams.")
    return View(engine, slot)

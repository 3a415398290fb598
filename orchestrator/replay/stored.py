"""Replays of a run's games, and the check that they still replay exactly."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote

from core_ext.pen import REFUSAL
from orchestrator.errors import ArenaError
from orchestrator.game import Game, Setup
from orchestrator.replay.facts import HasFacts, table_of
from orchestrator.replay.film import HasReplays
from orchestrator.replay.replay import Replay, verdict
from orchestrator.replay.review import HasReviews, Review
from orchestrator.replay.story import story_of
from orchestrator.store.records import GameRow, Record, drawn_entries
from orchestrator.system.processes import usable_cores

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from orchestrator.store.stored_run import StoredRun

T = TypeVar("T")
Stored = dict[str, Any]  # a game's row of a table
GAMES_AT_ONCE = 256


def replay_of(run: StoredRun, game_id: str) -> Replay:
    row = run.row(game_id)
    return _stored_replay(run, row, run.rows("commands", row.game_id).to_pylist()[0])


def replay_of_record(game: Game, setup: Setup, record: Record) -> Replay:
    errors = {seat.slot: seat.error for seat in record.seats if seat.error}
    logs = [entry for entry in record.logs.entries() if entry[2] != REFUSAL] if record.logs else []
    return _replay(game, setup, record.row, record.commands, errors, logs)


def errors_of(run: StoredRun, row: GameRow) -> dict[int, str]:
    """The slots whose bots failed, and why."""
    seats = run.rows("players", row.game_id).select(["slot", "error"]).to_pylist()
    return {seat["slot"]: seat["error"] for seat in seats if seat["error"]}


def review_of(run: StoredRun, row: GameRow, commands: bytes) -> Review:
    if run.setup_of(row).conditions.drill:
        raise ArenaError(
            f"Game {row.game_id} is a drill, which has a score and no loser. "
            "Watch it with `orchestrate replay`."
        )
    if not isinstance(run.game, HasReviews):
        raise ArenaError(f"The game {run.game.name} cannot explain its results.")
    review = run.game.review(run.setup_of(row), commands, row.ticks)
    check_hash(row, review.state_hash)
    return review


def map_games(
    work: Callable[[GameRow, bytes], T], run: StoredRun, positions: NDArray[np.int64]
) -> Iterator[T]:
    """Call `work` with the row and the commands of each game, in that order and on every core."""

    with ThreadPoolExecutor(usable_cores()) as pool:
        for start in range(0, len(positions), GAMES_AT_ONCE):
            games = _read(run, positions[start : start + GAMES_AT_ONCE], ["game_id", "commands"])
            yield from pool.map(lambda game: work(game[0], game[1].get("commands", b"")), games)


def page_path(run: Path, game_id: str, suffix: str = "") -> Path:
    return run / "replays" / f"{quote(game_id, safe='')}{suffix}.html"


def write_pages(run: StoredRun, game_ids: Collection[str]) -> None:
    """Write the pages that the report links to, skipping any game that cannot be replayed."""

    def write(row: GameRow, stored: Stored) -> None:
        with suppress(ArenaError, OSError):
            page = page_path(run.path, row.game_id)
            _stored_replay(run, row, stored).save_page(page, has_report=True)

    run.locate(game_ids)
    games = _read(run, run.positions_of(game_ids))
    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(lambda game: write(*game), games))


def _read(
    run: StoredRun, positions: NDArray[np.int64], columns: Sequence[str] | None = None
) -> list[tuple[GameRow, Stored]]:
    """Reading games together is much quicker than one by one."""

    def by_id(table: str, columns: Sequence[str] | None) -> dict[str, Stored]:
        batches = run.batches_at(table, positions, columns)
        return {row["game_id"]: row for batch in batches for row in batch.to_pylist()}

    games, stored = by_id("games", None), by_id("commands", columns)
    ids = run.game_columns(["game_id"])["game_id"].take(positions).to_pylist()
    return [(GameRow(**games[game_id]), stored.get(game_id, {})) for game_id in ids]


def _stored_replay(run: StoredRun, row: GameRow, stored: Stored) -> Replay:
    logs = run.rows("logs", row.game_id).select(["slot", "tick", "name", "value", "text"])
    entries = [
        (slot, tick, name, text or "" if number is None else number)
        for slot, tick, name, number, text in zip(*logs.to_pydict().values(), strict=True)
    ]
    entries += drawn_entries(stored.get("drawings"))  # format 1 lacks the column
    setup, commands = run.setup_of(row), stored.get("commands", b"")
    replay = _replay(run.game, setup, row, commands, errors_of(run, row), entries)
    return replace(replay, run=run.path)


def _replay(
    game: Game,
    setup: Setup,
    row: GameRow,
    commands: bytes,
    errors: dict[int, str],
    logs: Sequence[tuple[int, int, str, float | str]],
) -> Replay:
    if not isinstance(game, HasReplays):
        raise ArenaError(f"The game {game.name} has no replays.")
    film = game.film(setup, commands, row.ticks)
    check_hash(row, film.state_hash)
    sides, story, given = (row.bot_a, row.bot_b), None, None
    if isinstance(game, HasReviews) and not setup.conditions.drill:
        review = film.review or game.review(setup, commands, row.ticks)
        story = story_of(review, row, game.tick_seconds)
    if isinstance(game, HasFacts):
        facts = film.order_facts or game.facts("orders", setup, commands, row.ticks)
        given = table_of("orders", row, facts).select(["tick", "slot", "command", "fate"])
    return Replay(
        film,
        sides,
        f"{row.map}, seed {row.seed} · game {row.game_id}",
        verdict(sides, row.outcome, row.score_a),
        errors,
        logs,
        story,
        None if given is None else given.to_pydict(),
    )


def check_hash(row: GameRow, found: str) -> None:
    if found != row.state_hash:
        raise ArenaError(
            f"Game {row.game_id} replays to the hash {found}, not to the stored {row.state_hash}."
        )


def verify(run: StoredRun) -> Iterator[str | None]:
    """For each game: None if its commands lead to its stored hash, or else what is wrong."""

    def check(row: GameRow, commands: bytes | None) -> str | None:
        setup = run.setup_of(row)
        if commands is None:
            return f"Game {row.game_id} has no stored commands."
        try:
            check_hash(row, run.game.replay_hash(setup, commands, row.ticks))
        except ArenaError as error:
            return str(error) if row.game_id in str(error) else f"Game {row.game_id}: {error}"
        return None

    # Engines simulate without the GIL, so threads use every core.
    with ThreadPoolExecutor(usable_cores()) as pool:
        games = (GameRow(**row) for batch in run.batches("games") for row in batch.to_pylist())
        for commands in run.batches("commands", ["game_id", "commands"]):
            stored = dict(zip(*commands.to_pydict().values(), strict=True))
            rows = list(islice(games, len(commands)))
            yield from pool.map(check, rows, [stored.get(row.game_id) for row in rows])
        yield from (check(row, None) for row in games)

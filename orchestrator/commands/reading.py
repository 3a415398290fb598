"""The commands that read runs and play nothing."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from orchestrator.errors import ArenaError
from orchestrator.runs import load
from orchestrator.store.manifest import MANIFEST

if TYPE_CHECKING:
    from orchestrator.analysis.ratings import Ratings


def ratings(
    *sources: str | PathLike[str],
    anchor: str | None = None,
    map: str | None = None,
    variant: str | None = None,
    columns: str = "",
    csv: str | PathLike[str] | None = None,
    notify: Callable[[str], None] = warnings.warn,
) -> Ratings:
    """Rate the bots of runs, or of CSV or Parquet files. `notify` is told of skipped rows."""
    from orchestrator.analysis.files import write_csv
    from orchestrator.analysis.headings import Headings
    from orchestrator.analysis.ratings import rate
    from orchestrator.analysis.sources import read_sources, usual_anchor

    if not sources:
        raise ArenaError("Name a run or a results file to rate.")
    paths, headings = [Path(source) for source in sources], Headings.parse(columns)
    games = read_sources(paths, map, variant, headings, notify)
    is_unknown = anchor and not (games[["bot_a", "bot_b"]] == anchor).to_numpy().any()
    if anchor and is_unknown and (paths[0] / MANIFEST).exists():
        anchor = load(paths[0]).label(anchor)
    rated = rate(games, usual_anchor(paths, games) if anchor is None else anchor)
    if csv:
        write_csv(rated.full_table, Path(csv), headings)
    return rated


def save_replay(
    run: str | PathLike[str],
    game: str | None = None,
    *,
    out: str | PathLike[str] | None = None,
    at: Sequence[int] = (),
    size: int | None = None,
    area: tuple[int, int, int, int] | None = None,
) -> Path:
    """Write a game as a page, a GIF or a PNG. A recording stands for both `run` and `game`."""
    from orchestrator.replay.stored import page_path

    if game is not None:
        opened = load(run)
        found, path = opened.replay(game), page_path(opened.path, opened.row(game).game_id)
    elif Path(run).is_dir():
        raise ArenaError(f"Name a GAME of {Path(run)}, or one recording.")
    else:
        from orchestrator.tinyhold.playback.recording import Recording

        recording = Recording(Path(run))
        found, path = recording.replay(), recording.path.with_name(f"{recording.name}.html")
    return found.save(Path(out or path), at, size=size, area=area)


class Verification(NamedTuple):
    damage: list[str]  # of the files. If there is any, no game is replayed.
    games: int = 0  # that were replayed
    differing: Sequence[str] = ()  # what is wrong with each game that missed its hash
    lost_parts: Sequence[str] = ()  # which a run of format 1 may lack

    def __bool__(self) -> bool:
        """Whether the run is sound."""
        return not (self.damage or self.differing)


def verify(run: str | PathLike[str]) -> Verification:
    """Check a run's files, replay its games and check their hashes. No bot's code is executed."""
    from rich.console import Console
    from rich.progress import track

    from orchestrator.replay import stored
    from orchestrator.store.parts import part_path

    opened, console = load(run), Console(stderr=True)
    if damage := opened.faults():
        return Verification(damage)
    total = sum(len(batch) for batch in opened.batches("games", ["game_id"]))
    checks = track(
        stored.verify(opened),
        "Replaying",
        total,
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    lost = [part_path(opened.path, "games", n).name for gap in opened.gaps for n in gap]
    return Verification([], total, list(filter(None, checks)), lost)

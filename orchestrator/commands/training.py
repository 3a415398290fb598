"""`orchestrate train`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from orchestrator.commands.playing import run
from orchestrator.store.drafts import write_atomically
from orchestrator.text import inert, say
from orchestrator.tournament.options import MAX_SEEDS, check_range

if TYPE_CHECKING:
    from orchestrator.runs import Run
    from orchestrator.tinyhold.learning.training import Training

LINES = 20  # of progress, in a whole training
LONGEST_SILENCE = 30  # seconds
HARDEST = 3  # opponents in a line


class Trained(NamedTuple):
    folder: Path  # the bot's
    rating: Run | None  # its games on seeds that it has not trained on


def train(
    name: str,
    against: str | Sequence[str] | None = None,
    *,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    seeds: int = 100,
    maps: str | None = None,
    rules: str | None = None,
    online: bool = False,
    workers: int | None = None,
    notify: Callable[[str], None] = say,
) -> Trained:
    """Learn a TinyHold bot, write it to bots/NAME/ and rate it. It needs the extra `learn`.

    It trains for 5 minutes by default. `notify` is told what was written, even after Ctrl-C.
    """
    from orchestrator.tinyhold.env.games import DEFAULT_OPPONENT
    from orchestrator.tinyhold.learning.training import OPPONENTS, Training

    check_range("--seeds", seeds, 0, MAX_SEEDS)
    pool = OPPONENTS if against is None else against
    training = Training(name, pool, minutes, steps, seed, workers, maps, rules, online)
    try:
        _follow(training)
    except KeyboardInterrupt:
        _sum_up(training, notify)
        raise
    _sum_up(training, notify)
    if not seeds:
        return Trained(training.files.source.parent, None)
    bots = [name, *(training.others or [DEFAULT_OPPONENT])]
    rating = run(bots, maps, seeds, format="gauntlet", rules=rules, online=online, workers=workers)
    return Trained(training.files.source.parent, rating)


def _follow(training: Training) -> None:
    shown_share, shown_seconds = -1.0, 0.0
    for round_ in training.rounds():
        share, history = min(training.share_done, 1), training.history
        is_overdue = round_.seconds > shown_seconds + LONGEST_SILENCE
        if is_overdue or share >= min(shown_share + 1 / LINES, 1):
            shown_share, shown_seconds = share, round_.seconds
            recent = {name: history.recent(name) for name in training.opponents}
            won = sorted((wins / games, name) for name, (wins, games) in recent.items() if games)
            hardest = ", ".join(f"{rate:.0%} against {name}" for rate, name in won[:HARDEST])
            minutes, seconds = divmod(int(round_.seconds), 60)
            line = f"{share:4.0%} {minutes:3}:{seconds:02} {history.games:9,} games"
            print(inert(f"{line}  wins {hardest}" if won else line), file=sys.stderr)


def _sum_up(training: Training, notify: Callable[[str], None]) -> None:
    from orchestrator.tinyhold.learning.curves import curves_svg

    files, history = training.files, training.history
    if files.weights.exists():
        length = f"{history.games:,} games, {history.steps:,} steps"
        notify(f"Trained: {length}, {history.seconds / 60:.1f} minutes in all")
        notify(f"Bot:     {files.source.parent}")
    if history.games:
        write_atomically(files.curves, curves_svg(training.name, history))
        notify(f"Curves:  {files.curves}")

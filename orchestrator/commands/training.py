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
STAGES = 5  # of a training, after each of which the bot is kept and plays a few games
YARDSTICKS = ("expert", "master:level=5", "master")  # the same for every stage
STAGE_GAMES = 4 * len(YARDSTICKS)  # a league begins a newcomer with 4 against each built-in bot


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
    from orchestrator.tinyhold.learning.history import SELF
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
    history = training.history
    opponents = training.opponents([max(history.beaten, 1), history.level])
    bots = [name, *([other for other in opponents if other != SELF] or [DEFAULT_OPPONENT])]
    rating = run(bots, maps, seeds, format="gauntlet", rules=rules, online=online, workers=workers)
    return Trained(training.files.source.parent, rating)


def _follow(training: Training) -> None:
    shown_share, shown_seconds, stage = -1.0, 0.0, None
    for round_ in training.rounds():
        share, history = min(training.share_done, 1), training.history
        is_overdue = round_.seconds > shown_seconds + LONGEST_SILENCE
        if is_overdue or share >= min(shown_share + 1 / LINES, 1):
            shown_share, shown_seconds = share, round_.seconds
            recent = {name: history.recent(name) for name in training.opponents()}
            won = sorted((wins / games, name) for name, (wins, games) in recent.items() if games)
            hardest = ", ".join(f"{rate:.0%} against {name}" for rate, name in won[:HARDEST])
            minutes, seconds = divmod(int(round_.seconds), 60)
            line = f"{share:4.0%} {minutes:3}:{seconds:02} {history.games:9,} games"
            print(inert(f"{line}  wins {hardest}" if won else line), file=sys.stderr)
        reached = int(share * STAGES)
        if reached == STAGES or stage not in (None, reached):
            _keep_stage(training)
        stage = reached


def _keep_stage(training: Training) -> None:
    """Add the bot to the training's own league, where `web` shows how it plays."""
    from orchestrator.commands.league import League
    from orchestrator.store.league import is_league
    from orchestrator.tournament.bots.seats.host import generators_kept

    path, history = training.files.stages, training.history
    league = League(path)
    if not is_league(path):  # it keeps these, even if the training is resumed with others
        league.bots, league.maps = YARDSTICKS, training.maps
        league.rules, league.online = training.rules, training.online
    with generators_kept():  # which the trainer draws from too
        note = f"after {history.games:,} games and {history.seconds / 60:.1f} minutes"
        league.add(training.name, note=note)
        league.run(games=STAGE_GAMES, workers=0)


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
    if files.stages.exists():
        notify(f"Stages:  orchestrate web {files.stages}")
    if history.beaten:
        notify(f"Level:   it has passed master's level {history.beaten}")

"""`orchestrate train`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from orchestrator.cli import _options
from orchestrator.cli._stopping import INTERRUPTED
from orchestrator.text import inert

if TYPE_CHECKING:
    from orchestrator.tinyhold.learning.training import Training

LINES = 20  # of progress, in a whole training
LONGEST_SILENCE = 30  # seconds
HARDEST = 3  # opponents in a line


@click.command()
@click.argument("name")
@_options.list_option(
    "--against", "Python bots, and `self` for its earlier selves.  [default: built-in bots, self]"
)
@click.option("--minutes", type=float, metavar="N", help="How long to train in all.  [default: 5]")
@click.option("--steps", type=int, metavar="N", help="Train for so many steps instead.")
@click.option("--seed", type=int, metavar="S", help="The seed of the training.  [default: 1]")
@click.option(
    "--seeds", default=100, metavar="N", show_default=True, help="For the rating; 0 leaves it out."
)
@_options.maps_option
@click.option("--rules", metavar="FILE", help="Replace the game's rules.")
@click.option("--online", is_flag=True, help="Apply online play's delay and command budget.")
@click.option("--workers", type=int, metavar="N", help="Cores to use.  [default: every core]")
def train(seeds: int, **options: Any) -> None:
    """Learn a TinyHold bot, and write it to bots/NAME/.

    \b
        orchestrate train pupil --against expert --minutes 5

    It needs the extra `learn`. The same command resumes a training that was stopped, and a greater
    --minutes extends one. It ends with a rating on seeds that it has not trained on.
    """
    from orchestrator.store.drafts import write_atomically
    from orchestrator.tinyhold.learning.curves import curves_svg
    from orchestrator.tinyhold.learning.training import Training
    from orchestrator.tournament.options import MAX_SEEDS, check_range

    check_range("--seeds", seeds, 0, MAX_SEEDS)
    training = Training(**_options.given(options))
    files, is_interrupted = training.files, False
    try:
        _follow(training)
    except KeyboardInterrupt:
        is_interrupted = True
    if files.weights.exists():
        history = training.history
        length = f"{history.games:,} games, {history.steps:,} steps"
        click.echo(f"Trained: {length}, {history.seconds / 60:.1f} minutes in all")
        click.echo(inert(f"Bot:     {files.source.parent}"))
    if training.history.games:
        write_atomically(files.curves, curves_svg(training.name, training.history))
        click.echo(inert(f"Curves:  {files.curves}"))
    if is_interrupted:
        click.echo("The training was stopped. The same command resumes it.", err=True)
        raise click.exceptions.Exit(INTERRUPTED)
    if seeds:
        _rate(training, seeds)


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
            click.echo(inert(f"{line}  wins {hardest}" if won else line), err=True)


def _rate(training: Training, seeds: int) -> None:
    import orchestrator.runs
    from orchestrator.cli._tournament import show_results
    from orchestrator.tinyhold.env.games import DEFAULT_OPPONENT

    run = orchestrator.runs.run(
        [training.name, *(training.others or [DEFAULT_OPPONENT])],
        training.maps,
        seeds,
        format="gauntlet",
        rules=training.rules,
        online=training.online,
        workers=training.workers,
    )
    games = run.games
    is_first = games["bot_a"] == training.name
    scores = games["score_a"].where(is_first, 1 - games["score_a"])
    opponents = games["bot_b"].astype(str).where(is_first, games["bot_a"].astype(str))
    click.echo("\nOn seeds that it has not trained on:")
    for opponent, each in scores.groupby(opponents):
        wins, draws, losses = ((each == score).sum() for score in (1, 0.5, 0))
        counts = f"{wins} wins, {draws} draws, {losses} losses"
        click.echo(inert(f"  {wins / len(each):6.1%} won against {opponent}: {counts}"))
    click.echo()
    show_results(run.path, with_report=True)

"""`orchestrate train`."""

from typing import Any

import click

import orchestrator
from orchestrator.cli import _options
from orchestrator.cli._playing import conclude


@click.command()
@click.argument("name")
@_options.list_option(
    "--against",
    "Python and native bots, `levels` for master's levels in turn, and `self` for its earlier "
    "selves.  [default: expert,levels]",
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
def train(name: str, **options: Any) -> None:
    """Learn a TinyHold bot, and write it to bots/NAME/.

    \b
        orchestrate train pupil --against expert --minutes 5

    It needs the extra `learn`. The same command resumes a training that was stopped, and a greater
    --minutes extends one. It ends with a rating on seeds that it has not trained on.
    """
    try:
        trained = orchestrator.train(name, **_options.given(options))
    except KeyboardInterrupt:
        click.echo("The training was stopped. The same command resumes it.", err=True)
        raise
    if trained.rating:
        conclude(trained.rating.findings(), as_json=False)

from collections.abc import Sequence

import click

import orchestrator
from orchestrator.errors import ArenaError
from orchestrator.text import inert

MAX_NAMED = 20


@click.command()
@click.argument("run")
@click.pass_context
def verify(ctx: click.Context, run: str) -> None:
    """Check a run's files, replay its games and check their hashes.

    No bot's code is executed. The exit status is 1 if a file is damaged or a game differs.
    """
    found = orchestrator.verify(run)
    if found.damage:
        raise ArenaError("\n".join(_first_of(found.damage)))
    for fault in _first_of(found.differing):
        click.echo(inert(fault))
    sound = found.games - len(found.differing)
    click.echo(f"{sound:,} of {found.games:,} games replay to their stored hashes.")
    if gaps := found.lost_parts:
        click.echo(
            f"The run lacks {', '.join(gaps[:MAX_NAMED])}. Unless it was resumed after that loss, "
            "games are missing, and resuming it plays them again."
        )
    ctx.exit(not found)


def _first_of(faults: Sequence[str]) -> list[str]:
    more = len(faults) - MAX_NAMED
    return [*faults[:MAX_NAMED]] + [f"And {more:,} more."] * (more > 0)

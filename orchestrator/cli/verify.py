import click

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
    from rich.console import Console
    from rich.progress import track

    from orchestrator.replay import stored
    from orchestrator.runs import load
    from orchestrator.store.parts import part_path

    opened, console = load(run), Console(stderr=True)
    if damage := opened.faults():
        raise ArenaError("\n".join(_first_of(damage)))
    total = sum(len(batch) for batch in opened.batches("games", ["game_id"]))
    checks = track(
        stored.verify(opened),
        "Replaying",
        total,
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    faults = list(filter(None, checks))
    for fault in _first_of(faults):
        click.echo(inert(fault))
    click.echo(f"{total - len(faults):,} of {total:,} games replay to their stored hashes.")
    if gaps := [part_path(opened.path, "games", n).name for gap in opened.gaps for n in gap]:
        click.echo(
            f"The run lacks {', '.join(gaps[:MAX_NAMED])}. Unless it was resumed after that loss, "
            "games are missing, and resuming it plays them again."
        )
    ctx.exit(bool(faults))


def _first_of(faults: list[str]) -> list[str]:
    more = len(faults) - MAX_NAMED
    return faults[:MAX_NAMED] + [f"And {more:,} more."] * (more > 0)

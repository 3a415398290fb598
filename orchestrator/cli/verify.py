import click

from orchestrator.text import inert

MAX_NAMED = 20


@click.command()
@click.argument("run")
@click.pass_context
def verify(ctx: click.Context, run: str) -> None:
    """Replay a run's games and check their hashes.

    No bot's code is executed. The exit status is 1 if any game differs.
    """
    from rich.console import Console
    from rich.progress import track

    from orchestrator.replay import stored
    from orchestrator.runs import load
    from orchestrator.store.parts import part_path

    opened, console = load(run), Console(stderr=True)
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
    for fault in faults[:MAX_NAMED]:
        click.echo(inert(fault))
    if len(faults) > MAX_NAMED:
        click.echo(f"And {len(faults) - MAX_NAMED:,} more.")
    click.echo(f"{total - len(faults):,} of {total:,} games replay to their stored hashes.")
    if gaps := [part_path(opened.path, "games", n).name for gap in opened.gaps for n in gap]:
        click.echo(
            f"The run lacks {', '.join(gaps[:MAX_NAMED])}. Unless it was resumed after that loss, "
            "games are missing, and resuming it plays them again."
        )
    ctx.exit(bool(faults))

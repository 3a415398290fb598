from typing import Any

import click

import orchestrator
from orchestrator.text import inert


@click.command()
@click.argument("run")
@click.argument("game")
@click.argument("bot", required=False)
@click.option("--side", type=click.Choice(["a", "b"]), help="The side that BOT replaces.")
@click.option("--at", type=int, metavar="TICK", help="Stop there, and show the bot's attributes.")
@click.option("--pdb", is_flag=True, help="Open the debugger at --at, or in the first turn.")
@click.option("--profile", is_flag=True, help="Show where the bot's time goes.")
@click.pass_context
def debug(ctx: click.Context, /, **options: Any) -> None:
    """Play a stored game again with your edited bot.

    It has this terminal and no time-out, so print() and breakpoint() work. BOT can be left out
    if it is in bots/, here or in bots.toml. The opponent's code is executed as RUN froze it.
    """
    from orchestrator.debugging.orders import lines_of
    from orchestrator.replay.parting import end_alike
    from orchestrator.replay.replay import verdict

    _, before, now, sides, orders, page = orchestrator.debug(**options)
    for slot, output in now.output:  # of outside bots
        click.echo(inert(f"{now.seats[slot].bot} (slot {slot}) printed:\n{output.expandtabs()}"))
    failed = [seat for seat in now.seats if seat.error]
    for seat in failed:
        click.echo(inert(f"{seat.bot} (slot {seat.slot}) forfeited:\n{seat.error}"), err=True)
    for label, row in (("Before:", before), ("Now:", now.row)):
        result = verdict((row.bot_a, row.bot_b), row.outcome, row.score_a)
        same = row is now.row and end_alike(row, before)
        click.echo(inert(f"{label:8}{result}, at tick {row.ticks}{' (the same game)' * same}"))
    if (at := options["at"]) and now.row.ticks < at:
        click.echo(f"The game ended before tick {at}.")
    if page:
        for line in lines_of(orders, now, sides, page.with_suffix(".csv")):
            click.echo(inert(line))
        click.echo(inert(f"Replay: {page}"))
    ctx.exit(bool(failed))

"""A long tournament, with its memory over time: `python -m benchmarks.soak [GAMES]`."""

import tempfile

import click

import orchestrator
from benchmarks.lineup import BOTS_OPTION, FIRST_SEED
from benchmarks.watched import watch

GAMES_PER_SEED = 30


@click.command(help="Play a long round robin, and print the memory in use twice a minute.")
@click.argument("games", default=200_000)
@click.option("--max-ticks", default=36_000, help="Shorter games make a shorter soak.")
def main(games: int, max_ticks: int) -> None:
    seeds = -(-games // GAMES_PER_SEED)
    click.echo("| minutes | driver, MB | largest worker, MB |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as out:
        options = [BOTS_OPTION, f"--seeds={seeds}", f"--seed={FIRST_SEED}", "--out", out]
        for seconds, driver, worker in watch([*options, f"--max-ticks={max_ticks}"], every=30):
            click.echo(f"| {seconds / 60:.1f} | {driver:.0f} | {worker:.0f} |")
        played = orchestrator.load(out).games
    forfeits = (played["outcome"] == "forfeit").sum()
    click.echo(f"\n{len(played):,} games, {played['game_id'].nunique():,} ids, {forfeits} forfeits")


if __name__ == "__main__":
    main()

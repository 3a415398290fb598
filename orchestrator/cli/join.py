from pathlib import Path

import click

from orchestrator.cli._options import seed_option
from orchestrator.game import check_seed
from orchestrator.text import inert


@click.command()
@click.argument("server", metavar="HOST:PORT")
@click.argument("bot")
@click.option("--name", help="The player's name.  [default: the bot's]")
@click.option("--map", "arena", metavar="FILE", help="The server's arena.  [default: download it]")
@click.option("--seconds", type=click.FloatRange(0), metavar="S", help="Leave after this long.")
@seed_option
def join(
    server: str, bot: str, name: str | None, arena: str | None, seconds: float | None, seed: int
) -> None:
    """Let a Python bot play on a Tuxánci server."""
    from orchestrator.tournament.bots.single import python_bot
    from orchestrator.tuxanci.arenas import find_arena
    from orchestrator.tuxanci.game import GAME
    from orchestrator.tuxanci.net import joining

    address = joining.parse_address(server)
    check_seed(seed)
    source = None if arena is None else find_arena(arena)
    with python_bot(GAME, bot) as make_bot:
        player = make_bot(seed)
        click.echo(inert(f"Joining {address[0]}:{address[1]}. Ctrl-C leaves the game."))
        score = joining.join(
            address,
            player,
            name or Path(bot.partition(":")[0]).stem,
            arena=source,
            seconds=seconds,
            seed=seed,
            notify=lambda text: click.echo(inert(text)),
        )
    click.echo(f"Left with a score of {score}.")

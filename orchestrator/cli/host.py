from contextlib import ExitStack, suppress
from pathlib import Path

import click

from orchestrator.cli._options import seed_option
from orchestrator.text import inert


@click.command()
@click.option("--map", "arena", default="random-walls", metavar="NAME|FILE", show_default=True)
@click.option("--bots", default="hunter", metavar="A,B", show_default=True, help='"" for none.')
@click.option("--port", default=6800, type=click.IntRange(0, 65535), show_default=True)
@click.option(
    "--bind",
    default="127.0.0.1",
    metavar="ADDRESS",
    show_default=True,
    help="0.0.0.0 lets in other machines.",
)
@click.option(
    "--max-players",
    default=32,
    type=click.IntRange(1, 32),
    show_default=True,
    help="With the bots.",
)
@click.option("--name", default="tinyhold-arena", show_default=True, help="The server's name.")
@click.option("--rules", type=click.Path(path_type=Path), metavar="FILE", help="Numbers of items.")
@click.option("--master", metavar="HOST:PORT", help="A master server to be listed on.")
@seed_option
def host(
    arena: str,
    bots: str,
    port: int,
    bind: str,
    max_players: int,
    name: str,
    rules: Path | None,
    master: str | None,
    seed: int,
) -> None:
    """Run a Tuxánci server in real time, with bots as opponents."""
    from orchestrator.tournament.bots.naming import split_names
    from orchestrator.tournament.bots.single import python_bot
    from orchestrator.tuxanci.arenas import find_arena
    from orchestrator.tuxanci.game import GAME
    from orchestrator.tuxanci.net.door import LOOPBACK
    from orchestrator.tuxanci.net.hosting import Host
    from orchestrator.tuxanci.net.joining import parse_address
    from orchestrator.tuxanci.rules import load_rules

    with ExitStack() as loaded, suppress(KeyboardInterrupt):
        source = find_arena(arena, whole=True)
        players = []
        for bot in split_names(bots):
            make_bot = loaded.enter_context(python_bot(GAME, bot))
            players.append((Path(bot.partition(":")[0]).stem, make_bot(seed)))
        server = Host(
            source,
            seed,
            bots=players,
            address=(bind.strip() or LOOPBACK, port),
            rules=load_rules(rules),
            name=name,
            max_players=max_players,
            master=None if master is None else parse_address(master),
            notify=lambda text: click.echo(inert(text)),
        )
        where = "{}:{}".format(*server.address)
        click.echo(inert(f"Hosting {source.name} on {where}. Ctrl-C stops the server."))
        server.run()

"""The commands that speak Tuxánci's own network protocol."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from os import PathLike
from pathlib import Path

from orchestrator.game import check_seed
from orchestrator.text import say
from orchestrator.tournament.options import FIRST_SEED


def host(
    *,
    map: str = "random-walls",
    bots: str | Sequence[str] = "hunter",
    port: int = 6800,
    bind: str = "127.0.0.1",
    max_players: int = 32,
    name: str = "tinyhold-arena",
    rules: str | PathLike[str] | None = None,
    master: str | None = None,
    seed: int = FIRST_SEED,
    notify: Callable[[str], None] = say,
) -> None:
    """Run a server in real time, with bots as opponents, until Ctrl-C."""
    from orchestrator.tournament.bots.naming import split_names
    from orchestrator.tournament.bots.standalone import python_bot
    from orchestrator.tuxanci.arenas import find_arena
    from orchestrator.tuxanci.game import GAME
    from orchestrator.tuxanci.net.door import LOOPBACK
    from orchestrator.tuxanci.net.hosting import Host
    from orchestrator.tuxanci.net.joining import parse_address
    from orchestrator.tuxanci.rules import load_rules

    with ExitStack() as loaded, suppress(KeyboardInterrupt):
        source = find_arena(map, whole=True)
        players = []
        for bot in split_names(bots):
            make_bot = loaded.enter_context(python_bot(GAME, bot))
            players.append((Path(bot.partition(":")[0]).stem, make_bot(seed)))
        server = Host(
            source,
            seed,
            bots=players,
            address=(bind.strip() or LOOPBACK, port),
            rules=load_rules(None if rules is None else Path(rules)),
            name=name,
            max_players=max_players,
            master=None if master is None else parse_address(master),
            notify=notify,
        )
        where = "{}:{}".format(*server.address)
        notify(f"Hosting {source.name} on {where}. Ctrl-C stops the server.")
        server.run()


def join(
    server: str,
    bot: str,
    *,
    name: str | None = None,
    map: str | None = None,
    seconds: float | None = None,
    seed: int = FIRST_SEED,
    notify: Callable[[str], None] = say,
) -> int:
    """Let a Python bot play on the server at HOST:PORT, and return its score."""
    from orchestrator.tournament.bots.standalone import python_bot
    from orchestrator.tuxanci.arenas import find_arena
    from orchestrator.tuxanci.game import GAME
    from orchestrator.tuxanci.net import joining

    address = joining.parse_address(server)
    check_seed(seed)
    source = None if map is None else find_arena(map)
    with python_bot(GAME, bot) as make_bot:
        player = make_bot(seed)
        notify(f"Joining {address[0]}:{address[1]}. Ctrl-C leaves the game.")
        return joining.join(
            address,
            player,
            name or Path(bot.partition(":")[0]).stem,
            arena=source,
            seconds=seconds,
            seed=seed,
            notify=notify,
        )

"""Options that several commands share."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import click

from orchestrator.installed import DEFAULT_GAME
from orchestrator.tournament.options import FIRST_SEED, Limits

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, option: option(inner), options[::-1], command)


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _with_default(name: str, default: object, metavar: str, text: str) -> Decorator:
    return click.option(name, default=default, metavar=metavar, help=text, show_default=True)


def list_option(name: str, text: str) -> Decorator:
    """A comma-separated option. Repeats are joined, whereas click would keep only the last."""
    return click.option(
        name,
        metavar="A,B,...",
        help=text,
        multiple=True,
        callback=lambda _context, _option, lists: ",".join(lists) if lists else None,
    )


game_option = _with_default("--game", DEFAULT_GAME, "NAME", "The game to play.")
seed_option = _with_default("--seed", FIRST_SEED, "S", "The first seed.")
maps_option = list_option("--maps", "Names or files; see `orchestrate maps`.")
drill_option = click.option(
    "--drill",
    metavar="NAME",
    help="Play short staged games with a score; see `orchestrate drills`.",
)
teams_option = click.option("--teams", is_flag=True, help="Two copies of each bot to a side.")

# The arguments of `make_conditions`.
condition_options = together(
    click.option("--rules", metavar="FILE", help="Replace the game's rules."),
    click.option("--max-ticks", type=int, metavar="N", help="End a game as a draw at this tick."),
    teams_option,
    click.option("--online", is_flag=True, help="Apply online play's delay and command budget."),
    click.option("--realtime", is_flag=True, help="Keep the real clock."),
)

# The arguments of `Arena` and `Limits`.
arena_options = together(
    click.option("--out", metavar="DIR", help="A run to start, resume or extend.  [default: new]"),
    click.option(
        "--workers", type=int, metavar="N", help="0 plays in this process.  [default: every core]"
    ),
    click.option("--address", metavar="ADDR", help="An existing Ray cluster."),
    _with_default("--turn-timeout", Limits.turn_timeout, "SECONDS", "A slower turn forfeits."),
    _with_default("--memory-limit", Limits.memory_limit, "GB", "A bot that needs more forfeits."),
)

playing_options = together(maps_option, seed_option, game_option, condition_options, arena_options)

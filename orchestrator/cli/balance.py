"""`orchestrate balance`."""

from typing import Any

import click

import orchestrator
from orchestrator.cli import _options, _playing


@click.command()
@click.option(
    "--set",
    "changes",
    multiple=True,
    required=True,
    metavar="RULE=A,B",
    help="A rule and its values. Repeat it to play every combination.",
)
@_options.list_option("--bots", "The strategies.  [default: the game's own]")
@click.option("--seeds", type=int, metavar="N", help="Seeds per map and variant.  [default: 100]")
@_playing.json_option
@_options.playing_options
def balance(as_json: bool, **options: Any) -> None:
    """Play variants of the rules, and report what changed.

    \b
        orchestrate balance --set units.spearman.bonusDamage.archer=6,13

    Each variant is compared with the first; a lone one with the rules as they are.
    """
    _playing.play_study(orchestrator.balance, options, as_json)

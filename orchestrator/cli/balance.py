"""`orchestrate balance`."""

from typing import Any

import click

from orchestrator.cli import _options, _study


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
@_study.json_option
@_options.playing_options
def balance(as_json: bool, **options: Any) -> None:
    """Play variants of the rules, and report what changed.

    \b
        orchestrate balance --set units.spearman.bonusDamage.archer=6,13

    Each variant is compared with the first; a lone one with the rules as they are.
    """
    from orchestrator.studies.balancing.study import open_balance

    _study.conduct(open_balance(**_options.given(options)), options, as_json)

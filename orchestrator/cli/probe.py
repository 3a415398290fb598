"""`orchestrate probe`."""

from typing import Any

import click

import orchestrator
from orchestrator.cli import _options, _playing


@click.command()
@click.argument("bot", required=False)
@click.option("--minutes", type=float, metavar="N", help="How long to take.  [default: 3]")
@_options.list_option("--against", "The opponents to vary.  [default: the built-in bots]")
@click.option("--retest", metavar="RUN", help="Begin with its weaknesses. BOT may be left out.")
@_playing.json_option
@_options.playing_options
def probe(as_json: bool, **options: Any) -> None:
    """Search for the opponents and maps that beat BOT.

    \b
        orchestrate probe mine

    It tries the built-in bots with many settings, on maps of each kind and size, and confirms what
    it finds on fresh seeds.
    """
    _playing.play_study(orchestrator.probe, options, as_json)

"""`orchestrate ratings`."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import click

import orchestrator


@click.command()
@click.argument("sources", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--anchor", metavar="BOT", help="Hold this bot at 0.  [default: the mean is 0]")
@click.option("--map", metavar="NAME", help="Rate only the games on this map.")
@click.option("--variant", metavar="A", help="Of the rules, in a run of `orchestrate balance`.")
@click.option(
    "--columns",
    metavar="COLUMN=HEADING,...",
    multiple=True,
    help="The headings that a results file has for bot_a, bot_b, score_a, score_b and so on.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the ratings as JSON.")
@click.option("--csv", type=click.Path(path_type=Path), metavar="FILE", help="Also save them.")
def ratings(
    sources: tuple[Path, ...], columns: tuple[str, ...], as_json: bool, **options: Any
) -> None:
    """Rate the bots of runs or of results files.

    Each source is a run's folder, or a CSV or Parquet file with bot_a, bot_b and score_a.
    For a file with other headings, or with two scores of which the higher wins:

    \b
        --columns bot_a=home_team,bot_b=away_team,score_a=home_score,score_b=away_score
    """
    from rich.console import Console

    from orchestrator.report import terminal, wording
    from orchestrator.report.links import Links
    from orchestrator.report.ratings import overview

    tell = partial(click.echo, err=True)
    rated = orchestrator.ratings(*sources, columns=",".join(columns), notify=tell, **options)
    if as_json:
        click.echo(json.dumps(rated.records(), indent=2))
        for gap in wording.gaps(rated):
            tell(gap)
    else:
        terminal.show(overview(rated), Console(), Links())

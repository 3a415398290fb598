"""`orchestrate report`."""

import click

import orchestrator
from orchestrator.cli._playing import skip_last_collection
from orchestrator.text import inert


@click.command()
@click.argument("run")
def report(run: str) -> None:
    """Write a run's report again, and print its path."""
    skip_last_collection()
    click.echo(inert(str(orchestrator.write_report(orchestrator.load(run)))))

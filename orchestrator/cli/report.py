"""`orchestrate report`."""

import click

import orchestrator
from orchestrator.text import inert


@click.command()
@click.argument("run")
def report(run: str) -> None:
    """Write a run's report again, and print its path."""
    click.echo(inert(str(orchestrator.write_report(orchestrator.load(run)))))

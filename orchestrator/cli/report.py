"""`orchestrate report`."""

import click

from orchestrator.text import inert


@click.command()
@click.argument("run")
def report(run: str) -> None:
    """Write a run's report again, and print its path."""
    from orchestrator.analysis.report import write_report
    from orchestrator.store.run import load

    click.echo(inert(str(write_report(load(run)))))

"""`orchestrate report`."""

import click

from orchestrator.text import inert


@click.command()
@click.argument("run")
def report(run: str) -> None:
    """Write a run's report again, and print its path."""
    from orchestrator.analysis.report import write_report
    from orchestrator.runs import load

    opened = load(run)
    path = opened.findings().write_report() if opened.manifest.study else write_report(opened)
    click.echo(inert(str(path)))

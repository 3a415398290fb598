"""`orchestrate report`."""

import click

from orchestrator.text import inert


@click.command()
@click.argument("run")
def report(run: str) -> None:
    """Write a run's report again, and print its path."""
    from orchestrator.runs import load
    from orchestrator.studies.tournament.report import write_report
    from orchestrator.studies.tournaments import tournament_findings

    opened = load(run)
    findings = opened.findings() if opened.manifest.study else tournament_findings(opened)
    path = findings.write_report() if findings else write_report(opened)
    click.echo(inert(str(path)))

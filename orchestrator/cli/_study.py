"""How `tune`, `balance` and `probe` play, stop and show what they found."""

from __future__ import annotations

import json
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import click

from orchestrator.cli._stopping import INCOMPLETE, how_to_resume, status_of
from orchestrator.text import inert

if TYPE_CHECKING:
    from orchestrator.studies.study import Study

json_option = click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")


def conduct(opening: AbstractContextManager[Study], options: dict[str, Any], as_json: bool) -> None:
    from rich.console import Console

    from orchestrator.runs import Run

    with opening as study:
        if status := status_of(study.play(), study.arena, options):
            click.echo(inert(how_to_resume(study.arena, options)), err=True)
            raise click.exceptions.Exit(status)

    run = Run(study.arena.path)
    findings = run.findings()
    if as_json:
        click.echo(json.dumps(findings.summary(), indent=2, allow_nan=False))
    else:
        findings.show(Console())
    click.echo(inert(f"\nResults: {run.path}\nReport:  {findings.write_report()}"), err=as_json)
    if findings.is_blocked:
        raise click.exceptions.Exit(INCOMPLETE)

"""How `tune` and `balance` play, stop and show what they found."""

from __future__ import annotations

import json
from contextlib import AbstractContextManager
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol

import click

from orchestrator.cli._stopping import INCOMPLETE, how_to_resume, status_of
from orchestrator.text import inert

if TYPE_CHECKING:
    from rich.console import Console

    from orchestrator.tournament.arena import Arena


class Playable(Protocol):
    arena: Arena

    def play(self, console: Console) -> None: ...


json_option = click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")


def conduct(
    opening: AbstractContextManager[Playable], options: dict[str, Any], as_json: bool
) -> None:
    from rich.console import Console

    def play() -> None:
        import_module("orchestrator.studies.findings")  # slow, and Ray is still starting
        study.play(Console(stderr=True))

    with opening as study:
        if status := status_of(play, study.arena, options):
            click.echo(inert(how_to_resume(study.arena, options)), err=True)
            raise click.exceptions.Exit(status)
        run = study.arena.run()

    findings = run.findings()
    if as_json:
        click.echo(json.dumps(findings.summary(), indent=2, allow_nan=False))
    else:
        findings.show(Console())
    click.echo(inert(f"\nResults: {run.path}\nReport:  {findings.write_report()}"), err=as_json)
    if findings.is_blocked:
        raise click.exceptions.Exit(INCOMPLETE)

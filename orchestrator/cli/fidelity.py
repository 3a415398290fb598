"""`orchestrate fidelity`."""

from pathlib import Path

import click

import orchestrator
from orchestrator.cli._playing import show
from orchestrator.text import inert


@click.command()
@click.argument("recordings", nargs=-1)
@click.option("--rules", metavar="FILE", help="Simulate with this file's numbers under `arena`.")
@click.option(
    "--out",
    default="results/fidelity",
    type=click.Path(file_okay=False, path_type=Path),
    show_default=True,
    help="The folder for the report and the fitted rules.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def fidelity(recordings: tuple[str, ...], rules: str | None, out: Path, as_json: bool) -> None:
    """Hold the simulation against recorded games.

    RECORDINGS are files that `serve` wrote, or folders of them; by default results/recordings.
    """
    notes: list[str] = []
    found = orchestrator.fidelity(*recordings, rules=rules, out=out, notify=notes.append)
    show(found, as_json)
    for reason in found.skipped:
        click.echo(inert(f"Left out. {reason}"), err=True)
    for note in notes:
        click.echo(inert(note), err=as_json)

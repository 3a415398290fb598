"""`orchestrate fidelity`."""

import json
from pathlib import Path

import click

from orchestrator.text import digest, inert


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
    from rich.console import Console

    from orchestrator.tinyhold.recordings.fidelity.report import Fidelity

    found = Fidelity(recordings or "results/recordings", rules)
    if as_json:
        click.echo(json.dumps(found.summary(), indent=2))
    else:
        found.show(Console())
    for reason in found.skipped:
        click.echo(inert(f"Left out. {reason}"), err=True)
    out.mkdir(parents=True, exist_ok=True)
    (report := out / "report.txt").write_text(f"{found!r}\n", encoding="utf-8")
    click.echo(inert(f"The report holds no personal data: {report}"), err=as_json)
    if fitted := found.fitted_rules():
        text = json.dumps(fitted, indent=2) + "\n"
        (path := out / f"rules-{digest(text)[:8]}.json").write_text(text, encoding="utf-8")
        click.echo(inert(f"To play with the fitted numbers, add --rules {path}"), err=as_json)

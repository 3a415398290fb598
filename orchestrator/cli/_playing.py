"""What the commands that play games print when they end, and when they stop early."""

from __future__ import annotations

import atexit
import gc
import json
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from orchestrator.cli._options import given
from orchestrator.errors import ArenaError, Interrupted, Unfinished
from orchestrator.text import inert

if TYPE_CHECKING:
    from orchestrator.report.sections import Sections
    from orchestrator.studies.findings import Findings

INCOMPLETE = 3  # exit statuses
INTERRUPTED = 130

json_option = click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")


def show(found: Sections, as_json: bool) -> None:
    from rich.console import Console

    if as_json:
        click.echo(json.dumps(found.summary(), indent=2, allow_nan=False))
    else:
        found.show(Console())


def conclude(found: Findings, as_json: bool) -> None:
    show(found, as_json)
    click.echo(inert(f"\nResults: {found.run.path}"), err=as_json)
    click.echo(inert(f"Report:  {found.write_report()}"), err=as_json)


def play_study(study: Callable[..., Findings], options: dict[str, Any], as_json: bool) -> None:
    with resumable(options):
        found = study(**given(options))
    conclude(found, as_json)
    if found.is_blocked:
        raise click.exceptions.Exit(INCOMPLETE)


@contextmanager
def resumable(
    options: dict[str, Any], show_so_far: Callable[[Path], None] | None = None
) -> Iterator[None]:
    """If the run stops early, say how to finish it."""
    try:
        yield
    except Unfinished as error:
        raise ArenaError(f"{error}\n{how_to_resume(error.run, options)}") from None
    except Interrupted as stop:
        if show_so_far:
            show_so_far(stop.run)
        click.echo(inert(how_to_resume(stop.run, options)), err=True)
        raise


def how_to_resume(run: Path, options: dict[str, Any]) -> str:
    out = ["--out", str(run)] if options["out"] is None else []
    return f"To finish the run:\n  {shlex.join(['orchestrate', *sys.argv[1:], *out])}"


def skip_last_collection() -> None:
    """Python takes a third of a second to free the objects of pandas and matplotlib as it exits.

    This is not for commands that run a user's code, whose open files might then not be flushed.
    """
    atexit.register(gc.freeze)

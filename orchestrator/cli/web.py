"""`orchestrate web`."""

import os
import signal

import click

import orchestrator
from orchestrator.cli._playing import INTERRUPTED
from orchestrator.commands.pages import PORT, REPLAYS
from orchestrator.store.league import LEAGUE_FOLDER
from orchestrator.text import inert


@click.command()
@click.argument("run", default=str(LEAGUE_FOLDER))
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=f"On 127.0.0.1; 0 takes any free one.  [default: {PORT}]",
)
@click.option("--open", "launch", is_flag=True, help="Open the first page in a browser.")
@click.option("--export", "folder", metavar="DIR", help="Write a static site, and serve nothing.")
@click.option("--with-source", is_flag=True, help="Export the bots' source and tracebacks too.")
@click.option(
    "--replays",
    type=click.IntRange(0),
    metavar="N",
    help=f"The most replays to export.  [default: {REPLAYS}]",
)
def web(
    run: str,
    port: int | None,
    launch: bool,
    folder: str | None,
    with_source: bool,
    replays: int | None,
) -> None:
    """Serve a run's live pages, or export them.

    RUN is any run, finished or being played, and by default results/league.
    """
    if folder is None and (with_source or replays is not None):
        raise click.UsageError("--with-source and --replays are for --export.")
    if folder is not None and port is not None:
        raise click.UsageError("--export serves nothing, so it takes no --port.")
    if folder == "":
        raise click.UsageError("--export needs the name of a folder.")
    if folder is None:
        _serve(run, PORT if port is None else port, launch)
        return
    most = REPLAYS if replays is None else replays
    first = orchestrator.export_pages(run, folder, with_source=with_source, replays=most)
    click.echo(inert(f"Exported {'with' if with_source else 'without'} the bots' source: {first}"))
    if launch:
        click.launch(first.resolve().as_uri())


def _serve(run: str, port: int, launch: bool) -> None:
    with orchestrator.serve_pages(run, port=port) as address:
        try:
            click.echo(inert(f"Serving {run} at {address} until Ctrl-C."))
            if launch:
                click.launch(address)
            while True:
                signal.pause()
        except KeyboardInterrupt:
            # Nothing is being written, so there is no reason to wait for a slow page.
            os._exit(INTERRUPTED)

"""`orchestrate web`."""

import os
import signal
from pathlib import Path

import click

from orchestrator.cli._stopping import INTERRUPTED
from orchestrator.errors import ArenaError
from orchestrator.store.manifest import MANIFEST
from orchestrator.text import inert

DEFAULT_RUN = "results/league"
DEFAULT_PORT = 8600
DEFAULT_REPLAYS = 100


@click.command()
@click.argument("run", default=DEFAULT_RUN)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=f"On 127.0.0.1; 0 takes any free one.  [default: {DEFAULT_PORT}]",
)
@click.option("--open", "launch", is_flag=True, help="Open the first page in a browser.")
@click.option("--export", "folder", metavar="DIR", help="Write a static site, and serve nothing.")
@click.option("--with-source", is_flag=True, help="Export the bots' source and tracebacks too.")
@click.option(
    "--replays",
    type=click.IntRange(0),
    metavar="N",
    help=f"The most replays to export.  [default: {DEFAULT_REPLAYS}]",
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
    path = Path(os.path.expanduser(run))  # noqa: PTH111 (Path's raises for ~nobody)
    if not path.exists():
        raise ArenaError(_no_run(path))
    if folder is None:
        _serve(path, DEFAULT_PORT if port is None else port, launch)
    else:
        site = Path(os.path.expanduser(folder))  # noqa: PTH111
        _export(path, site, with_source, DEFAULT_REPLAYS if replays is None else replays)
        if launch:
            click.launch((site / "index.html").resolve().as_uri())


def _export(path: Path, site: Path, with_source: bool, replays: int) -> None:
    from rich.console import Console

    from orchestrator.web.export import export

    with Console(stderr=True).status("Exporting") as status:
        for count, _ in enumerate(export(path, site, with_source, replays), 1):
            status.update(f"Exporting: {count:,} pages written")
    source = "with" if with_source else "without"
    click.echo(inert(f"Exported {source} the bots' source: {site / 'index.html'}"))


def _serve(path: Path, port: int, launch: bool) -> None:
    from orchestrator.web.server import serving

    with serving(path, port) as address:
        try:
            click.echo(inert(f"Serving {path} at {address} until Ctrl-C."))
            if launch:
                click.launch(address)
            while True:
                signal.pause()
        except KeyboardInterrupt:
            # Nothing is being written, so there is no reason to wait for a slow page.
            os._exit(INTERRUPTED)


def _no_run(path: Path) -> str:
    runs = sorted(Path("results").glob(f"*/{MANIFEST}"), key=lambda found: found.stat().st_mtime)
    advice = ["Start a league with `orchestrate league add BOT`."] * (path == Path(DEFAULT_RUN))
    advice += [
        f"The newest run here opens with `orchestrate web {new.parent}`." for new in runs[-1:]
    ]
    return " ".join([f"There is no run {path}.", *advice])

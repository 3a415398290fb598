"""`orchestrate web`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from orchestrator.errors import ArenaError
from orchestrator.store.league import LEAGUE_FOLDER
from orchestrator.store.manifest import MANIFEST
from orchestrator.tournament.options import RESULTS

PORT = 8600
REPLAYS = 100


@contextmanager
def serve_pages(run: str | os.PathLike[str] = LEAGUE_FOLDER, *, port: int = PORT) -> Iterator[str]:
    """Serve the run's live pages for as long as the `with` block lasts. It gives their address."""
    path = _existing(run)
    from orchestrator.web.server import serving

    with serving(path, port) as address:
        yield address


def export_pages(
    run: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    with_source: bool = False,
    replays: int = REPLAYS,
) -> Path:
    """Write the run's pages as a static site, and return the path of the first."""
    path, site = _existing(run), _expanded(folder)
    from rich.console import Console

    from orchestrator.web.export import export

    with Console(stderr=True).status("Exporting") as status:
        for count, _ in enumerate(export(path, site, with_source, replays), 1):
            status.update(f"Exporting: {count:,} pages written")
    return site / "index.html"


def _expanded(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises for ~nobody)


def _existing(run: str | os.PathLike[str]) -> Path:
    if (path := _expanded(run)).exists():
        return path
    runs = sorted(RESULTS.glob(f"*/{MANIFEST}"), key=lambda found: found.stat().st_mtime)
    advice = ["Start a league with `orchestrate league add BOT`."] * (path == LEAGUE_FOLDER)
    advice += [
        f"The newest run here opens with `orchestrate web {new.parent}`." for new in runs[-1:]
    ]
    raise ArenaError(" ".join([f"There is no run {path}.", *advice]))

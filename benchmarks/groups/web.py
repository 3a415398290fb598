"""The live pages of a league with 500 versions and two million games, asked for over HTTP.

Each page is timed the first time that it is asked for, with another version or game each time.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import psutil

import orchestrator
from benchmarks.groups.league import make_league
from benchmarks.row import Row
from benchmarks.stored import make_run
from orchestrator.store.league import changing_league

LIMIT = 0.5  # seconds
SAMPLES = (2, 250, 480)  # versions
PAGES = {
    "the overview": "/",
    "the ratings": "/ratings",
    "two versions": "/versus?bot={bot}&against=mine-7",
    "a version": "/version?bot={bot}",
    "a diff": "/panel/diff?bot={bot}&against=mine-7",
    "all games": "/games?page={number}",
    "all games, longest first": "/games?order=longest&shortest=1&page={number}",
    "a version's losses": "/games?bot={bot}&result=loss",
    "a game": "/game?id={game}",
    "a replay": "/replay?id={game}",
}
# These load after their page.
PANELS = {
    "the chart of strength": "/panel/figure?id=strength&page={number}",
    "where two versions part": "/panel/partings?bot={bot}&against=mine-7",
    "two versions' accounts": "/panel/accounts?bot={bot}&against=mine-7",
    "the leaders' match-ups": "/panel/scores?page={number}",
    "a version's failures": "/panel/failures?bot={bot}",
    "how a version plays": "/panel/habits?bot={bot}",
    "the names that a version logs": "/panel/suggestions?bot={bot}",
    "games by a logged value": "/panel/listing?bot={bot}&log=gold&value=300",
    "ratings from a version's games": "/panel/selection?bot={bot}",
    "ratings from most games": "/panel/selection?shortest=3&page={number}",
    "a first look at why a version loses": "/panel/glance?bot={bot}",
    "`explain` of a game": "/panel/story?id={game}",
}


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        make_run(path := Path(folder))
        make_league(path)
        yield from pages_of(path)


def pages_of(path: Path) -> Iterator[Row]:
    ids = orchestrator.load(path).game_columns(["game_id"])["game_id"]
    samples = [{"number": n, "bot": f"mine-{n}", "game": ids[n * 4000].as_py()} for n in SAMPLES]
    command = [sys.executable, "-m", "orchestrator", "web", str(path), "--port", "0"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            host = urlsplit(server.stdout.readline().split()[-3]).netloc
            _get(host, "/")
            yield Row("From the command to the first page", time.perf_counter() - start, "s")
            for kind, addresses in (("Page", PAGES), ("Panel", PANELS)):
                for what, address in addresses.items():
                    slowest = max(_seconds(host, address.format(**s)) for s in samples)
                    yield Row(f"{kind}: {what}, slowest of 3", slowest, "s", at_most=LIMIT)
            yield from _while_explaining(host)
            yield _against_pandas(host, path)
            yield from _while_reading(host, path)
            yield Row(
                "The server's memory", psutil.Process(server.pid).memory_info().rss / 1e9, "GB"
            )
        finally:
            server.kill()


def _against_pandas(host: str, path: Path) -> Row:
    ours, start = _seconds(host, "/games?bot=mine-333"), time.perf_counter()
    pd.read_parquet(
        path / "games", filters=[[(side, "==", "mine-333")] for side in ("bot_a", "bot_b")]
    )
    theirs = time.perf_counter() - start
    what = "The page of a version's games, against pandas only reading them"
    return Row(what, theirs / ours, "×", at_least=1, detail=f"{theirs:.2f} s and {ours:.2f} s")


def _while_explaining(host: str) -> Iterator[Row]:
    with ThreadPoolExecutor() as pool:
        explaining, times = pool.submit(_seconds, host, "/panel/explanation?bot=mine-300"), []
        while not wait([explaining], 0.5).done:
            times.append(_seconds(host, "/version?bot=mine-2"))
    yield Row("Panel: `explain` of a version", explaining.result(), "s")
    yield Row("Page: the slowest meanwhile", max(times, default=0), "s", at_most=LIMIT)


def _while_reading(host: str, path: Path) -> Iterator[Row]:
    """Any change makes the server fit the ratings again, as new games do."""
    before = json.loads(_get(host, "/state"))["edition"]
    times: list[float] = []
    with changing_league(path) as record:
        record.members[-1].note += "changed"
    start = time.perf_counter()
    while json.loads(_get(host, "/state"))["edition"] == before:
        times += [_seconds(host, page) for page in ("/", f"/version?bot=mine-{400 + len(times)}")]
    yield Row("From a change to the new standings", time.perf_counter() - start, "s")
    yield Row("Page: the slowest meanwhile", max(times, default=0), "s", at_most=LIMIT)


def _seconds(host: str, address: str) -> float:
    start = time.perf_counter()
    _get(host, address)
    return time.perf_counter() - start


def _get(host: str, address: str) -> bytes:
    connection = HTTPConnection(host)
    connection.request("GET", address)
    with connection.getresponse() as answer:
        content = answer.read()
    connection.close()
    assert answer.status == 200, content
    return content

"""Runs `orchestrate` as a user would, while sampling its memory."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

ORCHESTRATE = [str(Path(sys.executable).with_name("orchestrate"))]


class Sample(NamedTuple):
    seconds: float
    driver_mb: float
    worker_mb: float  # of the largest Ray worker


def watch(options: list[str], every: float) -> Iterator[Sample]:
    started = time.monotonic()
    with subprocess.Popen([*ORCHESTRATE, *options], stdout=subprocess.DEVNULL) as process:
        driver = psutil.Process(process.pid)
        while process.poll() is None:
            with suppress(psutil.Error):
                workers = [megabytes(p) for p in driver.children(True) if "ray::" in p.name()]
                yield Sample(time.monotonic() - started, megabytes(driver), max(workers, default=0))
            with suppress(subprocess.TimeoutExpired):
                process.wait(every)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)


def megabytes(process: psutil.Process) -> float:
    return process.memory_info().rss / 1e6

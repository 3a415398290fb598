"""What runs in a Ray worker: one supervisor, kept from batch to batch."""

import pickle
import threading
import time
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import ray

import core_ext
from orchestrator.errors import ArenaError
from orchestrator.installed import load_game
from orchestrator.text import digest
from orchestrator.tournament.options import Limits
from orchestrator.tournament.workers.messages import Reply
from orchestrator.tournament.workers.supervisor import Supervisor

IDLE_SECONDS = 5.0  # without a batch, after which the bots' process is closed

_lock = threading.Lock()
_supervisors: dict["Job", Supervisor] = {}
_idle_timer: threading.Timer | None = None


class Job(NamedTuple):
    token: str  # new for each run
    game: str
    limits: Limits
    cwd: str


def core_version(game: str) -> str:
    return f"{_RELEASE} (simulation {load_game(game).sim_version}, core {_CORE})"


def _core_digest() -> str:
    """Of the sources, which unlike the binaries are the same on every kind of machine."""
    sources = sorted(Path(core_ext.__file__).parent.rglob("*.p[yx][xd]"))
    return digest(*(path.read_text(encoding="utf-8") for path in sources))[:8]


def play_batch(payload: bytes, codes: Mapping[str, Any]) -> Reply | ArenaError:
    global _idle_timer
    started = time.process_time()
    job, tasks = pickle.loads(payload)
    if _idle_timer:
        _idle_timer.cancel()
    if job not in _supervisors:
        _close()
    with _lock:
        supervisor = _supervisors.setdefault(job, Supervisor(job.game, job.limits, job.cwd))
        try:
            reply = supervisor.play(tasks, lambda code: ray.get(codes[code]))
        except ArenaError as error:
            return error
        finally:
            _idle_timer = threading.Timer(IDLE_SECONDS, _close)
            _idle_timer.daemon = True
            _idle_timer.start()
    share = (time.process_time() - started) / len(reply.results)
    for index, result in enumerate(reply.results):
        if not isinstance(result, str):
            row = result.row._replace(cpu_seconds=result.row.cpu_seconds + share)
            reply.results[index] = result._replace(row=row)
    return reply


def _close() -> None:
    with _lock:
        while _supervisors:
            _supervisors.popitem()[1].close()


_RELEASE = version("tinyhold-arena")
_CORE = _core_digest()

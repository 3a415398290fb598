"""Whose fault it is when the process that both sides share runs out of memory."""

import gc
import mmap
import sys
from pathlib import Path

from orchestrator.game import Played


def ran_out(error: str | None) -> bool:
    return "MemoryError" in (error or "")


def hoarder(played: Played, seated: tuple[list[object], ...], limit_gb: float) -> int | None:
    """The side that left its opponent less than half, if any. Empties its list of `seated` bots."""
    short = {slot % 2 for slot, seat in enumerate(played.seats) if ran_out(seat.error)}
    if len(short) != 1 or sys.platform != "linux":
        return None
    other, before = 1 - short.pop(), _bytes_in_use()
    seated[other].clear()
    return other if before - _bytes_in_use() > limit_gb * 2**30 / 2 else None


def _bytes_in_use() -> int:
    gc.collect()
    return int(Path("/proc/self/statm").read_bytes().split()[0]) * mmap.PAGESIZE

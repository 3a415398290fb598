"""Sharing memory with another process, and limiting this one's."""

import mmap
import os
import resource
import tempfile
import weakref
from contextlib import suppress
from typing import Self


class SharedMemory(mmap.mmap):
    """Another process can map `descriptor`, which stays open for as long as this object lives."""

    descriptor: int

    def __new__(cls, size: int) -> Self:
        if hasattr(os, "memfd_create"):
            descriptor = os.memfd_create("arena")
        else:
            descriptor, name = tempfile.mkstemp()
            os.unlink(name)  # noqa: PTH108
        os.ftruncate(descriptor, size)
        memory = super().__new__(cls, descriptor, size)
        memory.descriptor = descriptor
        weakref.finalize(memory, os.close, descriptor)
        return memory


def limit_memory(gigabytes: float | None) -> None:
    """Beyond the limit, allocating fails with MemoryError on Linux. None lifts it."""
    _, hard = resource.getrlimit(resource.RLIMIT_DATA)
    soft = hard if gigabytes is None else int(gigabytes * 2**30)
    with suppress(ValueError):  # a lower limit is in force, or the system has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))

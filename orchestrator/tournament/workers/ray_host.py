"""A process that holds a private Ray, and ends all of it as soon as its standard input closes.

Left to itself, Ray takes a second to stop, and a killed driver leaves its agents and files behind.
"""

import os
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import NoReturn

import psutil

OBJECT_STORE_BYTES = 512 << 20


def main(folder: str, cpus: str, answer: str) -> None:
    threading.Thread(target=_end_with_driver, args=[folder]).start()

    import ray
    from ray._private.node import Node

    # The dashboard asks cloud metadata addresses where it is, even when it is turned off.
    Node.start_api_server = lambda *_, **__: None  # type: ignore[method-assign]
    # The autoscaler's monitor and the log monitor have nothing to do here but delay the start.
    Node.start_monitor = Node.start_log_monitor = lambda *_: None  # type: ignore[method-assign]
    with os.fdopen(int(answer), "w") as driver:
        os.set_inheritable(driver.fileno(), False)
        ray.init(
            address="local",
            num_cpus=int(cpus),
            num_gpus=0,
            object_store_memory=OBJECT_STORE_BYTES,
            include_dashboard=False,
            log_to_driver=False,
            _temp_dir=folder,
        )
        print(ray.get_runtime_context().gcs_address, file=driver)
    signal.pause()


def _stragglers() -> Iterator[psutil.Process]:
    """A worker that Ray started just as it was killed has lost its parent, but not our session."""
    for process in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            ours = process.pid != os.getpid() and os.getsid(process.pid) == os.getpid()
            if ours and process.status() != psutil.STATUS_ZOMBIE:
                yield process


def _end_with_driver(folder: str) -> NoReturn:
    os.read(0, 1)
    processes = psutil.Process().children(recursive=True)
    while processes:
        for process in processes:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(processes, timeout=0.05)
        processes = list(_stragglers())
    shutil.rmtree(folder, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)
    raise SystemExit


if __name__ == "__main__":
    main(*sys.argv[1:])

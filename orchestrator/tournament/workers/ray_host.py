"""A process that holds a private Ray. Its guard kills all of Ray's processes at once.

Left to itself, Ray takes a second to stop, and a killed driver leaves its agents and files behind.
"""

import os
import signal
import sys

from orchestrator.tournament.workers.ray_private import override

OBJECT_STORE_BYTES = 512 << 20


def main(folder: str, cpus: str, answer: str) -> None:
    import ray
    from ray._private.node import Node

    # The dashboard asks cloud metadata addresses where it is, even when it is turned off.
    override(Node, "start_api_server", _do_nothing)
    # The autoscaler's monitor and the log monitor have nothing to do here but delay the start.
    override(Node, "start_monitor", _do_nothing)
    override(Node, "start_log_monitor", _do_nothing)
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


def _do_nothing(*_: object, **__: object) -> None:
    pass


if __name__ == "__main__":
    main(*sys.argv[1:])

"""A process that holds a private Ray. Its guard kills all of Ray's processes at once.

Left to itself, Ray takes a second to stop, and a killed driver leaves its agents and files behind.
"""

import os
import signal
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from orchestrator.tournament.workers.ray_private import override

OBJECT_STORE_BYTES = 512 << 20
# The raylet would wait a second or two for the dashboard's agent, which has nothing to do here. It
# insists on some process, so it gets one that ends with it. A port of -1 is one that is not in use.
NO_AGENT = [
    "--dashboard_agent_command=cat",
    "--dashboard_agent_listen_port=-1",
    "--metrics-agent-port=-1",
    "--metrics_export_port=-1",
]


def main(folder: str, cpus: str, answer: str) -> None:
    import ray
    from ray._private import services, utils
    from ray._private.node import Node

    # The dashboard asks cloud metadata addresses where it is, even when it is turned off.
    override(Node, "start_api_server", _do_nothing)
    # The autoscaler's monitor and the log monitor have nothing to do here but delay the start.
    override(Node, "start_monitor", _do_nothing)
    override(Node, "start_log_monitor", _do_nothing)
    override(services, "start_ray_process", partial(_without_agent, services.start_ray_process))
    # This would import all that the dashboard needs, only to see whether it is installed.
    override(utils, "get_dashboard_dependency_error", ImportError)
    start_raylet = Node.start_raylet

    def start_and_wait(node: Node, *arguments: Any, **options: Any) -> None:
        """Ray itself looks only once a second whether the raylet is up."""
        start_raylet(node, *arguments, **options)
        services.wait_for_node(node.gcs_address, node.plasma_store_socket_name)

    override(Node, "start_raylet", start_and_wait)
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
            _system_config={"enable_pipe_based_agent_to_parent_health_check": True},
        )
        print(ray.get_runtime_context().gcs_address, file=driver)
    signal.pause()


def _without_agent(
    start: Callable[..., object], command: list[str], kind: str, **options: object
) -> object:
    """Of two options with one name, the later one counts."""
    return start(command + NO_AGENT * (kind == "raylet"), kind, **options)


def _do_nothing(*_: object, **__: object) -> None:
    pass


if __name__ == "__main__":
    main(*sys.argv[1:])

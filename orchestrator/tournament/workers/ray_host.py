"""The only process of the driver that imports Ray. It holds a private Ray, or joins a cluster.

Ray reads most of its settings once, from the environment, and changes its process for good. In a
process of its own it gets exactly our settings, and a guard can end all of it at once.
"""

import logging
import os
import socket
import sys
from collections.abc import Mapping, Sequence
from multiprocessing.connection import Connection
from typing import Any

import ray
from ray.exceptions import NodeDiedError, ObjectLostError, RayError

OBJECT_STORE_BYTES = 512 << 20
WORKER_VARIABLES = {
    "PYTHONHASHSEED": "0",
    # Otherwise Ray would kill the guards, before they have ended their bots.
    "RAY_kill_child_processes_on_worker_exit": "false",
}


def play_games(game: str, version: str, *arguments: Any) -> tuple[str, str, bytes | str]:
    """A function of `__main__` is sent whole, so it runs even on a node without this package."""
    node = ray.get_runtime_context().get_node_id()
    address = ray.util.get_node_ip_address()  # type: ignore[no-untyped-call]
    name = f"{socket.gethostname()} ({address})"
    try:
        from orchestrator.installed import arena_version
        from orchestrator.tournament.workers.ray_worker import play_batch

        found = arena_version(game)
    except Exception as error:
        return node, name, f"it cannot load tinyhold-arena {version}: {error}"
    if found != version:
        return node, name, f"it has tinyhold-arena {found}, not {version}."
    return node, name, play_batch(node, *arguments)


class Client:
    """What the driver may call. It refers to objects and tasks by tickets of its own choice."""

    def __init__(self) -> None:
        self._references: dict[int, Any] = {}
        self._tasks: dict[tuple[float, frozenset[str]], Any] = {}

    def put(self, ticket: int, content: bytes) -> None:
        self._references[ticket] = ray.put(content)

    def submit(
        self,
        ticket: int,
        cpus: float,
        barred: frozenset[str],
        arguments: Sequence[object],
        objects: Mapping[str, int],
    ) -> None:
        if (cpus, barred) not in self._tasks:
            nodes = {"ray.io/node-id": f"!in({','.join(barred)})"} if barred else {}
            options: dict[str, Any] = {"max_retries": 0, "enable_task_events": False}
            remote = ray.remote(num_cpus=cpus, label_selector=nodes, **options)
            self._tasks[cpus, barred] = remote(play_games)
        references = {name: self._references[number] for name, number in objects.items()}
        self._references[ticket] = self._tasks[cpus, barred].remote(*arguments, references)

    def collect(self, tickets: Sequence[int], seconds: float) -> dict[int, object]:
        """What has ended: a result, a text if its worker failed, or None if its node was lost."""
        by_reference = {self._references[ticket]: ticket for ticket in tickets}
        ray.wait([*by_reference], timeout=seconds)
        ready, _ = ray.wait([*by_reference], num_returns=len(tickets), timeout=0)
        return {by_reference[done]: self._take(by_reference[done]) for done in ready}

    def drop(self, tickets: Sequence[int]) -> None:
        for ticket in tickets:
            self._references.pop(ticket, None)

    def cpus(self) -> dict[str, float]:
        """By node."""
        nodes = (node for node in ray.nodes() if node["Alive"])  # type: ignore[no-untyped-call]
        return {node["NodeID"]: cpus for node in nodes if (cpus := node["Resources"].get("CPU"))}

    def _take(self, ticket: int) -> object:
        try:
            return ray.get(self._references.pop(ticket))
        except (NodeDiedError, ObjectLostError):
            return None
        except RayError as error:
            return str(error)


def main(channel: str, address: str, cpus: str) -> None:
    driver = Connection(int(channel))
    os.set_inheritable(driver.fileno(), False)
    options: dict[str, Any] = {"runtime_env": {"env_vars": WORKER_VARIABLES}}
    if address == "local":
        os.environ.update(WORKER_VARIABLES)
        options = {
            "num_cpus": int(cpus),
            "num_gpus": 0,
            "resources": {"TPU": 0},  # if it found one, Ray would ask Google's metadata about it
            "object_store_memory": OBJECT_STORE_BYTES,
            "include_dashboard": False,
        }
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
    except Exception as error:
        sys.exit(str(error))
    client = Client()
    while True:
        method, arguments = driver.recv()
        if (answer := getattr(client, method)(*arguments)) is not None:
            driver.send(answer)


if __name__ == "__main__":
    main(*sys.argv[1:])

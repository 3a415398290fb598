"""Real Ray nodes, each with its own network, processes and files, and with no route out."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

import orchestrator
from orchestrator.tinyhold.map_files import encode_layout
from orchestrator.tinyhold.maps import find_map, make_layout
from tests.tournament.support import ORCHESTRATE, errors, orchestrate, rows, wait_until
from tests.wire.support import PROGRAMS

UNSHARE = ["unshare", "--net", "--mount", "--uts", "--pid", "--mount-proc", "--kill-child"]
RAY = str(Path(sys.executable).with_name("ray"))
HEAD = "10.77.0.1:6379"
OWN = "/dev/shm"  # each node mounts its own files here, where that hides no checkout

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not all(map(shutil.which, ["ip", "nsenter", "unshare"]))
        or subprocess.run([*UNSHARE, "true"], capture_output=True).returncode != 0,
        reason="needs iproute2 and the right to make namespaces",
    ),
]

BOT = """
import os, socket, subprocess, time
from pathlib import Path
from helper import Base

PAUSE = float(Path(__file__).with_name("pause.txt").read_text())

class Mine(Base):
    def on_start(self, view):
        super().on_start(view)
        if socket.gethostname().startswith("node"):
            assert not os.path.exists({driver!r})
            # A glob here would make the file part of the bot.
            assert b"secret" not in subprocess.check_output(["find", Path(__file__).parents[1]])
            if view.seed > 2:
                subprocess.run("touch ~/played", shell=True)
                time.sleep(PAUSE * (socket.gethostname() == "node3"))  # until it is killed
"""

START = f"""#!/bin/sh
echo started on $(hostname)
STRIDE=$(cat data/stride) exec {shlex.quote(sys.executable)} plain.py "$@" asyncio
"""
ENTRIES = """
free = { command = "./start {port} {key}", cwd = "mine" }
fixed = { command = "./start 27777 own", cwd = "mine", port = 27777 }
"""

# Ray finds its own address by looking up a route, by default the one to a public DNS server.
SITECUSTOMIZE = f"""
import sys
if "orchestrator.tournament.workers.child" not in sys.orig_argv:
    from ray._private import services
    services.get_node_ip_address.__defaults__ = ({HEAD!r},)
"""


class Node:
    def __init__(self, number, exits, head=None):
        self.address = f"10.77.0.{number}"
        # The node lasts as long as `cat`, which ends with this process at the latest.
        self._holder = exits.enter_context(
            subprocess.Popen([*UNSHARE, "cat"], stdin=subprocess.PIPE, cwd="/")
        )
        exits.callback(self.kill)
        self.pid = wait_until(psutil.Process(self._holder.pid).children)[0].pid
        wait_until(lambda: psutil.Process(self.pid).name() == "cat")
        # A Ray that finds this file does not ask cloud metadata addresses where it is.
        self.shell(f"""
            hostname node{number}; ip link set lo up; mount -t tmpfs none {OWN}
            echo {{}} > {OWN}/ray_bootstrap_config.yaml
        """)
        self.files = Path(f"/proc/{self.pid}/root{OWN}")
        (self.files / "sitecustomize.py").write_text(SITECUSTOMIZE)
        if head:
            link = f"ip link add v{number} netns {head.pid} type veth peer eth0 netns {self.pid}"
            subprocess.run(link.split(), check=True)
            head.shell(f"ip link set v{number} master eth0 up")
            self.shell(f"mount -t tmpfs none {Path.cwd()}")
        else:
            self.shell("ip link add eth0 address 02:00:00:00:00:01 type bridge")
        self.shell(f"ip addr add {self.address}/24 dev eth0; ip link set eth0 up")

    def command(self, *words, cwd="/"):
        settings = [f"{name}={OWN}" for name in ("HOME", "PYTHONPATH", "TMPDIR", "RAY_TMPDIR")]
        settings += ["RAY_USAGE_STATS_ENABLED=0"]
        settings += ["RAY_health_check_period_ms=1000", "RAY_health_check_failure_threshold=3"]
        settings += ["RAY_health_check_timeout_ms=3000", "RAY_AUTH_MODE=token", "RAY_AUTH_TOKEN=a1"]
        enter = ["nsenter", "--all", f"--target={self.pid}"]
        return [*enter, "env", f"--chdir={cwd}", *settings, *map(str, words)]

    def shell(self, script):
        subprocess.run(self.command("sh", "-ec", script), check=True, timeout=600)

    def start_ray(self, options):
        common = f"--node-ip-address={self.address} --object-store-memory=100000000 --num-gpus=0"
        self.shell(f"{RAY} start {common} {options} >/dev/null")

    def has_played(self):
        return (self.files / "played").exists()

    def kill(self):
        self._holder.kill()


@pytest.fixture
def dashboard():
    return False


@pytest.fixture
def cluster(dashboard):
    """A head that plays no games, and a function that adds a node."""
    with ExitStack() as exits:
        head = Node(1, exits)
        head.start_ray(f"--head --num-cpus=0 --include-dashboard={dashboard}")

        def join(number, version=None):
            node = Node(number, exits, head)
            if version:
                metadata = node.files / f"tinyhold_arena-{version}.dist-info"
                metadata.mkdir()
                (metadata / "METADATA").write_text(f"Name: tinyhold-arena\nVersion: {version}\n")
                entry_points = distribution("tinyhold-arena").read_text("entry_points.txt")
                (metadata / "entry_points.txt").write_text(entry_points)
            node.start_ray(f"--address={HEAD} --num-cpus=1")
            return node

        yield head, join


def test_a_cluster_without_a_shared_disk_plays_the_games_of_a_local_run(cluster):
    head, join = cluster
    Path("bots").mkdir()
    Path("bots/mine.py").write_text(BOT.format(driver=str(Path("bots").resolve())))
    Path("bots/helper.py").write_text("from tinyhold_bots.rush import Rush as Base")
    Path("bots/pause.txt").write_text("1000")
    Path("bots/secret.txt").touch()
    Path("rules.json").write_text('{"start": {"gold": 777}}')
    Path("own.json").write_bytes(encode_layout(make_layout(find_map("random-open-32"), 1, 2)))
    options = {"bots": "mine,random", "maps": "random-open-32,own.json", "rules": "rules.json"}
    options |= {"seeds": 10, "max-ticks": 600, "turn-timeout": 1000}
    command = [*ORCHESTRATE, *(f"--{key}={value}" for key, value in options.items())]
    subprocess.run([*command, "--workers=0", "--out=local"], check=True, capture_output=True)

    def drive(*words):
        return subprocess.Popen(
            head.command(*words, cwd=Path.cwd()), stderr=subprocess.PIPE, text=True
        )

    join(2, version="0.0.1")
    refused = drive(f"RAY_ADDRESS={HEAD}", *command, "--out=run")
    assert "No node of the cluster has" in refused.communicate(timeout=600)[1]
    assert refused.returncode == 1

    first = join(3)
    driver = drive(*command, "--address", HEAD, "--out=run")
    wait_until(first.has_played)
    late = join(4)
    wait_until(late.has_played)
    assert driver.poll() is None
    first.kill()
    messages = driver.communicate(timeout=600)[1]
    assert driver.returncode == 0, messages
    assert "node2 (10.77.0.2) is refused: it has tinyhold-arena 0.0.1" in messages
    assert not errors(orchestrator.load("run"))
    logs = [log for node in (head, late) for log in node.files.glob("ray/session_2*/logs/*.*")]
    assert logs
    assert not [log for log in logs if b"via external connectivity" in log.read_bytes()]
    assert rows(orchestrator.load("run")) == rows(orchestrator.load("local"))


def played_as_locally(head, *options):
    command = [*ORCHESTRATE, *options]
    subprocess.run([*command, "--workers=0", "--out=local"], check=True, capture_output=True)
    remote = head.command(*command, "--address=localhost:6379", "--out=run", cwd=Path.cwd())
    subprocess.run(remote, check=True, timeout=600)
    run = orchestrator.load("run")
    assert not errors(run)
    assert rows(run) == rows(orchestrator.load("local"))
    return run


def test_the_second_game_plays_on_a_cluster_too(cluster):
    head, join = cluster
    join(2)
    assert orchestrate("new", "mine", "--game=tuxanci").returncode == 0
    Path("rules.json").write_text('{"items": 1}')
    run = played_as_locally(
        head, "--game=tuxanci", "--bots=mine,hunter", "--seeds=3", "--rules=rules.json"
    )
    assert run.games.state_hash.nunique() == 6


def test_the_folders_of_command_bots_travel_to_every_node(cluster, monkeypatch):
    head, join = cluster
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    Path("mine/data").mkdir(parents=True)
    shutil.copy(PROGRAMS / "plain.py", "mine")
    Path("mine/data/stride").write_text("70")
    Path("mine/start").write_text(START)
    Path("mine/start").chmod(0o755)
    Path("bots.toml").write_text(ENTRIES)
    options = ["--bots=free,fixed,idle", "--maps=random-open-32", "--seeds=4", "--max-ticks=120"]
    join(2), join(3)
    run = played_as_locally(head, *options)
    assert run.games.state_hash.nunique() > 8  # more than the maps alone would give
    output = "".join(log.read_text() for log in Path("run/output").iterdir())
    assert set(re.findall(r"started on (\w+)", output)) == {"node2", "node3"}


@pytest.mark.skipif(not find_spec("aiohttp_cors"), reason="ray job submit needs ray[default]")
@pytest.mark.parametrize("dashboard", [True])
def test_a_submitted_job_uses_the_cluster(cluster):
    head, join = cluster
    join(2)
    Path("job/bots").mkdir(parents=True)
    Path("job/bots/mine.py").write_text(
        "import socket\nfrom orchestrator.tinyhold import Bot\nclass Mine(Bot):\n"
        "    def on_turn(self, view): raise ValueError(socket.gethostname())"
    )
    submit = [RAY, "job", "submit", "--address=http://127.0.0.1:8265", "--working-dir=job", "--"]
    play = [*ORCHESTRATE, "--bots=mine,idle", "--seeds=2", "--out", Path("run").resolve()]
    path = f"PATH={os.environ['PATH']}"
    subprocess.run(head.command(path, *submit, *play, cwd=Path.cwd()), check=True, timeout=600)
    assert [error.split()[-1] for error in errors(orchestrator.load("run"))["mine"]] == [
        "node2"
    ] * 4

"""Real Ray nodes, each with its own network, processes and files, and with no route out."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress
from functools import partial
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

import orchestrator
from orchestrator.tinyhold.map_files import encode_layout
from orchestrator.tinyhold.maps import find_map, make_layout
from tests.tournament.support import (
    ORCHESTRATE,
    errors,
    orchestrate,
    rows,
    stored,
    wait_until,
    write,
)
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
        if socket.gethostname() in ("node3", "node4"):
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
if "ray" in " ".join(sys.orig_argv):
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
        settings = [f"{name}={OWN}" for name in ("HOME", "TMPDIR", "RAY_TMPDIR")]
        settings += [f"PYTHONPATH={OWN}:{os.environ.get('PYTHONPATH', OWN)}"]
        settings += ["RAY_USAGE_STATS_ENABLED=0", "RAY_USAGE_STATS_REPORT_URL=nowhere"]
        settings += ["RAY_health_check_period_ms=1000", "RAY_health_check_failure_threshold=3"]
        settings += ["RAY_health_check_timeout_ms=3000", "RAY_AUTH_MODE=token", "RAY_AUTH_TOKEN=a1"]
        enter = ["nsenter", "--all", f"--target={self.pid}"]
        return [*enter, "env", f"--chdir={cwd}", *settings, *map(str, words)]

    def shell(self, script):
        subprocess.run(self.command("sh", "-ec", script), check=True, timeout=600)

    def start_ray(self, options, variables=""):
        common = f"--node-ip-address={self.address} --object-store-memory=100000000 --num-gpus=0"
        self.shell(f"{variables} {RAY} start {common} {options} >/dev/null")

    def install(self, package, version, entry_points=""):
        """Only its record, which hides that of the real one."""
        (record := self.files / f"{package.replace('-', '_')}-{version}.dist-info").mkdir()
        (record / "METADATA").write_text(f"Name: {package}\nVersion: {version}\n")
        (record / "entry_points.txt").write_text(entry_points)

    def drive(self, *words):
        command = self.command(*words, cwd=Path.cwd())
        return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)

    def processes(self, word):
        found = []
        for process in psutil.Process(self.pid).children(recursive=True):
            with suppress(psutil.Error):
                found += [process] * (word in " ".join(process.cmdline()))
        return found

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

        def join(number, prepare=lambda node: None):
            prepare(node := Node(number, exits, head))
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

    refused = head.drive(f"RAY_ADDRESS={HEAD}", *command, "--out=run")
    assert any("The cluster has no CPUs" in line for line in refused.stderr)
    entry_points = distribution("tinyhold-arena").read_text("entry_points.txt")
    join(2, lambda node: node.install("tinyhold-arena", "0.0.1", entry_points))
    assert "No node of the cluster is fit" in refused.stderr.read()
    assert refused.wait() == 1

    first = join(3)
    driver = head.drive(*command, "--address", HEAD, "--out=run")
    wait_until(lambda: first.has_played() or driver.poll() is not None)
    assert driver.poll() is None, driver.stderr.read()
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


@pytest.mark.usefixtures("in_git")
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
    nodes = join(2), join(3)
    run = played_as_locally(head, *options)
    assert run.games.state_hash.nunique() > 8  # more than the maps alone would give
    output = "".join(log.read_text() for log in Path("run/output").iterdir())
    assert set(re.findall(r"started on (\w+)", output)) == {"node2", "node3"}
    wait_until(lambda: not any(node.processes("plain.py") for node in nodes))
    wait_until(lambda: not any(any(node.files.glob("arena-games-*")) for node in nodes))


RUSH = "from tinyhold_bots.rush import Rush\nclass Mine(Rush): pass\n"
PICKY = {
    "bots/numeric.py": f"import numpy\n{RUSH}",
    "bots/moody.py": f"""import socket\n{RUSH}
if socket.gethostname() == "node2": Mine.on_turn = lambda self, view: None""",
    "direct/start": START,
    "bots.toml": """
        direct = { command = "dash start {port} {key}", cwd = "direct" }
        wrapped = { command = "./wrap {port} {key}", cwd = "direct" }
    """,
    "direct/wrap": '#!/bin/bash\nexec dash start "$@"',
    "direct/data/stride": "70",
}
CAUSES = {
    "numeric": r"it has numpy 1\.0, not numpy \d",
    "moody": "its first game differs there",
    "direct": r"it lacks dash \(",
    "wrapped": "its first game differs there(.|\n)*dash: not found",
}


@pytest.mark.skipif(not shutil.which("dash"), reason="needs dash")
@pytest.mark.usefixtures("in_git")
def test_a_node_that_is_unfit_for_a_bot_is_named_and_plays_only_the_others(cluster, monkeypatch):
    def spoil(node):
        node.install("numpy", "1.0")
        node.shell(f"ln -s /bin/bash /bin/cat {OWN}")
        node.start_ray = partial(node.start_ray, variables=f"PATH={OWN}")

    head, join = cluster
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    write(PICKY)
    shutil.copy(PROGRAMS / "plain.py", "direct")
    Path("direct/wrap").chmod(0o755)
    join(2, spoil)
    program = f"""if True:
        import sys, orchestrator, ray
        ray.init({HEAD!r})  # as in a notebook; the runs are given no address
        for bot in sys.argv[1:]:
            try:
                orchestrator.run([bot, "idle"], seeds=1, max_ticks=120, out=bot + "-run")
            except orchestrator.errors.ArenaError as error:
                print(error, file=sys.stderr)
    """
    driver = head.drive(sys.executable, "-c", program, *CAUSES, "rush")
    messages = driver.communicate()[1]
    for bot, cause in CAUSES.items():
        refusal = rf"node2 \(10.77.0.2\) gets no games of {bot}: {cause}"
        assert re.search(refusal, messages), messages
        assert f"No node of the cluster is fit to play {bot} against idle" in messages
    assert [stored(f"{bot}-run") for bot in (*CAUSES, "rush")] == [0, 0, 0, 0, 2]
    join(3)
    options = ["--bots=numeric,direct,idle,rush", "--maps=random-open-32", "--max-ticks=120"]
    played_as_locally(head, *options, "--seeds=2")
    assert "node2" not in Path("run/output/direct.log").read_text()


def autoscaling(nodes):
    """The settings of Ray's own local autoscaling cluster, whose class would run `ray stop`."""
    kinds = {"ray.head.default": (0, 0), "player": (1, nodes)}
    empty = ["initialization", "setup", "head_setup", "worker_setup"]
    empty += ["head_start_ray", "worker_start_ray"]
    provider = {"type": "fake_multinode", "gcs_address": HEAD, "use_node_id_as_ip": True}
    return {f"{name}_commands": [] for name in empty} | {
        "cluster_name": "test",
        "provider": provider | {"disable_node_updaters": True, "disable_launch_config_check": True},
        "head_node_type": "ray.head.default",
        "available_node_types": {
            name: {
                "resources": {"CPU": cpus, "object_store_memory": 10**8},
                "node_config": {},
                "min_workers": 0,
                "max_workers": most,
            }
            for name, (cpus, most) in kinds.items()
        },
        "max_workers": nodes,
        "upscaling_speed": 10,
        "idle_timeout_minutes": 0.1,
        "auth": {},
        "file_mounts": {},
        "cluster_synced_files": [],
    }


def test_an_autoscaling_cluster_grows_to_the_workers_and_loses_no_game_with_a_node(write_bot):
    flag = Path("slowly").resolve()
    bid = f"time.sleep((len(view.lots) == 5) * os.path.exists({str(flag)!r}))\nreturn 50"
    write_bot("slow", bid, "import os, time")
    options = ["--game=auction", "--bots=slow,even", "--seeds=200"]
    with ExitStack() as exits:
        head = Node(1, exits)
        (head.files / "cluster.json").write_text(json.dumps(autoscaling(5)))
        head.start_ray(
            f"--head --num-cpus=0 --include-dashboard=0 --autoscaling-config={OWN}/cluster.json",
            "RAY_FAKE_CLUSTER=1 AUTOSCALER_UPDATE_INTERVAL_S=1 RAY_enable_autoscaler_v2=0",
        )
        [own], sizes = head.processes("raylet/raylet"), []

        def added():
            raylets = [p for p in head.processes("raylet/raylet") if p != own]
            sizes.append(len(raylets))
            return raylets

        flag.touch()
        driver = head.drive(*ORCHESTRATE, *options, "--workers=2", "--address", HEAD, "--out=run")
        wait_until(lambda: len(added()) == 2 and stored("run") > 8, seconds=200)
        (lost := added()[0]).kill()
        wait_until(lambda: len(now := added()) == 2 and lost not in now)
        flag.unlink()
        wait_until(lambda: added() is None or driver.poll() is not None, seconds=200)
        assert driver.returncode == 0, driver.stderr.read()
        wait_until(lambda: not added())
    assert max(sizes) == 2
    games = orchestrator.load("run").games
    assert (len(games), games["game_id"].nunique()) == (400, 400)
    assert not errors(orchestrator.load("run"))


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

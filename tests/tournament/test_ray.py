"""The private Ray, and what becomes of a game that ends its worker."""

import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

import orchestrator
from tests.tournament.support import errors, write

pytestmark = pytest.mark.slow

# A network with a second address, which Ray could choose, but with no route out.
NETWORK = """
ip link set lo up; ip link add eth0 type bridge; ip addr add 10.77.0.1/24 dev eth0
ip link set eth0 up; exec "$@"
"""
ISOLATED = ["unshare", "--net", "sh", "-ec", NETWORK, "-"]
LOOPBACK = ("127.0.0.1", "::1", "::ffff:127.0.0.1")
PROGRAM = """
import os, grpc, psutil
import ray  # with its default settings, as in a program that uses Ray for something else
import orchestrator

orchestrator.run("mine,even", game="auction", seeds=20, out="run")
[server] = (p for p in psutil.Process().children(True) if p.name() == "gcs_server")
port = max(s.laddr.port for s in server.net_connections() if s.status == psutil.CONN_LISTEN)
ask = grpc.insecure_channel(f"127.0.0.1:{port}").unary_unary
try:
    ask("/ray.rpc.NodeInfoGcsService/GetAllNodeInfo")(b"", timeout=60)
except grpc.RpcError as error:
    print(error.code().name, ray.is_initialized(), [n for n in os.environ if "RAY_AUTH" in n])
"""


def without_probes(log):
    """An older Ray finds a free port by binding it on every address, but never listens there."""
    kept, bound = [], {}
    for line in log.splitlines():
        if not (call := re.match(r"(\d+) +(bind|listen)\((\d+)", line)):
            kept.append(line)
        elif call[2] == "bind":
            bound[call[1], call[3]] = line
        else:
            kept.append(bound[call[1], call[3]])
    return "\n".join(kept)


@pytest.mark.skipif(
    not all(map(shutil.which, ["strace", "unshare", "ip"]))
    or subprocess.run([*ISOLATED, "true"], capture_output=True).returncode != 0,
    reason="needs strace, iproute2 and the right to make a network namespace",
)
def test_the_private_ray_stays_on_loopback_needs_its_token_and_leaves_nothing(write_bot, far):
    bid = f"assert os.environ['HOME'] == {str(far)!r} and 'RAY_AUTH_TOKEN' not in os.environ"
    write_bot("mine", f"{bid}\nreturn 1", "import os")
    calls = "trace=bind,listen,connect,sendto,sendmsg,sendmmsg"
    traced = ["strace", "-f", "--seccomp-bpf", "-s0", "-o", "calls", "-e", calls]
    command = [*ISOLATED, *traced, sys.executable, "-c", PROGRAM]
    assert subprocess.check_output(command, text=True) == "UNAUTHENTICATED False []\n"
    pattern = r'(\w+)\(\d+, .*?port=htons\((\d+)\).*?(?:inet_addr\(|AF_INET6, )"(.*?)"'
    log = Path("calls").read_text()
    if version("ray") < "2.61":
        log = without_probes(log)
    used = set(re.findall(pattern, log))
    assert {"bind", "connect"} <= {call for call, _, _ in used}
    assert {use for use in used if use[2] not in LOOPBACK or use[1] == "53"} == set()
    assert not errors(orchestrator.load("run"))
    assert not list(far.glob("*ray*"))


FRAIL = """
import ctypes, itertools, sys
from auction.game import GAME as AUCTION

class Frail(type(AUCTION)):
    name = "frail"

    def play(self, setup, players, watch):
        if "ray" in sys.modules and type(players[0]()).__name__ == "Even":
            if setup.seed == 2:
                ctypes.string_at(0)
            if setup.seed == 4:
                sum(itertools.repeat(0))
        return super().play(setup, players, watch)

GAME = Frail()

if __name__ == "__main__":
    import orchestrator
    from orchestrator.tournament.workers import ray_pool

    ray_pool.HANG_SECONDS, ray_pool.MAX_LOSSES = -3, 2  # which leaves two seconds
    orchestrator.run("even,fair", game="frail", seeds=20, turn_timeout=0.01, workers=2, out="run")
"""
ENTRY_POINTS = """
[tinyhold_arena.games]
frail = frail:GAME
[tinyhold_arena.bots.frail]
even = auction.bots:Even
fair = auction.bots:Fair
"""


def test_a_crash_or_hang_of_the_engine_is_named_and_costs_no_other_game(monkeypatch):
    write({"frail.py": FRAIL, "frail-1.dist-info/entry_points.txt": ENTRY_POINTS})
    write({"frail-1.dist-info/METADATA": "Name: frail\nVersion: 1\n"})
    monkeypatch.setenv("PYTHONPATH", ".", prepend=os.pathsep)
    done = subprocess.run([sys.executable, "frail.py"], capture_output=True, text=True)
    failed = r"even against fair on \w+, seed (\d+) failed.* The engine crashed or hung"
    assert sorted(re.findall(failed, done.stderr)) == ["2", "4"], done.stderr
    games = orchestrator.load("run").games
    assert (len(games), "forfeit" in set(games["outcome"])) == (38, False)

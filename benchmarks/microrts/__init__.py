"""The peer: microRTS, from its makers' source distribution. Needs a JDK, version 17 or later."""

import hashlib
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import NamedTuple

import click

RELEASE = "gym-microrts-0.4.3"
SHA256 = "6779aa081749f7925facddd9b3acd27b1a85aa22a9d81836641fb28f0807a462"
CACHE = Path(__file__).parents[2] / "build"
HOME = CACHE / RELEASE / "gym_microrts" / "microrts"
MAP = "maps/BroodWar/(4)BloodBath.scmB.xml"
SECONDS = 4


class PeerSpeed(NamedTuple):
    ticks_per_second: float  # bots included
    bare_ticks_per_second: float  # replaying recorded actions in the usual game loop
    unchecked_ticks_per_second: float  # the same with its validation skipped
    units: float  # the mean number of units and buildings on the field


def measure_peer() -> PeerSpeed:
    if not (HOME / MAP).exists():
        _download()
    source = Path(__file__).with_name("Peer.java")
    command = ["java", "-cp", f"{HOME}/microrts.jar", str(source), str(HOME / MAP), str(SECONDS)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return PeerSpeed(*map(float, output.splitlines()[-1].split()))


def _download() -> None:
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder]
        subprocess.run([*pip, "--no-binary", "gym-microrts", "gym-microrts==0.4.3"], check=True)
        sdist = Path(folder, f"{RELEASE}.tar.gz")
        if hashlib.sha256(sdist.read_bytes()).hexdigest() != SHA256:
            raise click.ClickException(f"{sdist.name} is not the release that we measure")
        with tarfile.open(sdist) as archive:
            for name in ("microrts.jar", MAP):
                archive.extract(str((HOME / name).relative_to(CACHE)), CACHE, filter="data")

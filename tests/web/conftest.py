import shutil
from contextlib import ExitStack, chdir
from pathlib import Path

import pytest

import orchestrator
from orchestrator.web.server import serving
from tests.web.support import SOURCE, Client


@pytest.fixture(scope="package")
def run(tmp_path_factory):
    """`mine` logs values, and crashes on every third seed. `other` is an edited copy of it."""
    with chdir(folder := tmp_path_factory.mktemp("web")):
        Path("bots").mkdir()
        Path("bots/mine.py").write_text(SOURCE)
        Path("bots/other.py").write_text(SOURCE.replace("% 3 == 0", "< 0"))
        maps = "random-open-32,random-forest-40"
        orchestrator.run("mine,other,archers", maps, 5, workers=0, max_ticks=8000, out="run")
    return orchestrator.load(folder / "run")


@pytest.fixture(scope="package")
def site(run):
    with serving(run.path, 0) as address:
        yield Client(address)


@pytest.fixture
def copy(run, tmp_path):
    return shutil.copytree(run.path, tmp_path / "copy")


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda path: Client(servers.enter_context(serving(Path(path), 0)))

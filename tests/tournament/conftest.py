import textwrap
from functools import partial

import pytest

import orchestrator
from orchestrator.tournament.bots.registry import find_bots
from tests.tournament.support import git


@pytest.fixture(autouse=True)
def _in_empty_folder(auction, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RAY_ADDRESS", raising=False)


@pytest.fixture
def in_git(tmp_path):
    """Makes the test's folder a repository, so that its files are not guarded."""
    git("init", "-q", tmp_path)


@pytest.fixture
def play():
    """Plays the example game in this process, unless told otherwise."""
    return partial(orchestrator.run, game="auction", seeds=2, workers=0)


@pytest.fixture(params=[0, 2], ids=["in-process", "on-ray"])
def play_anywhere(play, request):
    return partial(play, workers=request.param)


@pytest.fixture
def fingerprint(auction):
    return lambda bot="mine": find_bots(auction, [bot], in_process=True)[0].fingerprint


@pytest.fixture
def far(tmp_path_factory, monkeypatch):
    """A folder outside the working directory, which is also the home folder."""
    folder = tmp_path_factory.mktemp("far")
    monkeypatch.setenv("HOME", str(folder))
    return folder


@pytest.fixture
def write_bot(tmp_path):
    def write(path, bid="return 1", top=""):
        path = tmp_path / (path if path.endswith(".py") else f"bots/{path}.py")
        path.parent.mkdir(parents=True, exist_ok=True)
        body = textwrap.indent(textwrap.dedent(bid), " " * 8)
        path.write_text(
            f"from auction import Bot\n{textwrap.dedent(top)}\n"
            f"class Mine(Bot):\n    def bid(self, view):\n{body}\n"
        )
        return path

    return write

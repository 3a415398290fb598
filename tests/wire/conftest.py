import shutil
from pathlib import Path

import pytest

from tests.wire.support import PROGRAMS


@pytest.fixture(scope="session")
def pace_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, pace_cache):
    """An empty working directory with the test bots in it."""
    folder = tmp_path / "my bots"
    folder.mkdir()
    shutil.copy(PROGRAMS / "plain.py", folder)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("XDG_CACHE_HOME", str(pace_cache))
    return Path.cwd()


@pytest.fixture
def node():
    if not shutil.which("node"):
        pytest.skip("node is not installed")


@pytest.fixture
def node_ws(node):
    if not (PROGRAMS / "node_modules" / "ws").is_dir():
        pytest.skip("run `npm install` in tests/wire/programs")

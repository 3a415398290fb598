import shutil

import pytest

from orchestrator.store import compactor, lull
from tests.store.support import merge_now, store


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(compactor, "GRACE_SECONDS", 0)
    monkeypatch.setattr(lull, "LONGEST", 0)


@pytest.fixture(scope="session")
def _loose(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compactor, "MIN_PARTS", 1000)
        return store(tmp_path_factory.mktemp("loose") / "run", 20).path


@pytest.fixture
def loose(_loose, tmp_path):
    """A run of 40 games in 21 parts, which its next writer will merge."""
    return shutil.copytree(_loose, tmp_path / "run")


@pytest.fixture(scope="session")
def _merged(_loose, tmp_path_factory):
    path = shutil.copytree(_loose, tmp_path_factory.mktemp("merged") / "run")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lull, "LONGEST", 0)
        merge_now(path, 0, 5, 12, 21)
    return path


@pytest.fixture
def merged(_merged, tmp_path):
    """The same games, in the parts 0, 5 and 12."""
    return shutil.copytree(_merged, tmp_path / "run")

import shutil

import pytest

from orchestrator.store import compactor
from tests.store.support import store


@pytest.fixture(autouse=True)
def no_grace(monkeypatch):
    monkeypatch.setattr(compactor, "GRACE_SECONDS", 0)


@pytest.fixture(scope="session")
def _loose(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compactor, "MIN_PARTS", 1000)
        return store(tmp_path_factory.mktemp("loose") / "run", 20).path


@pytest.fixture
def loose(_loose, tmp_path):
    """A run of 40 games in 21 parts, which its next writer will merge."""
    return shutil.copytree(_loose, tmp_path / "run")

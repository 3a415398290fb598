import shutil

import pytest

from tests.store.support import commit, open_writer, store


@pytest.fixture(scope="session")
def _runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for _ in range(20):
        store(folder / "loose", 1)
    for commits in (4, 7):
        store(folder / "closed", commits)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("orchestrator.store.publishing.SHORTEST_PAUSE", float("inf"))
        commit(writer := open_writer(folder / "closed"), 9)
        shutil.copytree(folder / "closed", folder / "killed")
        writer.close()
    return folder


@pytest.fixture
def closed(_runs, tmp_path):
    """A run of 40 games in 20 commits, which are in the parts 1, 5 and 12. Part 0 is empty."""
    return shutil.copytree(_runs / "closed", tmp_path / "closed")


@pytest.fixture
def killed(_runs, tmp_path):
    """The same games, with the commits from 12 on still pending."""
    return shutil.copytree(_runs / "killed", tmp_path / "killed")


@pytest.fixture
def loose(_runs, tmp_path):
    """The same games, with a part for each commit."""
    return shutil.copytree(_runs / "loose", tmp_path / "loose")

import configparser
import gc
import os
import signal
import tomllib
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

from orchestrator import installed
from orchestrator.tournament.workers.ray_link import LINK

SHARED = Path(__file__).resolve().parents[2] / "shared"
MAX_WORKERS = 8

# A shell starts background jobs with Ctrl-C ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_xdist_auto_num_workers(config):
    """Tests that are chosen by path or by name run in this process, unless `-n` is given."""
    if config.args_source == pytest.Config.ArgsSource.ARGS or config.option.keyword:
        return 0
    # Many tests mostly wait for other processes. Each worker may start a Ray of its own.
    return min(os.cpu_count() + 1, MAX_WORKERS)


def pytest_collection_finish():
    gc.freeze()  # or a tenth of the time goes into searching the imported modules for garbage
    threadpool_limits(1)  # NumPy's idle threads would spin on the other workers' cores


@pytest.fixture(scope="session")
def shared_data():
    """Outside test data, which lives beside the checkout and is not part of the project."""
    if not (SHARED / "data").is_dir():
        pytest.skip("../shared/data is absent")
    return SHARED / "data"


@pytest.fixture(scope="session")
def shared_opponents():
    """Bots written by others, which live beside the checkout too."""
    if not (SHARED / "opponents").is_dir():
        pytest.skip("../shared/opponents is absent")
    return SHARED / "opponents"


@pytest.fixture(scope="session")
def auction(tmp_path_factory):
    """The example game, installed for this process and those that it starts."""
    example = Path(__file__).resolve().parents[1] / "examples" / "auction"
    groups = tomllib.loads((example / "pyproject.toml").read_text())["project"]["entry-points"]
    metadata = tmp_path_factory.mktemp("site") / "arena_auction-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: arena-auction\nVersion: 1.0\n")
    entry_points = configparser.ConfigParser()
    entry_points.read_dict(groups)
    with (metadata / "entry_points.txt").open("w") as file:
        entry_points.write(file)
    with pytest.MonkeyPatch.context() as patch:
        for folder in (example, metadata.parent):
            patch.syspath_prepend(folder)
            patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        installed._entry_points.cache_clear()
        LINK.close()  # a Ray that is already up would not know the game
        yield installed.load_game("auction")

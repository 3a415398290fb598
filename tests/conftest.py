import configparser
import os
import signal
import tomllib
from pathlib import Path

import pytest

from orchestrator import installed
from orchestrator.tournament.workers.ray_link import LINK

SHARED = Path(__file__).resolve().parents[2] / "shared"

# A shell starts background jobs with Ctrl-C ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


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

import pytest

from orchestrator.tinyhold import Match
from tests.recordings.support import host

GAME = {"map": "random-open-32", "seed": 3, "bots": ["rush", "idle"]}


@pytest.fixture(scope="session")
def lost(tmp_path_factory):
    """A whole game, recorded from the side of the loser."""
    match = Match(**GAME)
    path = host(tmp_path_factory.mktemp("recordings"), match, 20_000, slot=1)
    assert match.winner == 0
    return path

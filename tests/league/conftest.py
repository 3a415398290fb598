import pytest
from click.testing import CliRunner

import orchestrator
from orchestrator.cli import orchestrate
from tests.tournament.conftest import _in_empty_folder, far, write_bot  # noqa: F401

QUICK = {"game": "auction", "min_games": 60, "margin": 100}


@pytest.fixture
def league():
    return orchestrator.League(**QUICK)


@pytest.fixture
def write_version(write_bot):  # noqa: F811
    """A bot that bids in proportion to a lot's value. A zeal near 1 is best."""

    def write(zeal, name="mine", first="", top=""):
        bid = f"min(view.purse, int({zeal} * view.purse * view.lots[0] / sum(view.lots)))"
        return write_bot(name, f"{first}\nreturn {bid}", top)

    return write


@pytest.fixture
def command():
    def invoke(*words, status=0):
        result = CliRunner().invoke(orchestrate, words, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke

import pytest
from click.testing import CliRunner

from orchestrator.cli import orchestrate
from orchestrator.studies.balancing import measures


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(measures, "RESAMPLES", 60)


@pytest.fixture
def options(auction, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return {"game": auction.name, "workers": 0, "out": "run"}


@pytest.fixture
def command(options):
    """Runs a command line; one that plays does so in this process, into `run`."""

    def invoke(line, game="auction", status=0):
        words = line.split()
        if words[0] in ("tune", "balance", "probe", "--bots"):
            words += ["--game", game, "--workers", "0"] + ["--out", "run"] * ("--out" not in words)
        result = CliRunner().invoke(orchestrate, words, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke

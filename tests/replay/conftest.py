import shutil
from contextlib import chdir

import pytest
from click.testing import CliRunner

import orchestrator
from orchestrator.cli import orchestrate
from tests.browser import browser, page  # noqa: F401
from tests.tabs import any_browser, tab  # noqa: F401

# It logs what it sees, so that a replay can be checked against it.
WITNESS = """
from tinyhold_bots.rush import Rush

class Witness(Rush):
    def on_turn(self, view):
        if view.turn % 100 == 0:
            seen = [(e.id, e.x, e.y, e.hp) for e in view.own() + view.enemies()]
            view.log(purse=view.gold, seen=f"#{hash(tuple(seen))}")
        super().on_turn(view)
"""


def command(*arguments):
    return CliRunner().invoke(orchestrate, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "bots").mkdir()
    (folder / "bots" / "witness.py").write_text(WITNESS)
    with chdir(folder):
        orchestrator.run("witness:wave=5,archers", seeds=1, workers=0, out="run")
    return folder


@pytest.fixture
def run(original, tmp_path, monkeypatch):
    """Two games, in a working directory of the test's own."""
    monkeypatch.chdir(shutil.copytree(original, tmp_path / "project"))
    return orchestrator.load("run")


@pytest.fixture
def game(run):
    """The one with the witness in slot 0."""
    return run.row(run.games.query("bot_b == 'archers'").game_id.item())

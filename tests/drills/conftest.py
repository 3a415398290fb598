import textwrap
from functools import partial

import pytest

import orchestrator

DUEL = """
from orchestrator.tinyhold import Drill, param

class Duel(Drill):
    map = "blank-32"
    ticks = 200
    gap = param(4, 1, 9)

    def stage(self, match, random):
        row = random.randrange(10, 20)
        match.place("archer", 0, (10, row))
        match.place("warrior", 1, (10 + self.gap, row))

    def score(self, match):
        return sum(unit.hp for unit in match.view(0).own("army")) / 40
"""


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RAY_ADDRESS", raising=False)


@pytest.fixture
def play():
    return partial(orchestrator.run, seeds=2, workers=0)


@pytest.fixture
def write_drill(tmp_path):
    """`more` goes into the class, and overrides what is there."""

    def write(more="", top=""):
        (path := tmp_path / "drills" / "duel.py").parent.mkdir(exist_ok=True)
        path.write_text(top + DUEL + textwrap.indent(textwrap.dedent(more), "    "))
        return path

    return write

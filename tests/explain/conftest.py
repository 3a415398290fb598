from contextlib import chdir

import pytest

import orchestrator
from tests.browser import browser, page  # noqa: F401

NO_FARMS = """
from tinyhold_bots.archers import Archers

class NoFarms(Archers):
    def on_turn(self, view):
        self.workforce.gather(40)
        self.town.train_workers(8)
        self.town.train_army({"archer": 100})
        self.town.build_up(("archery",))
        self.army.defend()
"""
CRASHES = """
from tinyhold_bots.rush import Rush

class Crashes(Rush):
    def on_turn(self, view):
        super().on_turn(view)
        if view.tick > 2000 and view.seed % 2:
            raise KeyError("<b>plan</b>")
"""


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "bots").mkdir()
    (folder / "bots" / "nofarms.py").write_text(NO_FARMS)
    (folder / "bots" / "crashes.py").write_text(CRASHES)
    return folder


@pytest.fixture(scope="session")
def play(project, tmp_path_factory):
    def play(bots, **options):
        with chdir(project):
            return orchestrator.run(bots, workers=0, out=tmp_path_factory.mktemp("run"), **options)

    return play


@pytest.fixture(scope="session")
def gauntlet(play):
    return play("nofarms,rush,expert", seeds=3, format="gauntlet")


@pytest.fixture(scope="session")
def peers(play):
    return play("economy,archers", seeds=3)


@pytest.fixture(scope="session")
def duels(play):
    return play("hunter,collector,random", game="tuxanci", seeds=4)

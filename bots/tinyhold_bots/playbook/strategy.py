"""A base class for bots that use the playbook."""

from orchestrator.tinyhold import Bot, View
from tinyhold_bots.playbook.army import Army
from tinyhold_bots.playbook.town import Town
from tinyhold_bots.playbook.workforce import Workforce


class Strategy(Bot):
    """Has a workforce, a town and an army, and thinks about twice a second."""

    every_turns = 4

    def on_start(self, view: View) -> None:
        self.workforce = Workforce(view)
        self.town = Town(view)
        self.army = Army(view)

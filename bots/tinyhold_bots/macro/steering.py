"""Turns the standard choices into settings of the routines that `master` is made of."""

from collections.abc import Mapping
from typing import Any

import orchestrator.tinyhold as th
from tinyhold_bots.master import Master
from tinyhold_bots.master_parts.command import Command


class Steering:
    def __init__(self, view: th.View) -> None:
        usual: dict[str, Any] = {name: p.default for name, p in Master.parameters().items()}
        del usual["level"]
        self.view, self.command = view, Command(view, **usual)
        buildings = view.rules["buildings"]
        self.hall_of = {unit: name for name in buildings for unit in buildings[name]["trains"]}
        self.extra: str | None = None  # a building to begin, besides those that it adds by itself

    def steer(self, choice: Mapping[str, Any]) -> None:
        """What the choice leaves out stays as `master` has it."""
        spending, campaign = self.command.spending, self.command.campaign
        if "pawns" in choice:
            # `Command` sends the pawns beyond this number to war, which is a choice of its own.
            spending.workers = max(choice["pawns"], self.view.count("pawn"))
            spending.judges_pawns = False
        if choice.get("draft") is not None:
            spending.workers = min(spending.workers, choice["draft"])
        if "soldier" in choice:
            recruitment, hall = spending.recruitment, self.hall_of[choice["soldier"]]
            recruitment.main_hall = hall
            recruitment.recruits[hall] = self.command.fighters.profiles[choice["soldier"]]
        spending.most_halls = choice.get("halls", spending.most_halls)
        campaign.attack_odds = choice.get("attack_odds", campaign.attack_odds)
        campaign.retreat_odds = choice.get("retreat_odds", campaign.retreat_odds)
        self.extra = choice.get("build")

    def play(self) -> int:
        command = self.command
        if self.extra is not None:
            command.fighters.update()
            pawns = [pawn for pawn in command.fighters.own if pawn.profile.is_pawn]
            if self.extra == "castle" and self.view.can_afford("castle"):
                command.spending.builders.expand(pawns)
            elif self.view.can_afford(self.extra):
                command.spending.builders.build(self.extra, pawns, 1)
            self.extra = None
        return command.play()

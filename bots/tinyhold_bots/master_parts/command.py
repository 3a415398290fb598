"""Joins the routines that `master` is made of, and gives each its turn."""

import orchestrator.tinyhold as th
from tinyhold_bots.master_parts.campaign import Campaign
from tinyhold_bots.master_parts.cover import Cover
from tinyhold_bots.master_parts.detours import Detours
from tinyhold_bots.master_parts.formation import Formation
from tinyhold_bots.master_parts.harvest import Harvest
from tinyhold_bots.master_parts.militia import Militia
from tinyhold_bots.master_parts.spending import Spending
from tinyhold_bots.playbook.fighters import Fighter
from tinyhold_bots.playbook.micro import Micro

WORK_TICKS = 8
PLAN_TICKS = 16
# With a full population and gold to spare, pawns beyond these join the army, to make room for soldiers.
FULL_WORKERS = 12
HOARD_GOLD = 800


class Command:
    def __init__(
        self,
        view: th.View,
        *,
        workers: int,
        halls: int,
        attack_odds: float,
        retreat_odds: float,
        patience: int,
    ) -> None:
        self.view, self.micro = view, Micro(view)
        self.fighters = fighters = self.micro.fighters
        self.cover = cover = Cover(view, fighters)
        self.detours = Detours(view, cover)
        self.formation = Formation(view, self.micro, cover)
        self.harvest, self.militia = Harvest(view, fighters, cover), Militia(view, fighters, cover)
        self.spending = Spending(view, fighters, cover, workers, halls)
        self.campaign = Campaign(view, self.formation, attack_odds, retreat_odds, patience)
        self.work_at = self.plan_at = 0
        self.soldiers: list[Fighter] = []
        self.in_action: list[Fighter] = []  # the soldiers and the levy

    def play(self) -> int:
        """Returns in how many turns it wants to be called again."""
        view, campaign = self.view, self.campaign
        self.fighters.update()
        if view.tick >= self.work_at:
            self.work_at = view.tick + WORK_TICKS
            self.run_town()
        self.formation.watch()
        is_fighting = self.micro.command(self.in_action)
        if self.militia.levy:
            self.militia.advance()
        if view.tick >= self.plan_at:
            self.plan_at = view.tick + PLAN_TICKS
            campaign.plan([fighter for fighter in self.soldiers if fighter.entity.hp])
            if campaign.racer is not None:
                self.spending.builders.insure(self.militia.workers, campaign.racer)
        return 1 if is_fighting or self.formation.lines else 2

    def run_town(self) -> None:
        militia, spending = self.militia, self.spending
        if self.cover.update():
            self.harvest.survey_at = spending.inspect_at = 0
        if self.view.pop >= spending.max_pop and self.view.gold > HOARD_GOLD:
            spending.workers = min(spending.workers, FULL_WORKERS)
        pawns: list[Fighter] = []
        self.soldiers = []
        for fighter in self.fighters.own:
            if fighter.profile.is_pawn and len(pawns) < spending.workers:
                pawns.append(fighter)
            else:
                self.soldiers.append(fighter)
        militia.muster(self.detours.lead(pawns))
        self.in_action = self.soldiers + militia.levy
        is_helpless = len(militia.intruders) > 0 and not self.soldiers
        spending.spend(militia.workers, self.campaign.is_pressed or is_helpless)
        self.harvest.work(militia.workers, spending.gold_needed, spending.wood_needed)

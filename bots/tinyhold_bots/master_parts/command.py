"""Joins the routines that `master` is made of, and gives each its turn."""

import orchestrator.tinyhold as th
from tinyhold_bots.master_parts.campaign import Campaign
from tinyhold_bots.master_parts.cover import Cover
from tinyhold_bots.master_parts.detours import Detours
from tinyhold_bots.master_parts.formation import Formation
from tinyhold_bots.master_parts.harvest import Harvest
from tinyhold_bots.master_parts.judge import Judge
from tinyhold_bots.master_parts.militia import Militia
from tinyhold_bots.master_parts.spending import Spending
from tinyhold_bots.master_parts.volley import Volley
from tinyhold_bots.playbook.fighters import Fighter
from tinyhold_bots.playbook.micro import Micro

WORK_TICKS = 8
PLAN_TICKS = 16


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
        tries_fights: bool = True,
    ) -> None:
        self.view, self.micro = view, Micro(view)
        self.volley = Volley(view, self.micro)
        self.fighters = fighters = self.micro.fighters
        self.cover = cover = Cover(view, fighters)
        self.detours = Detours(view, cover)
        self.formation = Formation(view, self.micro, cover)
        self.harvest, self.militia = Harvest(view, fighters, cover), Militia(view, fighters, cover)
        judge = Judge(view, fighters, tries_fights)
        self.campaign = Campaign(view, self.formation, judge, attack_odds, retreat_odds, patience)
        self.spending = Spending(view, fighters, cover, workers, halls)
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
        is_fighting = self.volley.command(self.in_action)
        if self.militia.levy:
            self.militia.advance()
        if view.tick >= self.plan_at:
            campaign.plan([fighter for fighter in self.soldiers if fighter.entity.hp])
            self.plan_at = view.tick + PLAN_TICKS * (2 if campaign.is_calm else 1)
            if campaign.racer is not None:
                self.spending.builders.insure(self.militia.workers, campaign.racer)
        # Against pawns and buildings alone, soldiers need no quick orders.
        is_urgent = is_fighting and (not campaign.is_calm or len(self.militia.levy) > 0)
        return 1 if is_urgent or self.formation.lines else 2

    def run_town(self) -> None:
        militia, spending = self.militia, self.spending
        if self.cover.update():
            self.harvest.survey_at = spending.inspect_at = 0
        pawns: list[Fighter] = []
        self.soldiers, spares = [], 0
        # With no castle and no goods for one, nothing can ever be gathered again.
        has_work = self.view.count("castle") > 0 or self.view.can_afford("castle")
        for fighter in self.fighters.own:
            if not fighter.profile.is_pawn or len(pawns) >= spending.workers:
                self.soldiers.append(fighter)
            elif has_work and not fighter.is_spare:
                pawns.append(fighter)
            else:
                spares += 1
                self.send_off(fighter.entity)
        is_waiting = self.campaign.scouting.threat is None
        if is_waiting and spending.has_spare_pawn(len(pawns), spares):
            fighter = pawns.pop()
            fighter.is_spare = True
            self.view.stop(fighter.entity)
        militia.muster(self.detours.lead(pawns))
        self.in_action = self.soldiers + militia.levy
        is_helpless = len(militia.intruders) > 0 and not self.soldiers
        spending.spend(militia.workers, self.campaign.is_pressed or is_helpless)
        self.harvest.work(militia.workers, spending.gold_needed, spending.wood_needed)

    def send_off(self, pawn: th.Entity) -> None:
        if pawn.order == "idle" and (enemy := self.view.nearest_enemy(pawn)):
            self.view.attack_move(pawn, enemy)

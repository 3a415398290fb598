"""What each group of soldiers does: retreat, stand, defend, intercept or attack."""

import orchestrator.tinyhold as th
from tinyhold_bots.master_parts.formation import Formation
from tinyhold_bots.master_parts.judge import Judge
from tinyhold_bots.master_parts.marching import Marching
from tinyhold_bots.master_parts.prey import STRONGHOLDS, Prey
from tinyhold_bots.master_parts.scouting import Scouting
from tinyhold_bots.playbook.fighters import Fighter
from tinyhold_bots.playbook.force import Group, groups_of

FOE_TILES = 16  # within which a fight is judged, and the rival is marched at directly
HEART_TILES = 8  # around our castle, within which there is no retreat from an enemy
RECALL_TILES = 20  # an attack turns back for a small threat this near
CALM_TILES = 22  # with no enemy soldier so near to the army, plans are made less often
PRESSING_TILES = 21.7  # a stronger army so near makes soldiers urgent
COMMITTED_TILES = 19.3  # so near to the enemy's castle, an attack goes on if the rival slips past

PRESSED_ODDS = 1.05
# Shares of `attack_odds`.
FIELD_SHARE = 0.9  # to take the field, once the army is complete or the enemy's is out
ASSAULT_SHARE = 1.2  # to go for the enemy's base, where its recruits join in at once
DEFENCE_SHARE = 0.6  # to attack an enemy in the heart of our own
PERSISTENCE = 0.85  # to go on with what it has begun
FLIGHT_SHARE = 0.7  # of `retreat_odds`, to turn its back on an enemy that can shoot at it
BOLDER_TICKS = 4000.0  # in which an army that has lost patience doubles all odds

FEWEST_ATTACKERS = 3
FULL_ROOM = 4  # in the population, with which the army counts as full


class Campaign:
    def __init__(
        self,
        view: th.View,
        formation: Formation,
        judge: Judge,
        attack_odds: float,
        retreat_odds: float,
        patience: int,
    ) -> None:
        self.view, self.formation, fighters = view, formation, formation.micro.fighters
        self.attack_odds, self.retreat_odds, self.patience = attack_odds, retreat_odds, patience
        self.scouting, self.marching = Scouting(view, fighters), Marching(view, formation)
        self.prey, self.judge = Prey(view, self.marching), judge
        self.max_pop = view.rules["start"]["popCapMax"]
        self.is_attacking = self.is_assaulting = False
        self.is_pressed = False  # soldiers are needed sooner than anything else
        self.is_calm = False  # no fight can begin soon
        self.racer: th.Entity | None = None  # leads an attack that leaves the base to its fate
        self.grown_at = self.most_soldiers = 0
        self.impatience = 1.0  # multiplies all odds, so that no stalemate lasts

    def plan(self, soldiers: list[Fighter]) -> None:
        view, scouting = self.view, self.scouting
        self.formation.dissolve()
        groups = groups_of(soldiers)
        main = groups[0] if groups else None
        scouting.update(main.lead if main is not None and self.is_attacking else None)
        odds = self.judge.count_armies(scouting.soldiers)
        is_near = scouting.threat is not None or scouting.is_rival_within(PRESSING_TILES)
        is_helpless = scouting.threat is not None and not soldiers
        self.racer, self.is_pressed = None, is_helpless or (is_near and odds < PRESSED_ODDS)
        is_in_sight = main is not None and bool(view.enemies_near(main.lead, CALM_TILES, "army"))
        self.is_calm = scouting.threat is None and not is_in_sight
        if main is None:
            self.is_attacking = False
        elif not scouting.soldiers and not self.prey.finished(STRONGHOLDS):
            for fighter in soldiers:
                fighter.refuge, fighter.avoids_towers = None, False
            self.marching.hunt(soldiers)
        else:
            self.review_patience()
            self.choose_ambition(main, odds * self.impatience)
            for group in groups:
                if self.set_stance(group):
                    self.direct(group, main)

    def choose_ambition(self, main: Group, odds: float) -> None:
        """Whether the army stays at home, holds the field, or goes for the enemy's base."""
        is_due = self.scouting.rival_tiles >= 0 or self.view.pop >= self.max_pop - FULL_ROOM
        share = PERSISTENCE if self.is_assaulting else 1.0
        self.is_assaulting = odds > self.attack_odds * ASSAULT_SHARE * share
        share = PERSISTENCE if self.is_attacking else 1.0
        may_go = (is_due or self.is_attacking) and odds > self.attack_odds * FIELD_SHARE * share
        is_enough = len(main.members) >= FEWEST_ATTACKERS or self.impatience > 1
        self.is_attacking = is_enough and (may_go or self.is_assaulting)

    def review_patience(self) -> None:
        """It runs out once the army stops growing."""
        view, army = self.view, self.view.count("army")
        is_growing = view.pop < self.max_pop - FULL_ROOM and view.in_training("army") > 0
        if is_growing or army > self.most_soldiers:
            self.grown_at, self.most_soldiers = view.tick, max(army, self.most_soldiers)
        self.impatience = 1 + max(view.tick - self.grown_at - self.patience, 0) / BOLDER_TICKS

    def set_stance(self, group: Group) -> bool:
        """Judge the fight that lies before the group. Returns False if that decides its orders."""
        foe, refuge = self.scouting.foe_near(group, FOE_TILES), None
        is_fighting = foe is not None and self.formation.is_in_contact(group)
        is_bold = foe is not None and self.dares_attack(group, foe)
        if foe is not None and not is_bold and self.must_retreat(group, foe, is_fighting):
            refuge = self.scouting.shelter_from(foe)
        for fighter in group.members:
            fighter.refuge, fighter.avoids_towers = refuge, not is_bold
        self.formation.is_bold = is_bold
        if refuge is not None:
            self.marching.send(group, refuge, 0)
        elif is_fighting:
            self.marching.march(group, foe)
        return refuge is None and not is_fighting

    def dares_attack(self, group: Group, foe: th.Entity) -> bool:
        first, needed = group.members[0], self.attack_odds
        if self.is_in_heart(foe):
            needed = min(needed, 1.0) * DEFENCE_SHARE
        needed *= (1.0 if first.avoids_towers else PERSISTENCE) / self.impatience
        return self.judge.odds(group, foe, True, needed) >= needed

    def must_retreat(self, group: Group, foe: th.Entity, is_fighting: bool) -> bool:
        first, needed = group.members[0], self.retreat_odds / self.impatience
        if is_fighting and first.refuge is None:
            needed *= FLIGHT_SHARE
        # It can hold its ground wherever it could nearly attack, which spares a trial.
        if self.is_in_heart(foe) or self.judge.odds(group, foe, True, needed) >= needed:
            return False
        return self.judge.odds(group, foe, False, needed) < needed

    def is_in_heart(self, foe: th.Entity) -> bool:
        return self.view.distance(foe, self.scouting.home_near(foe)) < HEART_TILES

    def direct(self, group: Group, main: Group) -> None:
        scouting, marching = self.scouting, self.marching
        if scouting.threat is not None and self.must_defend(group, scouting.threat, main):
            marching.march(group, scouting.threat)
        elif not self.is_attacking:
            marching.hold(group, scouting.post)
        elif group is not main:
            marching.send(group, main.lead.tile, 5)
        elif scouting.rival is None or not self.must_meet(scouting.rival, main):
            prey = self.prey.choose(main) if self.is_assaulting else self.prey.unguarded(main)
            if prey is None:
                marching.hold(main, scouting.outpost)
            else:
                marching.march(main, prey)
        elif self.view.distance(main.lead, scouting.rival.lead) < FOE_TILES:
            marching.march(main, scouting.rival.lead)
        else:
            marching.march(main, scouting.meeting or scouting.post)

    def must_defend(self, group: Group, threat: th.Entity, main: Group) -> bool:
        if not self.marching.can_reach(group, threat):
            return False
        if group is not main or not self.is_attacking:
            return True
        back = self.view.distance(group.lead, threat)
        if 4 * len(self.view.enemies_near(threat, FOE_TILES, "army")) < len(main.members):
            # Cheap bait, laid again and again, must not keep the army at home.
            can_harm = threat.kind == "unit" or threat.type == "tower"
            return can_harm and back <= RECALL_TILES and self.impatience == 1
        if back > max(RECALL_TILES, 2 * self.scouting.to_enemy_castle(group.lead)):
            self.racer = group.lead
        return self.racer is None

    def must_meet(self, rival: Group, main: Group) -> bool:
        """Whether an army worth fighting is in the field, where it might pass by another lane."""
        scouting = self.scouting
        if scouting.rival_tiles < 0:
            return False
        size = len(rival.members)
        is_committed = scouting.to_enemy_castle(main.lead) < COMMITTED_TILES
        is_too_late = is_committed and scouting.meeting is None
        return size > 1 and 4 * size >= len(main.members) and not is_too_late

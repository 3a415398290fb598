"""What each group of soldiers does: retreat, defend, wait, raid, intercept or attack."""

import orchestrator.tinyhold as th
from tinyhold_bots.master_parts.formation import Formation
from tinyhold_bots.master_parts.marching import Marching
from tinyhold_bots.master_parts.prey import STRONGHOLDS, Prey
from tinyhold_bots.master_parts.scouting import Scouting
from tinyhold_bots.playbook.fighters import Fighter
from tinyhold_bots.playbook.force import Force, Group, groups_of

TILE = 256
EVERYWHERE = 1000  # tiles
SUPPORT_TILES = 10  # within which friends count in a group's fight
MAIN_BODY_TILES = 14
YARD_TILES = 9  # around a tower, within which others help it
HEART_TILES = 8  # around our castle, within which an enemy is fought at any odds
RECALL_TILES = 20  # an attack turns back for a small threat this near
CALM_TILES = 22  # with no enemy soldier so near to the army, plans are made less often
CONTACT_TILES = 16  # within which the rival is marched at directly
FOE_TILES = 14.5  # within which enemies count in a fight
LAST_STAND_TILES = 10.4  # so near to its castle, a group retreats no further
PRESSING_TILES = 21.7  # a stronger army so near makes soldiers urgent
COMMITTED_TILES = 19.3  # so near to the enemy's castle, an attack goes on if the rival slips past

PRESSED_ODDS = 1.05
DEFENCE_ODDS = 0.6  # below these, defenders wait behind the castle
SERIOUS_ODDS = 4.5  # above these, a threat at home is not worth turning back for
TOWER_ODDS = 1.4  # that it takes to walk into a tower's range
TOWER_STAY_ODDS = 0.92  # and to stay there
PERSISTENCE = 0.45  # an attack goes on until the odds are this share of those that began it
BOLDER_TICKS = 980.0  # in which an army that has lost patience doubles all odds

FEWEST_ATTACKERS = 3
FULL_ROOM = 4  # in the population, with which the army counts as full
KITING_EDGE = 0.5  # what the odds gain against soldiers that cannot shoot back
MATCHED_SHARE = 0.93  # between such armies of archers, the one that attacks loses
RECRUIT_SHARE = 0.92  # of those that the enemy can train while the army walks
MOST_RECRUITS = 3  # for each of its halls
PAWN_SHARE = 0.4  # of its pawns, that are expected to fight

RAIDERS = 3
RAID_TILES = 22  # a pawn is worth a raid if no soldier or tower of its side is this near
RAID_TICKS = 128  # between two looks for such a pawn
HALLS = ("barracks", "archery")
GUARDS = ("army", "tower")


class Campaign:
    def __init__(
        self,
        view: th.View,
        formation: Formation,
        attack_odds: float,
        retreat_odds: float,
        patience: int,
    ) -> None:
        self.view, self.formation, self.cover = view, formation, formation.cover
        self.fighters = fighters = formation.micro.fighters
        self.attack_odds, self.retreat_odds, self.patience = attack_odds, retreat_odds, patience
        self.scouting, self.marching = Scouting(view, fighters), Marching(view, formation)
        self.prey = Prey(view, self.marching)
        self.ours, self.theirs = Force(fighters.profiles), Force(fighters.profiles)
        self.max_pop = view.rules["start"]["popCapMax"]
        self.is_attacking = False
        self.is_pressed = False  # soldiers are needed sooner than anything else
        self.is_calm = False  # no fight can begin soon
        self.racer: th.Entity | None = None  # leads an attack that leaves the base to its fate
        self.raiders: list[Fighter] = []
        self.victim: th.Entity | None = None  # of the raid
        self.grown_at = self.raid_at = self.most_soldiers = 0
        self.impatience = 1.0  # multiplies all odds, so that no stalemate lasts

    def plan(self, soldiers: list[Fighter]) -> None:
        scouting = self.scouting
        self.formation.dissolve()
        self.raiders = [fighter for fighter in self.raiders if fighter.entity.hp]
        groups = groups_of([fighter for fighter in soldiers if fighter not in self.raiders])
        main = groups[0] if groups else None
        scouting.update(main.lead if main is not None and self.is_attacking else None)
        self.racer, self.is_pressed = None, self.needs_soldiers(soldiers)
        is_in_sight = main is not None and bool(
            self.view.enemies_near(main.lead, CALM_TILES, "army")
        )
        self.is_calm = scouting.threat is None and not is_in_sight
        if main is None:
            self.is_attacking, self.raiders = False, []
        elif not scouting.soldiers and not self.prey.finished(STRONGHOLDS):
            for fighter in soldiers:
                fighter.refuge, fighter.avoids_towers = None, False
            self.marching.hunt(soldiers)
        else:
            self.is_attacking = self.attack_pays(main)
            for group in groups:
                if self.set_stance(group):
                    self.direct(group, main)
            self.raid(main)

    def needs_soldiers(self, soldiers: list[Fighter]) -> bool:
        scouting = self.scouting
        if scouting.threat is not None and not soldiers:
            return True
        tiles = scouting.rival_tiles if scouting.rival_tiles >= 0 else scouting.span
        if not scouting.soldiers or (scouting.threat is None and tiles > PRESSING_TILES):
            return False
        self.ours.clear()
        self.ours.add_near(soldiers, 0, 0, EVERYWHERE)
        self.theirs.clear()
        self.theirs.add_near(scouting.soldiers, 0, 0, EVERYWHERE)
        return self.ours.odds(self.theirs) < PRESSED_ODDS

    def attack_pays(self, main: Group) -> bool:
        """Against all that the enemy will have on arrival."""
        view, theirs, profiles = self.view, self.theirs, self.fighters.profiles
        self.count_friends(main, MAIN_BODY_TILES)
        theirs.clear()
        theirs.add_near(self.scouting.soldiers, 0, 0, EVERYWHERE)
        ticks = self.scouting.to_enemy_castle(main.lead) * TILE / main.members[0].profile.speed
        for hall in view.enemies(HALLS):
            if hall.queued:
                recruit = profiles[hall.queue[0]]
                recruits = min(RECRUIT_SHARE * ticks / recruit.train_ticks, MOST_RECRUITS)
                theirs.add(recruit, recruits, recruit.max_hp)
        pawn = profiles["pawn"]
        theirs.add(pawn, PAWN_SHARE * view.count_enemies("pawn"), pawn.max_hp)
        soldiers = self.scouting.soldiers
        archers = len([foe for foe in soldiers if foe.profile.is_ranged])
        self.review_patience(archers)
        odds = self.ours.odds(theirs) * self.impatience
        odds *= 1 + KITING_EDGE * (len(soldiers) - archers) / max(len(soldiers), 1)
        if self.is_attacking:
            return odds > self.attack_odds * PERSISTENCE
        is_enough = len(main.members) >= FEWEST_ATTACKERS or self.impatience > 1
        return odds > self.attack_odds and is_enough

    def review_patience(self, archers: int) -> None:
        """It runs out once the army stops growing, unless the enemy has as many archers."""
        view, army = self.view, self.view.count("army")
        is_growing = view.pop < self.max_pop - FULL_ROOM and view.in_training("army") > 0
        is_matched = archers >= MATCHED_SHARE * army * len(view.enemy_homes)
        if is_growing or army > self.most_soldiers or is_matched:
            self.grown_at, self.most_soldiers = view.tick, max(army, self.most_soldiers)
        self.impatience = 1 + max(view.tick - self.grown_at - self.patience, 0) / BOLDER_TICKS

    def count_friends(self, group: Group, tiles: float) -> None:
        self.ours.clear()
        self.ours.add_near(self.fighters.own, group.x, group.y, tiles)
        self.ours.add_near(self.fighters.allies, group.x, group.y, tiles)

    def odds_at(self, group: Group, x: float, y: float) -> float:
        """Of the group against the enemies around a point, less the towers that it avoids."""
        is_wary = self.marching.is_wary(group)
        self.theirs.clear()
        self.theirs.add_near(
            self.scouting.soldiers if is_wary else self.fighters.enemies, x, y, FOE_TILES
        )
        if self.theirs.size:
            self.count_friends(group, SUPPORT_TILES)
        return self.ours.odds(self.theirs) * self.impatience

    def must_avoid_towers(self, group: Group) -> bool:
        """Judged by the nearest one, however far it is, so that the group keeps to one way."""
        tower = self.view.nearest(self.cover.towers, group.lead) if self.cover.towers else None
        if tower is None:
            return True
        self.theirs.clear()
        self.theirs.add_near(self.fighters.enemies, tower.x, tower.y, YARD_TILES)
        self.count_friends(group, SUPPORT_TILES)
        needed = TOWER_ODDS if self.fighters.of(group.lead).avoids_towers else TOWER_STAY_ODDS
        return self.ours.odds(self.theirs) * self.impatience <= needed

    def set_stance(self, group: Group) -> bool:
        """Tell `Micro` how boldly the group may fight. Returns False if it has to retreat."""
        avoids_towers = self.must_avoid_towers(group)
        for fighter in group.members:
            fighter.avoids_towers = avoids_towers
        odds, refuge = self.odds_at(group, group.x, group.y), None
        if odds < self.retreat_odds:
            home = self.scouting.home_near(group.lead)
            refuge = home if self.view.distance(group.lead, home) > LAST_STAND_TILES else None
        for fighter in group.members:
            fighter.refuge = refuge
        if refuge is not None:
            self.marching.send(group, refuge, 0)
        return refuge is None

    def direct(self, group: Group, main: Group) -> None:
        scouting, marching = self.scouting, self.marching
        if scouting.threat is not None and self.defend(group, scouting.threat, group is main):
            return
        if not self.is_attacking:
            marching.hold(group, scouting.post)
        elif group is not main:
            marching.send(group, main.lead.tile, 5)
        elif scouting.rival is None or not self.must_meet(scouting.rival, main):
            marching.march(main, self.prey.choose(main) or scouting.post)
        elif self.view.distance(main.lead, scouting.rival.lead) < CONTACT_TILES:
            marching.march(main, scouting.rival.lead)
        else:
            marching.march(main, scouting.meeting or scouting.post)

    def defend(self, group: Group, threat: th.Entity, is_main: bool) -> bool:
        """Returns False if the group has better things to do."""
        view, scouting = self.view, self.scouting
        if not self.marching.can_reach(group, threat):
            return False
        odds = self.odds_at(group, threat.x, threat.y)
        back = view.distance(group.lead, threat)
        if is_main and self.is_attacking:
            is_far = back > RECALL_TILES
            if odds >= SERIOUS_ODDS:
                # Cheap bait, laid again and again, must not keep the army at home.
                can_harm = threat.kind == "unit" or threat.type == "tower"
                if is_far or not can_harm or self.impatience > 1:
                    return False
            elif is_far and back > 2 * scouting.to_enemy_castle(group.lead):
                self.racer = group.lead
                return False
        if odds < DEFENCE_ODDS and view.distance(threat, scouting.home_near(threat)) > HEART_TILES:
            self.marching.hold(group, scouting.shelter_from(threat))
        else:
            self.marching.march(group, threat)
        return True

    def must_meet(self, rival: Group, main: Group) -> bool:
        """Whether an army worth fighting is in the field, where it might pass by another lane."""
        scouting = self.scouting
        if scouting.rival_tiles < 0:
            return False
        size = len(rival.members)
        is_committed = scouting.to_enemy_castle(main.lead) < COMMITTED_TILES
        is_too_late = is_committed and scouting.meeting is None
        return size > 1 and 4 * size >= len(main.members) and not is_too_late

    def raid(self, main: Group) -> None:
        """While the army waits, a few of it go after pawns that work unguarded."""
        view, scouting = self.view, self.scouting
        is_quiet = scouting.threat is None and scouting.rival_tiles < 0 and not self.is_attacking
        if not is_quiet:
            self.victim = None
        elif view.tick >= self.raid_at or (self.victim is not None and not self.victim.hp):
            self.raid_at = view.tick + RAID_TICKS
            pawns = view.enemies("pawn") if self.raiders or len(main.members) > 3 * RAIDERS else []
            lonely = [pawn for pawn in pawns if not view.enemies_near(pawn, RAID_TILES, GUARDS)]
            self.victim = view.nearest(
                lonely, self.raiders[0].entity if self.raiders else main.lead
            )
        if self.victim is None:
            self.raiders = []
        elif not self.raiders:
            self.raiders = main.members[:RAIDERS]
        for group in groups_of(self.raiders):
            if self.set_stance(group):
                self.marching.march(group, self.victim)

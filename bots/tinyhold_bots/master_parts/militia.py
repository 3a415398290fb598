"""What the pawns do when enemies are among them: fight as a levy, run, or work on."""

import orchestrator.tinyhold as th
from tinyhold_bots.master_parts.cover import Cover
from tinyhold_bots.playbook.fighters import Fighter, Fighters
from tinyhold_bots.playbook.footwork import Footwork
from tinyhold_bots.playbook.force import Force

TILE = 256

# What counts as an intruder.
BASE_TILES = 17.5  # nothing farther from a castle does
SOLDIER_TILES = 4.8  # a soldier so near to a castle
PAWN_TILES = 7.0  # a pawn so near to it
VICTIM_TILES = 5.0  # a unit so near to what it attacks
BESIDE_TILES = 2.8  # a soldier so near to a pawn
COVER_TILES = 7.0  # but none so near to a tower of its own

SUPPORT_TILES = 12.0  # from the intruders, within which our soldiers count
CALL_TILES = 15.5  # and within which pawns are called up
FRIGHT_TILES = 2.5  # beyond an enemy's range, within which a pawn runs
SPARE_PAWNS = 3
EVERYWHERE = 1000  # tiles
CRIPPLED_ODDS = 2  # with so many pawns to each of theirs, some go after them

# Pawns are called up until the odds reach these.
SOLDIER_ODDS = 0.8
PAWN_ODDS = 2.0
SITE_ODDS = 7.0  # against pawns that build
BUILDER_ODDS = 0.9  # above these, our own builders stay at work
FLIGHT_ODDS = 0.28  # below these against soldiers, all run


class Militia:
    def __init__(self, view: th.View, fighters: Fighters, cover: Cover) -> None:
        self.view, self.fighters, self.footwork = view, fighters, Footwork(view)
        self.cover = cover
        self.ours, self.theirs = Force(fighters.profiles), Force(fighters.profiles)
        self.levy: list[Fighter] = []  # the pawns that fight
        self.workers: list[Fighter] = []  # those that neither fight nor run
        self.intruders: list[th.Entity] = []  # units before buildings

    def muster(self, pawns: list[Fighter]) -> None:
        self.find_intruders()
        self.levy, self.workers = [], pawns
        if self.intruders:
            first, worker = self.intruders[0], self.fighters.profiles["pawn"]
            self.ours.clear()
            self.ours.add_near(self.fighters.own, first.x, first.y, SUPPORT_TILES)
            self.ours.add_near(self.fighters.allies, first.x, first.y, SUPPORT_TILES)
            self.theirs.clear()
            for entity in self.intruders:
                if entity.kind == "unit":
                    self.theirs.add(self.fighters.profiles[entity.type], 1, entity.hp)
            absent: list[Fighter] = []
            if not self.theirs.size:
                self.clear_sites(pawns)
            else:
                candidates = self.rank_for_levy(pawns, CALL_TILES)
                self.call_up(candidates)
                if self.ours.odds(self.theirs) < FLIGHT_ODDS and not self.theirs.has_only(worker):
                    self.levy, absent = [], [pawn for pawn in candidates if self.runs(pawn)]
            absent += self.levy
            self.workers = [pawn for pawn in pawns if pawn not in absent]
        elif self.is_enemy_crippled(len(pawns)):
            self.send_posse(pawns)
        for pawn in pawns:
            pawn.is_levied = len(self.levy) > 0 and pawn in self.levy

    def is_enemy_crippled(self, pawns: int) -> bool:
        """A rush has failed, and the few pawns that are left could still finish its tower."""
        view = self.view
        left = view.count_enemies("pawn")
        if not 0 < CRIPPLED_ODDS * left <= pawns or view.count("army") > left:
            return False
        return view.count_enemies("tower") > 0 and not (
            self.cover.towers or view.count_enemies("army")
        )

    def send_posse(self, pawns: list[Fighter]) -> None:
        self.intruders = self.view.enemies("pawn")
        self.levy = self.rank_for_levy(pawns, EVERYWHERE)[: len(self.intruders) + 1]
        self.workers = [pawn for pawn in pawns if pawn not in self.levy]

    def rank_for_levy(self, pawns: list[Fighter], tiles: float) -> list[Fighter]:
        """The near and healthy come first, and so do those who fight already. Builders are last."""
        view, ranked = self.view, []
        for pawn in pawns:
            entity, pawn.avoids_towers = pawn.entity, True
            rank = view.distance(entity, view.nearest(self.intruders, entity) or entity)
            if rank < tiles:
                rank += 6 * (entity.order == "build") - 3 * pawn.is_levied
                ranked.append((rank - 4.0 * entity.hp / entity.max_hp, entity.id, pawn))
        return [entry[2] for entry in sorted(ranked)]

    def call_up(self, candidates: list[Fighter]) -> None:
        worker = self.fighters.profiles["pawn"]
        if [entity for entity in self.intruders if entity.order == "build"]:
            enough = SITE_ODDS
        elif 2 * self.theirs.counts[worker.index] > self.theirs.size:
            enough = PAWN_ODDS
        else:
            enough = SOLDIER_ODDS
        for pawn in candidates:
            is_building = pawn.entity.order == "build"
            if self.ours.odds(self.theirs) >= (BUILDER_ODDS if is_building else enough):
                break
            self.ours.add(worker, 1, pawn.entity.hp)
            self.levy.append(pawn)

    def find_intruders(self) -> None:
        view = self.view
        self.intruders = []
        for castle in view.own("castle"):
            for entity in view.enemies_near(castle, BASE_TILES):
                if entity not in self.intruders and self.intrudes(entity, castle):
                    place = 0 if entity.kind == "unit" else len(self.intruders)
                    self.intruders.insert(place, entity)

    def intrudes(self, entity: th.Entity, castle: th.Entity) -> bool:
        view = self.view
        # Pawns cannot knock a tower's site down, so they must stop its builders on their way to it.
        site = view.entity(entity.target_id) if entity.order == "build" else None
        place = site if site is not None and site.type == "tower" else entity
        tiles, theirs = view.distance(place, castle), view.nearest_enemy(place, "castle")
        if theirs is not None and theirs.built and view.distance(place, theirs) < tiles:
            return False
        if [tower for tower in view.enemies_near(entity, COVER_TILES, "tower") if tower.built]:
            return False
        is_wounded, is_pawn = entity.hp * 2 < entity.max_hp, entity.type == "pawn"
        if entity.kind != "unit":
            return is_wounded and not entity.built
        if is_pawn and is_wounded and entity.order == "move":  # it runs, and cannot be caught
            return False
        if entity.order == "build" or tiles < (PAWN_TILES if is_pawn else SOLDIER_TILES):
            return True
        victim = view.entity(entity.target_id) if entity.order == "attack" else None
        if victim is not None and view.gap(entity, victim) < VICTIM_TILES:
            return True
        return not is_pawn and bool(view.own_near(entity, BESIDE_TILES, "pawn"))

    def clear_sites(self, pawns: list[Fighter]) -> None:
        """Without soldiers at hand, a pawn knocks down a site that nobody builds."""
        site = self.intruders[0]
        nearest = self.view.nearest([pawn.entity for pawn in pawns], site)
        if nearest is not None and not self.ours.size and len(pawns) > SPARE_PAWNS:
            self.levy = [self.fighters.of(nearest)]

    def runs(self, pawn: Fighter) -> bool:
        view, entity = self.view, pawn.entity
        away_x = away_y = 0.0
        for enemy in view.enemies_near(entity, SUPPORT_TILES, "unit"):
            reach = self.fighters.profiles[enemy.type].range / TILE
            if view.gap(enemy, entity) < reach + FRIGHT_TILES:
                dx, dy = entity.x - enemy.x, entity.y - enemy.y
                away_x += dx / (dx * dx + dy * dy + 1)
                away_y += dy / (dx * dx + dy * dy + 1)
        if entity.hidden or not (away_x or away_y):
            return False
        pawn.follow(view.tick, view.delay)
        return self.footwork.step(pawn, away_x, away_y)

    def advance(self) -> None:
        """After `Micro` has had the levy, send the rest of it at the nearest intruder."""
        units = [entity for entity in self.intruders if entity.kind == "unit" and entity.hp]
        for pawn in self.levy:
            if not pawn.is_engaged and pawn.entity.hp:
                target = self.view.nearest(units or self.intruders, pawn.entity)
                if target is not None and target.hp:
                    self.footwork.attack(pawn, target)

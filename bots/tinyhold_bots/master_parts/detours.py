"""Leads pawns round the enemy's towers, since the game's own paths go straight past them."""

import orchestrator.tinyhold as th
from tinyhold_bots.master_parts.cover import Cover
from tinyhold_bots.playbook.fighters import Fighter
from tinyhold_bots.playbook.footwork import Footwork

TILE = 256
STAGE_TILES = 3
FAR_TILES = 6  # outside the cover, beyond which a pawn goes its own way
YARD_TILES = 4  # around a castle, where a pawn is at home


class Detours:
    def __init__(self, view: th.View, cover: Cover) -> None:
        self.view, self.cover, self.footwork = view, cover, Footwork(view)

    def lead(self, pawns: list[Fighter]) -> list[Fighter]:
        """Returns those that need no leading."""
        if not self.cover.towers:
            return pawns
        return [pawn for pawn in pawns if pawn.entity.hidden or not self.leads(pawn)]

    def leads(self, pawn: Fighter) -> bool:
        view, entity = self.view, pawn.entity
        depth = self.cover.depth(entity.x / TILE, entity.y / TILE)
        if depth < -FAR_TILES and pawn.site is None:
            return False
        if entity.order == "build" and entity.walking and self.cover.has(entity.tile):
            site = view.entity(entity.target_id)
            pawn.site = None if site is None or self.cover.has(site.tile) else site
        if depth > 0:
            tower = view.nearest(self.cover.towers, entity) or entity
            pawn.follow(view.tick, view.delay)
            return self.footwork.step(pawn, entity.x - tower.x, entity.y - tower.y)
        if pawn.site is not None:
            return self.leads_to_site(pawn, pawn.site)
        return entity.order != "build" and self.leads_home(pawn)

    def leads_to_site(self, pawn: Fighter, site: th.Entity) -> bool:
        way = self.cover.way_round(pawn.entity.tile, site.tile) if site.hp else None
        if way is not None and len(way) > STAGE_TILES:
            return self.view.move(pawn.entity, way[STAGE_TILES])
        pawn.site = None
        return way is not None and self.view.build(pawn.entity, site.type, site.origin)

    def leads_home(self, pawn: Fighter) -> bool:
        """If a tower has cut it off from the castle."""
        view, cover, entity = self.view, self.cover, pawn.entity
        castle = view.nearest(view.own("castle"), entity)
        if castle is None or view.distance(entity, castle) < YARD_TILES:
            return False
        if cover.safe_door(entity, castle) is not None:
            return False
        way = cover.way_round(entity.tile, cover.back_door(castle))
        return way is not None and view.move(entity, way[min(STAGE_TILES, len(way) - 1)])

"""What an army on the attack goes for next."""

import orchestrator.tinyhold as th
from tinyhold_bots.master_parts.marching import Marching
from tinyhold_bots.playbook.force import Group

PREY_TILES = 14.6  # within which a unit is attacked before any building
PREY_TRIES = 3  # places that are tried for a way round the towers
SAME_PLACE_TILES = 3
GUARD_TILES = 22
GUARDS = ("army", "tower")
STRONGHOLDS = ("castle", "barracks", "archery", "tower")


class Prey:
    def __init__(self, view: th.View, marching: Marching) -> None:
        self.view, self.marching = view, marching

    def choose(self, group: Group) -> th.Entity | None:
        view, lead = self.view, group.lead
        if self.marching.is_wary(group):
            return self.exposed_to(group) or view.nearest(self.marching.cover.towers, lead)
        unit = view.nearest_enemy(lead, "unit")
        # One that is running cannot be caught.
        if unit is not None and view.distance(unit, lead) < PREY_TILES and unit.order != "move":
            return unit
        return view.nearest(self.finished(STRONGHOLDS), lead) or view.nearest_enemy(
            lead, "building"
        )

    def unguarded(self, group: Group) -> th.Entity | None:
        """A castle or a pawn at work that no soldier or tower of its side is near."""
        view = self.view
        lonely = [
            entity
            for entity in view.enemies(("castle", "pawn"))
            if (entity.gathering or entity.built)
            and not view.enemies_near(entity, GUARD_TILES, GUARDS)
        ]
        return view.nearest(lonely, group.lead)

    def exposed_to(self, group: Group) -> th.Entity | None:
        """What can be shot from outside the towers' range: a unit, or else a building."""
        view = self.view
        for entities in (view.enemies("unit"), self.finished(("building",))):
            exposed = [entity for entity in entities if self.marching.is_exposed(entity, group)]
            for _ in range(PREY_TRIES):
                prey = view.nearest(exposed, group.lead)
                if prey is None:
                    break
                if self.marching.can_reach(group, prey):
                    return prey
                exposed = [
                    other for other in exposed if view.distance(other, prey) > SAME_PLACE_TILES
                ]
        return None

    def finished(self, kinds: tuple[str, ...]) -> list[th.Entity]:
        """A site costs little and appears anywhere, so it must not lure the army away."""
        return [building for building in self.view.enemies(kinds) if building.built]

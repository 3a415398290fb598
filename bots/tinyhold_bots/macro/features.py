"""The standard features: numbers of about the size of 1, the same from either side of a map."""

from math import log, sqrt

import orchestrator.tinyhold as th
from tinyhold_bots.master_parts.command import Command
from tinyhold_bots.playbook.force import Force

TILE = 256
EVERYWHERE = 1000  # tiles
MINE_SERVED_TILES = 11
# What the count of each type is divided by.
USUAL_COUNTS = {"pawn": 10, "warrior": 10, "spearman": 10, "archer": 10, "monk": 5, "castle": 1}
USUAL_COUNTS |= {"barracks": 2, "farm": 5, "tower": 1, "archery": 2, "monastery": 1}
SIDE_NAMES = (
    *USUAL_COUNTS,
    *("gold", "wood", "pop", "room", "sites", "in_training", "army_hp", "fighting_pawns"),
    *("gold_at_hand", "army_from_home", "army_from_enemy", "army_spread"),
)
NAMES = (
    *[f"own_{name}" for name in SIDE_NAMES],
    *[f"enemy_{name}" for name in SIDE_NAMES],
    *("time", "early", "span", "armies_apart", "odds", "pawn_lead", "army_lead"),
    *("is_attacking", "is_pressed", "is_threatened"),
)


class Side:
    """Where one player's soldiers are. Places are in world units."""

    def __init__(self, soldiers: list[th.Entity], home: tuple[int, int]) -> None:
        self.home_x, self.home_y = (home[0] + 0.5) * TILE, (home[1] + 0.5) * TILE
        self.size, self.hp = len(soldiers), 0
        x = y = squares = 0.0
        for unit in soldiers:
            dx, dy = unit.x - self.home_x, unit.y - self.home_y
            x, y, squares = x + dx, y + dy, squares + dx * dx + dy * dy
            self.hp += unit.hp
        count = max(self.size, 1)
        x, y = x / count, y / count
        self.spread = sqrt(max(squares / count - x * x - y * y, 0.0))
        self.x, self.y = self.home_x + x, self.home_y + y

    def distance(self, x: float, y: float) -> float:
        return sqrt((self.x - x) * (self.x - x) + (self.y - y) * (self.y - y))


class Features:
    def __init__(self, view: th.View, command: Command) -> None:
        self.view, self.command = view, command
        profiles = self.command.fighters.profiles
        self.ours, self.theirs = Force(profiles), Force(profiles)
        self.between_homes = view.distance(view.home, view.enemy_homes[0]) * TILE

    def read(self) -> list[float]:
        """In the order of NAMES."""
        view, campaign = self.view, self.command.campaign
        own = Side(view.own("army"), view.home)
        enemy = Side(view.enemies("army"), view.enemy_homes[0])
        return [
            *self.of_player(view.slot, view.own(), own, enemy),
            *self.of_player(1 - view.team, view.enemies(), enemy, own),
            view.tick / 10_000,
            max(1 - view.tick / 2500, 0.0),
            campaign.scouting.span / 100,
            own.distance(enemy.x, enemy.y) / self.between_homes,
            log(min(max(self.odds(), 0.2), 5.0)) * 1.5 if own.size or enemy.size else 0.0,
            (view.count("pawn") - view.count_enemies("pawn")) / 5,
            (own.size - enemy.size) / 5,
            1.0 * campaign.is_attacking,
            1.0 * campaign.is_pressed,
            1.0 * (campaign.scouting.threat is not None),
        ]

    def of_player(self, slot: int, actors: list[th.Entity], side: Side, other: Side) -> list[float]:
        view = self.view
        player, counts = view.players[slot], dict.fromkeys(USUAL_COUNTS, 0)
        sites = queued = fighting_pawns = gold_at_hand = 0
        castles = []
        for actor in actors:
            counts[actor.type] += 1
            queued += actor.queued
            sites += actor.order is None and not actor.built
            fighting_pawns += actor.type == "pawn" and actor.order in ("attack", "move")
            if actor.type == "castle":
                castles.append(actor)
        for mine in view.mines():
            castle = view.nearest(castles, mine)
            if castle is not None and view.distance(castle, mine) <= MINE_SERVED_TILES:
                gold_at_hand += mine.amount
        return [
            *[counts[name] / USUAL_COUNTS[name] for name in counts],
            sqrt(player["gold"] / 400),
            sqrt(player["wood"] / 400),
            player["pop"] / 25,
            min(player["popCap"] - player["pop"], 10) / 5,
            sites / 2,
            queued / 4,
            side.hp / 500,
            fighting_pawns / 5,
            gold_at_hand / 6000,
            side.distance(side.home_x, side.home_y) / self.between_homes,
            side.distance(other.home_x, other.home_y) / self.between_homes,
            side.spread / (16 * TILE),
        ]

    def odds(self) -> float:
        fighters = self.command.fighters
        fighters.update()
        self.ours.clear()
        self.ours.add_near(fighters.own, 0, 0, EVERYWHERE)
        self.theirs.clear()
        self.theirs.add_near(fighters.enemies, 0, 0, EVERYWHERE)
        return self.ours.odds(self.theirs)

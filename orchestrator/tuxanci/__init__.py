"""Tuxánci for Python: write a `Bot`, which reads a `View`; play or step a `Match`."""

from core_ext.tuxanci.layout import Layout, Pipe, Rectangle
from core_ext.tuxanci.names import (
    AMMO,
    BOMBBALL,
    DIRECTIONS,
    DOWN,
    DUAL,
    EXPLOSION,
    FOUR_WAY,
    GHOST,
    HIDDEN,
    LASER,
    LEFT,
    MINE,
    MINES,
    NO_BONUS,
    PISTOL,
    RIGHT,
    SCATTER,
    SPEED,
    STAY,
    TELEPORT,
    TOMMY,
    UP,
)
from core_ext.tuxanci.things import Item, Shot, Tux
from core_ext.tuxanci.view import HORIZON, View
from orchestrator.bot import param
from orchestrator.tuxanci.bot import Bot
from orchestrator.tuxanci.match import Match

__all__ = [
    "AMMO",
    "BOMBBALL",
    "DIRECTIONS",
    "DOWN",
    "DUAL",
    "EXPLOSION",
    "FOUR_WAY",
    "GHOST",
    "HIDDEN",
    "HORIZON",
    "LASER",
    "LEFT",
    "MINE",
    "MINES",
    "NO_BONUS",
    "PISTOL",
    "RIGHT",
    "SCATTER",
    "SPEED",
    "STAY",
    "TELEPORT",
    "TOMMY",
    "UP",
    "Bot",
    "Item",
    "Layout",
    "Match",
    "Pipe",
    "Rectangle",
    "Shot",
    "Tux",
    "View",
    "param",
]

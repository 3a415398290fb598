"""TinyHold for Python: write a `Bot`, which reads a `View`; play or stage a `Match`."""

from core_ext.tinyhold.entity import Entity
from core_ext.tinyhold.view import View
from orchestrator.bot import param
from orchestrator.tinyhold.bot import Bot
from orchestrator.tinyhold.match import Match
from orchestrator.tinyhold.rules import load_rules

Place = Entity | tuple[float, float]

__all__ = ["Bot", "Entity", "Match", "Place", "View", "load_rules", "param"]

"""TinyHold for Python: write a `Bot`, which reads a `View`; stage a `Match` or a `Drill`."""

from core_ext.tinyhold.entity import Entity
from core_ext.tinyhold.view import View
from orchestrator.bot import param
from orchestrator.tinyhold.bot import Bot
from orchestrator.tinyhold.drill import Drill
from orchestrator.tinyhold.drill_match import DrillMatch
from orchestrator.tinyhold.match import Match
from orchestrator.tinyhold.rules import load_rules

Place = Entity | tuple[float, float]

__all__ = ["Bot", "Drill", "DrillMatch", "Entity", "Match", "Place", "View", "load_rules", "param"]

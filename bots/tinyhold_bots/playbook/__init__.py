"""The routines that the built-in bots are assembled from, and that your bot may use too.

They are plain Python on the public View. The .pxd beside each file gives Cython its types.
"""

from tinyhold_bots.playbook.army import Army
from tinyhold_bots.playbook.matchups import Matchups
from tinyhold_bots.playbook.strategy import Strategy
from tinyhold_bots.playbook.tactics import Tactics
from tinyhold_bots.playbook.town import Town
from tinyhold_bots.playbook.workforce import Workforce

__all__ = ["Army", "Matchups", "Strategy", "Tactics", "Town", "Workforce"]

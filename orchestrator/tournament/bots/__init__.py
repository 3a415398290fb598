"""Users' bots. `versions` finds and freezes their files, and `seats` runs them.

The modules beside those two name bots, and hold what both need.
"""

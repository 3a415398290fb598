"""The game's systems, joined into one extension so that the C compiler can inline their calls.

They share one namespace: each uses the others' names without importing them.
"""
include "systems/guns.pxi"
include "systems/items.pxi"
include "systems/life.pxi"
include "systems/movement.pxi"
include "systems/news.pxi"
include "systems/shots.pxi"
include "systems/tick.pxi"

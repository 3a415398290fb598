"""The game's systems, joined into one extension so that the C compiler can inline their calls.

They share one namespace: each uses the others' names without importing them.
"""
include "systems/combat.pxi"
include "systems/commands.pxi"
include "systems/construction.pxi"
include "systems/contacts.pxi"
include "systems/economy.pxi"
include "systems/groups.pxi"
include "systems/lifecycle.pxi"
include "systems/movement.pxi"
include "systems/orders.pxi"
include "systems/production.pxi"
include "systems/pushing.pxi"
include "systems/routing.pxi"
include "systems/targeting.pxi"
include "systems/tick.pxi"
include "systems/weapons.pxi"

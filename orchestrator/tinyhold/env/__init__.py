"""Environments for reinforcement learning. Importing this registers them with Gymnasium."""

import gymnasium

from core_ext.tinyhold.names import ORDER_NAMES, PHASE_NAMES, TYPE_NAMES
from core_ext.tinyhold.unit_names import COLUMNS, GAME, ORDERS, PLANES, TARGETING
from orchestrator.tinyhold.env.macro import MacroEnv, MacroParallelEnv, MacroVectorEnv
from orchestrator.tinyhold.env.opponents import Pool
from orchestrator.tinyhold.env.units import UnitsBot, UnitsEnv, UnitsParallelEnv, UnitsVectorEnv

__all__ = [
    "COLUMNS",
    "GAME",
    "ORDERS",
    "ORDER_NAMES",
    "PHASE_NAMES",
    "PLANES",
    "TARGETING",
    "TYPE_NAMES",
    "MacroEnv",
    "MacroParallelEnv",
    "MacroVectorEnv",
    "Pool",
    "UnitsBot",
    "UnitsEnv",
    "UnitsParallelEnv",
    "UnitsVectorEnv",
]

for _name in ("Macro", "Units"):
    gymnasium.register(
        f"TinyHold/{_name}-v0",
        entry_point=f"{__name__}:{_name}Env",
        vector_entry_point=f"{__name__}:{_name}VectorEnv",
    )

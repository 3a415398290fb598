"""Environments for reinforcement learning. Importing this registers them with Gymnasium."""

from typing import TYPE_CHECKING

import gymnasium

from core_ext.tinyhold.names import ORDER_NAMES, PHASE_NAMES, TYPE_NAMES
from core_ext.tinyhold.unit_names import COLUMNS, GAME, ORDERS, PLANES, TARGETING
from orchestrator.tinyhold.env.macro import MacroEnv, MacroParallelEnv, MacroVectorEnv
from orchestrator.tinyhold.env.opponents import Pool
from orchestrator.tinyhold.env.units import UnitsBot, UnitsEnv, UnitsParallelEnv, UnitsVectorEnv

if TYPE_CHECKING:
    from orchestrator.tinyhold.env.imitation import demonstrations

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
    "demonstrations",
]

for _name in ("Macro", "Units"):
    gymnasium.register(
        f"TinyHold/{_name}-v0",
        entry_point=f"{__name__}:{_name}Env",
        vector_entry_point=f"{__name__}:{_name}VectorEnv",
    )


def __getattr__(name: str) -> object:
    """`demonstrations` needs pandas, which a bot that imports this package must be spared."""
    if name != "demonstrations":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from orchestrator.tinyhold.env.imitation import demonstrations

    return demonstrations

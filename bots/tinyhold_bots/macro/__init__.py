"""A bot whose few big decisions come from outside: from an environment's agent, or a network."""

from tinyhold_bots.macro.bot import Macro

__all__ = ["Macro"]

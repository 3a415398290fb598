"""Lots are sold one by one in sealed bids. Every bid is paid, and the most value won wins."""

from dataclasses import dataclass

from orchestrator.bot import BaseBot


@dataclass(frozen=True)
class View:
    lots: tuple[int, ...]  # the values of those still unsold, the one on sale first
    purse: int


class Bot(BaseBot):
    def bid(self, view: View) -> int:
        raise NotImplementedError

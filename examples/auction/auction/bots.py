import random

from auction import Bot, View
from orchestrator.bot import param


class Even(Bot):
    """Bids the same for every lot."""

    def bid(self, view: View) -> int:
        return view.purse // len(view.lots)


class Fair(Bot):
    """Bids in proportion to a lot's value."""

    zeal = param(1.0, 0.0, 3.0, "multiplies each bid")

    def bid(self, view: View) -> int:
        return min(view.purse, int(self.zeal * view.purse * view.lots[0] / sum(view.lots)))


class Random(Bot):
    """Bids anything up to a quarter of its purse."""

    def bid(self, view: View) -> int:
        return random.randint(0, view.purse // 4)

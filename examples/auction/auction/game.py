"""The auction as an `orchestrator.game.Game`."""

import json
import random
import time
import traceback
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from auction import Bot, View
from orchestrator.errors import ArenaError
from orchestrator.game import WATCH_CALLS, WATCH_SLOT, MapSource, Played, Player, Seat, Setup
from orchestrator.text import did_you_mean, digest

LOTS = {"short": 10, "long": 100}
STARTER = '''from auction import Bot


class MyBot(Bot):
    """Saves its money for the good lots."""

    def bid(self, view):
        return view.purse // 3 if view.lots[0] > 5 else 0
'''


class Sale:
    def __init__(self, setup: Setup) -> None:
        self.lots = random.Random(setup.seed).choices(range(1, 11), k=LOTS[setup.map.name])
        self.slots = range(4 if setup.conditions.teams else 2)
        self.purses = [json.loads(setup.conditions.rules)["purse"] for _ in self.slots]
        self.won = [0, 0]  # by side

    def settle(self, bids: Sequence[int]) -> None:
        lot, lead = self.lots.pop(0), sum(bids[::2]) - sum(bids[1::2])
        self.purses = [purse - bid for purse, bid in zip(self.purses, bids, strict=True)]
        self.won[lead < 0] += lot if lead else 0

    def hash(self) -> str:
        return digest(self.lots, self.purses, self.won)


class Auction:
    name = "auction"
    sim_version = 1
    tick_seconds = 1.0
    default_map = "short"
    default_max_ticks = 100
    bot_class = Bot
    totals = ("won",)
    metrics = ("purse", "won")
    charts: ClassVar = {"Money left": ("purse",), "Value won": ("won",)}
    unit_metrics = ()
    maps: ClassVar = {name: f"{count} lots" for name, count in LOTS.items()}

    def load_rules(self, path: Path | None) -> dict[str, Any]:
        try:
            return {"purse": int(json.loads(path.read_bytes())["purse"]) if path else 1000}
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise ArenaError(f'{path} must hold {{"purse": NUMBER}}: {error}') from None

    def find_map(self, name: str) -> MapSource:
        if name not in LOTS:
            raise ArenaError(f"There is no map {name!r}. {did_you_mean(name, LOTS)}")
        return MapSource(name)

    def draw_map(self, setup: Setup) -> Any:
        from matplotlib.figure import Figure  # here, so that workers never import it

        figure, lots = Figure(), Sale(setup).lots
        figure.add_subplot(xlabel="lot", ylabel="value").bar(range(1, len(lots) + 1), lots)
        return figure

    def starter(self, name: str, language: str) -> dict[str, str]:
        if language != "python":
            raise ArenaError("Bots for the auction are written in Python.")
        return {f"{name}.py": STARTER}

    def play(self, setup: Setup, players: Sequence[Player], watch: memoryview) -> Played:
        sale, bots = Sale(setup), {}
        seats = [Seat((), think_seconds=0.0, rejected_commands=0) for _ in players]
        timeline, history, ticks = array("i"), array("i"), 0
        while sale.lots and ticks < setup.conditions.max_ticks:
            bids = [0] * len(seats)
            for slot, seat in enumerate(seats):
                watch[WATCH_SLOT], started = slot, time.perf_counter()
                watch[WATCH_CALLS] += 1
                try:
                    bots[slot] = bots.get(slot) or players[slot]()
                    bids[slot] = int(bots[slot].bid(View(tuple(sale.lots), sale.purses[slot])))
                except (Exception, SystemExit):
                    seat.error = traceback.format_exc()
                watch[WATCH_SLOT] = -1
                seat.think_seconds += time.perf_counter() - started
                if not 0 <= bids[slot] <= sale.purses[slot]:
                    bids[slot], seat.rejected_commands = 0, seat.rejected_commands + 1
            if any(seat.error for seat in seats):
                break
            sale.settle(bids)
            history.extend(bids)
            ticks += 1
            for slot in sale.slots:
                timeline.extend((slot, ticks, sale.purses[slot], sale.won[slot % 2]))

        for slot, seat in enumerate(seats):
            seat.totals = (sale.won[slot % 2],)
        failed = [any(seat.error for seat in seats[side::2]) for side in (0, 1)]
        if any(failed):
            outcome, lead = "forfeit", failed[1] - failed[0]
        elif sale.lots:
            outcome, lead = "tick-limit", 0
        else:
            lead = sale.won[0] - sale.won[1]
            outcome = "decided" if lead else "draw"
        score = 0.5 if lead == 0 else float(lead > 0)
        return Played(score, outcome, ticks, ticks, sale.hash(), seats, timeline, bytes(history))

    def replay_hash(self, setup: Setup, commands: bytes, ticks: int) -> str:
        sale, bids = Sale(setup), array("i", commands)
        for start in range(0, len(bids), len(sale.slots))[:ticks]:
            sale.settle(bids[start : start + len(sale.slots)])
        return sale.hash()


GAME = Auction()

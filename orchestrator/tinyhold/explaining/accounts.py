"""Splits the difference in force at one moment into accounts that add up to it."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from orchestrator.replay.review import Account, Reckoning
from orchestrator.tinyhold.explaining import ACCOUNTS
from orchestrator.tinyhold.explaining.battles import tiles_away
from orchestrator.tinyhold.explaining.ledger import IS_ARMED, IS_SOLDIER, IS_TOWER, PAWN, Ledger

_AGAINST = {
    "gathered": "{} was never gathered",
    "unspent": "{} lay unspent",
    "lost-earlier": "{} had been lost earlier",
    "invested": "{} stood in workers and unarmed buildings",
    "elsewhere": "{} stood",
}
_IN_FAVOUR = {
    "gathered": "it had gathered {} more",
    "unspent": "{} more lay in the enemy's stock or queues",
    "lost-earlier": "the enemy had lost {} more earlier",
    "invested": "{} more stood in the enemy's workers and unarmed buildings",
    "elsewhere": "{} more of the enemy's force stood elsewhere",
}
LATELY = 30  # counts, over which a shortage is judged
GLUT = 4  # times as much of one good as of the other


def reckon(
    ledger: Ledger, moment: np.void, side: int, trade: int | None = None, occasion: str = ""
) -> Reckoning:
    """`moment` is one of the ledger's deaths or surrenders."""
    sides, cost = moment["sides"], ledger.prices.cost
    force = sides["near"] @ (cost * IS_ARMED)
    drains = {
        "unspent": sides["gold"] + sides["wood"] + sides["queued"],
        "invested": (sides["near"] + sides["far"]) @ (cost * ~IS_ARMED) + sides["sites"],
        "elsewhere": sides["far"] @ (cost * IS_ARMED),
    }
    kept = force + sum(drains.values())
    # A recording can miss deliveries, but a side has gathered at least what it has and has lost.
    gathered = np.maximum(
        ledger.start + sides["gathered"], kept + ledger.cost_until(moment["tick"])
    )
    drains["lost-earlier"] = gathered - kept
    parts = {"gathered": gathered} | {name: -drain for name, drain in drains.items()}

    counts = ledger.counts[: moment["count"]]
    reasons = {
        "gathered": _why_less_gathered(counts, side),
        "unspent": _why_unspent(ledger, counts[-LATELY:, side], sides[side]),
    }
    details = reasons | {"elsewhere": _whereabouts(sides[side], cost)}
    accounts = []
    for name in ACCOUNTS:
        if (amount := int(parts[name][side] - parts[name][1 - side])) < 0:
            told = f"{_AGAINST[name].format(f'{-amount:,}')} {details.get(name, '')}".rstrip()
            accounts.append(Account(name, amount, told, reasons.get(name, "")))
        else:
            accounts.append(Account(name, amount, _IN_FAVOUR[name].format(f"{amount:,}")))
    return Reckoning(
        tick=int(moment["tick"]),
        tile=(int(moment["tx"]), int(moment["ty"])) if moment["type"] >= 0 else None,
        force=(int(force[side]), int(force[1 - side])),
        accounts=sorted(accounts, key=lambda account: account.amount),
        trade=trade,
        occasion=occasion,
    )


def _why_less_gathered(counts: NDArray[np.void], side: int) -> str:
    """Whichever accounts for more of the difference: the number of workers, or their yield."""
    workers = counts["number"][..., PAWN].sum(0) + 1.0
    income = counts["gathered"][-1] + 1.0
    fewer, less = (values[1 - side] / values[side] for values in (workers, income))
    return "for want of workers" if fewer**2 >= less else "because each worker brought in less"


def _why_unspent(ledger: Ledger, lately: NDArray[np.void], now: np.void) -> str:
    if now["queued"] > now["gold"] + now["wood"]:
        return "in training queues"
    if 2 * np.count_nonzero(lately["full"]) > len(lately):
        return "at the highest population cap"
    stocks = {goods: float(lately[goods].mean()) for goods in ("gold", "wood")}
    scarce = min(stocks, key=stocks.__getitem__)
    if stocks[scarce] < min(max(stocks.values()) / GLUT, 1.5 * ledger.prices.soldier):
        return f"for want of {scarce}"
    is_capped = 2 * np.count_nonzero(lately["pop"] >= lately["pop_cap"]) > len(lately)
    return "for want of farms" if is_capped else ""


def _whereabouts(side: np.void, cost: NDArray[np.int64]) -> str:
    soldiers, towers = (side["far"] @ (cost * kinds) for kinds in (IS_SOLDIER, IS_TOWER))
    if soldiers >= towers:
        return f"{tiles_away(side, IS_SOLDIER)} tiles away"
    return f"{'mostly ' * bool(soldiers)}in towers {tiles_away(side, IS_TOWER)} tiles away"

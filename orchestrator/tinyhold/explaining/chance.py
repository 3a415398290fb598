"""The chance to win, from a small network. `python -m benchmarks.fit_chance` fits its weights."""

from __future__ import annotations

from functools import cache
from importlib.resources import files
from itertools import accumulate
from typing import NamedTuple

import msgspec
import numpy as np

from orchestrator.tinyhold.explaining.ledger import (
    CASTLE,
    IS_ARMED,
    IS_SOLDIER,
    PAWN,
    SOLDIERS,
    TOWER,
    Floats,
    Ledger,
    change,
)

WEIGHTS = files(__package__) / "chance.json"
RECENT = 20  # counts
IN_PEACE, IN_BATTLE = 0.2, 0.5  # how much of the way to a new estimate the lead goes in a count
SHARPNESS = 1.25  # multiplies the smoothed lead, which would otherwise understate the favourite
LATE = 15_000  # ticks, after which the time tells nothing more


class Network(NamedTuple):
    """It rates each team's position, and the difference is the log of the odds.

    So swapping the teams gives exactly the opposite chance.
    """

    own: Floats  # from a team's features to the hidden layer
    other: Floats  # from its enemy's
    bias: Floats
    out: Floats
    direct: Floats  # from a team's features straight to its rating

    def hidden(self, features: Floats) -> Floats:
        # As one flat matrix, which multiplies far faster than a stack of small ones.
        flat, shape = features.reshape(-1, features.shape[-1]), (len(features), 2, -1)
        own, other = (flat @ self.own).reshape(shape), (flat @ self.other).reshape(shape)
        return np.asarray(np.tanh(own + other[:, ::-1] + self.bias))

    def lead(self, features: Floats, hidden: Floats | None = None) -> Floats:
        """The log of team 0's odds."""
        hidden = self.hidden(features) if hidden is None else hidden
        lead = (hidden[:, 0] - hidden[:, 1]) @ self.out
        return np.asarray(lead + (features[:, 0] - features[:, 1]) @ self.direct)

    def chance(self, features: Floats, hidden: Floats | None = None) -> Floats:
        return _logistic(self.lead(features, hidden))


@cache
def fitted_network() -> Network:
    weights = msgspec.json.decode(WEIGHTS.read_bytes())
    return Network(**{name: np.array(values) for name, values in weights.items()})


def chance_of(ledger: Ledger) -> Floats:
    """Team 0's. It follows the network slowly in peace, so that no purchase looks like an event."""
    rates = np.where(change(ledger.lost(True).sum(-1).cumsum(), 5) > 0, IN_BATTLE, IN_PEACE)
    targets = fitted_network().lead(features_of(ledger))
    steps = zip(targets.tolist(), rates.tolist(), strict=True)
    leads = accumulate(steps, lambda old, step: old + (step[0] - old) * step[1], initial=0.0)
    return _logistic(SHARPNESS * np.array(list(leads)[1:]))


def _logistic(lead: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(lead / 2))


def features_of(ledger: Ledger) -> Floats:
    """By time, team and feature. Each describes the present or the past, for one player."""
    counts, prices, worth = ledger.counts, ledger.prices, ledger.worth
    fallen, buildings = ledger.fallen.cumsum(0), worth[..., CASTLE:].sum(-1) / 2
    goods = [
        *np.moveaxis(worth[..., SOLDIERS], -1, 0),
        worth[..., CASTLE] / 4,
        worth[..., TOWER],
        counts["forward_towers"],
        ledger.army,
        worth.sum(-1) / 4,
        buildings,
        change(np.maximum(-change(buildings, 1), 0).cumsum(0), RECENT // 2),
        counts["coming"],
        np.minimum(counts["gold"] + counts["wood"], 30 * prices.soldier),
        change(counts["gathered"], RECENT),
        counts["gathered"] / 8,
        np.minimum(counts["gold_at_hand"] / 8, 8 * prices.soldier),
        fallen / 2,
        change(fallen, RECENT // 2),
    ]
    numbers = [
        counts["number"][..., PAWN],
        counts["gatherers"],
        2 * counts["forward_workers"],
        4 * counts["halls"],
        5 * counts["full"],
        counts["fighting"],
        ledger.soldiers * ledger.advance,
        _strength(ledger, IS_SOLDIER),
        _strength(ledger, IS_ARMED),
    ]
    amounts = np.stack([*goods, *numbers], -1) / ledger.team_size
    amounts[..., : len(goods)] /= prices.soldier
    amounts = np.minimum(amounts, 80)
    time = np.minimum(counts["tick"], LATE) / LATE
    shares = np.stack([2 * ledger.advance, 4 * change(ledger.advance, 5), 3 * time], -1)
    return np.concatenate([amounts / 10, np.log1p(amounts / 2), shares], -1)


def _strength(ledger: Ledger, kinds: np.ndarray) -> Floats:
    """Lanchester's strength against what the enemy has, in soldiers of an average kind."""
    prices, number = ledger.prices, ledger.counts["number"]
    targets = number[:, ::-1] * IS_SOLDIER + 0.1 * IS_SOLDIER
    damage = ((number * kinds) @ prices.damage * targets).sum(-1) / targets.sum(-1)
    usual = prices.damage[SOLDIERS, SOLDIERS].mean() * prices.health[SOLDIERS].mean()
    return np.asarray(np.sqrt(damage * (ledger.counts["health"] @ kinds) / max(usual, 1e-9)))

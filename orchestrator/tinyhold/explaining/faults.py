"""TinyHold's faults, and how each is measured. docs/internals/explaining.md says it in words."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from orchestrator.replay.review import Fault, Measure
from orchestrator.tinyhold.explaining.ledger import (
    CASTLE,
    IS_ARMED,
    IS_SOLDIER,
    PAWN,
    Floats,
    Ledger,
    change,
)

_OF_A_WEAK_ARMY = "bad-fights", "raided-workers", "stalled-army"
BLOCKED = Fault(
    "population-blocked",
    "the population cap stopped its training for {} of the time",
    0.12,
    "seconds",
    ("idle-production", "unspent-goods", *_OF_A_WEAK_ARMY),
    account="unspent",
)
IDLE_PRODUCTION = Fault(
    "idle-production",
    "its buildings trained nothing for {} of the time, with goods and room to spare",
    0.15,
    "building-seconds",
    ("unspent-goods", *_OF_A_WEAK_ARMY),
    account="unspent",
)
IDLE_WORKERS = Fault(
    "idle-workers",
    "its workers stood idle for {} of their time",
    0.05,
    "worker-seconds",
    _OF_A_WEAK_ARMY,
    account="gathered",
)
UNSPENT = Fault(
    "unspent-goods",
    "{} of its wealth lay unspent",
    0.13,
    "goods on average",
    _OF_A_WEAK_ARMY,
    account="unspent",
)
BAD_FIGHTS = Fault(
    "bad-fights",
    "it lost more than it destroyed in its fights, by {} of all that fell",
    0.38,
    "goods",
    account="lost-earlier",
)
RAIDED = Fault(
    "raided-workers", "raids killed {} of its workers", 0.28, "workers", account="gathered"
)
STALLED = Fault(
    "stalled-army",
    "its army stood still for {} of the time, when it could have attacked",
    0.1,
    "seconds",
    ("bad-fights",),
    account="elsewhere",
)

# Spans of time are in counts, which are about a second apart.
STANDING_BASE = 0.85  # of its buildings' greatest worth; below that, a side is being overrun
OPENING = 45  # in which any bot still has some of the goods that it began with
SAVING = 16  # goods that are spent within so long were being saved
FEW_WORKERS = 0.35  # of the enemy's, with which an idle castle is a fault
CLEAR_LEAD = 1.3  # one army's worth over another's
SMALL_ARMY = 4  # soldiers, of whom no attack is expected
FAR_OUT = 0.4  # of the way to the enemy, beyond which an army has attacked
PATIENCE = 45  # for which a ready army may wait
FIGHT = 32  # the span within which deaths belong together
WINDOW = 30  # of the stretch that shows a fault best


class Audit:
    """One side's game, until its base began to fall. What follows is an effect of losing."""

    def __init__(self, ledger: Ledger, side: int, tick_seconds: float) -> None:
        self.ledger, self.side, self.foe = ledger, side, 1 - side
        built = ledger.worth[:, side, CASTLE:].sum(-1)
        self.end = end = len(built) - int(np.argmax(built[::-1] >= STANDING_BASE * built.max()))
        self.own, self.enemy = ledger.counts[:end, side], ledger.counts[:end, 1 - side]
        self.soldier = ledger.prices.soldier * ledger.team_size
        self.seconds = change(ledger.ticks[:end], 1) * tick_seconds
        self.full = self.own["full"] / ledger.team_size

    def measures(self) -> list[Measure]:
        return [
            self._measure(BLOCKED, self._blocked, self.end, float(self._blocked @ self.seconds)),
            self._idle_production(),
            self._idle_workers(),
            self._unspent_goods(),
            self._bad_fights(),
            self._raided_workers(),
            self._measure(STALLED, self._stalled, self.end, float(self._stalled @ self.seconds)),
        ]

    def _measure(self, fault: Fault, part: Floats, whole: float, amount: float) -> Measure:
        """The tick is where `part` first gets large, within the stretch that has most of it."""
        last = int(_recent(part, WINDOW).argmax())
        stretch = part[(first := max(last + 1 - WINDOW, 0)) : last + 1]
        tick = self.ledger.ticks[first + np.argmax(stretch >= stretch.max() / 2)]
        size = max(float(part.sum() / whole), 0.0) if whole else 0.0
        return Measure(fault, size, int(tick), max(float(amount), 0.0))

    @cached_property
    def _blocked(self) -> Floats:
        """The share of its halls that lacked farms. A castle may have all the pawns it wants."""
        own = self.own
        castles = own["blocked_castles"] / np.maximum(own["number"][:, CASTLE], 1)
        halls = own["blocked_halls"] / np.maximum(own["halls"], 1)
        return np.asarray(np.where(own["halls"], halls, castles))

    @cached_property
    def _idle(self) -> Floats:
        """The share of its production that stood idle for no reason."""
        own = self.own
        # A bot that only ever trains above some reserve is hoarding, and not forgetting to train.
        is_spare = np.ones(self.end, bool)
        for goods, margin in (("gold", 0.5), ("wood", 0.15)):
            left = np.sort(own[goods][own["started"] > 0])
            reserve = left[len(left) // 4] if len(left) else 0
            is_spare &= _least_ahead(own[goods], SAVING) > reserve + margin * self.soldier
        workers = np.maximum.accumulate(own["number"][:, PAWN])
        has_few = workers < FEW_WORKERS * self.enemy["number"][:, PAWN]
        halls = is_spare * own["idle_halls"] / np.maximum(own["halls"], 1)
        return np.asarray(np.maximum(halls, has_few & (own["idle_castles"] > 0)))

    def _idle_production(self) -> Measure:
        time = np.count_nonzero(self.own["halls"] + self._idle)
        amount = (self._idle * np.maximum(self.own["halls"], 1)) @ self.seconds
        return self._measure(IDLE_PRODUCTION, self._idle, int(time), amount)

    def _idle_workers(self) -> Measure:
        idle = self.own["idle_workers"] * (1 - self.full)
        workers = self.own["number"][:, PAWN] @ (1 - self.full)
        return self._measure(IDLE_WORKERS, idle, workers, idle @ self.seconds)

    def _unspent_goods(self) -> Measure:
        stock = self.own["gold"] + self.own["wood"]
        explained = np.cumsum(change(stock, 1) * np.maximum(self._blocked, self._idle))
        is_growing = self.full.cumsum() == 0  # at the highest cap there is nothing left to buy
        unspent = np.maximum(stock - np.maximum(explained, 0), 0) * is_growing
        unspent[:OPENING] = 0
        wealth = self.ledger.worth[: self.end, self.side].sum(-1) + self.own["coming"] + stock
        # What has just fallen counts too, or a lost battle would look like hoarding.
        wealth += _recent(self.ledger.fallen[: self.end, self.side], 2 * FIGHT)
        mean = unspent.sum() / max(is_growing.sum(), 1)
        return self._measure(UNSPENT, unspent, wealth @ is_growing, mean)

    def _bad_fights(self) -> Measure:
        ledger, deaths = self.ledger, self.ledger.deaths
        before = deaths["count"] - 1
        guard = ledger.worth[:, self.side] @ IS_ARMED + _recent(ledger.fallen[:, self.side], FIGHT)
        host = ledger.army[:, self.foe] + _recent(ledger.fallen[:, self.foe], FIGHT)
        # A side that is attacked at home by a greater army lost the game before the fight.
        at_home = deaths["base"] == self.side
        is_forced = at_home & (host > CLEAR_LEAD * guard)[before]
        counts = (IS_ARMED[deaths["type"]] | (deaths["team"] == self.foe)) & ~is_forced
        lost, defending = (ledger.lost(counts & where)[: self.end] for where in (~at_home, at_home))
        if defending[:, self.side].sum() > defending[:, self.foe].sum():
            lost += defending  # a good defence does not make up for bad attacks
        net = lost[:, self.side] - lost[:, self.foe]
        # A tenth of the income is added, so that one lost scout is not a disaster.
        whole = lost.sum() + 0.1 * (self.own["gathered"][-1] + ledger.prices.start)
        return self._measure(BAD_FIGHTS, net, whole, net.sum())

    def _raided_workers(self) -> Measure:
        ledger, side, deaths = self.ledger, self.side, self.ledger.deaths
        when, at_home = deaths["count"], deaths["base"] == side
        is_worker = (deaths["team"] == side) & (deaths["type"] == PAWN)
        killed = ledger.lost(is_worker)[:, side] / ledger.prices.worth[PAWN]
        invaders = np.zeros(len(killed))
        near = deaths["sides"]["near"][at_home, self.foe] @ (ledger.prices.worth * IS_ARMED)
        np.maximum.at(invaders, when[at_home], near)
        invaders = -_least_ahead(-invaders, FIGHT)[np.maximum(when - FIGHT // 2, 0)]
        could_stop = 1.5 * ledger.army[when - 1, side]
        # Workers who fall with their army, or to a host, were lost in a battle and not in a raid.
        surplus = _recent(killed - ledger.fallen[:, side] / ledger.prices.soldier, 2 * FIGHT)
        were_the_prey = surplus[np.minimum(when + FIGHT // 2, len(killed) - 1)] >= 0
        is_alone = deaths["sides"]["near"][:, side] @ IS_SOLDIER < 3
        is_raid = is_worker & np.where(at_home, were_the_prey & (invaders <= could_stop), is_alone)
        raided = ledger.lost(is_raid)[: self.end, side] / ledger.prices.worth[PAWN]
        raided *= self._stalled.cumsum() < PATIENCE  # a stalled army invites them
        workers = max(self.own["number"][:, PAWN].max(), raided.sum())
        return self._measure(RAIDED, raided, workers, raided.sum())

    @cached_property
    def _stalled(self) -> Floats:
        ledger, side, end, deaths = self.ledger, self.side, self.end, self.ledger.deaths
        army, soldiers = ledger.army[:end, side], ledger.soldiers[:end, side]
        defence = ledger.worth[:end, self.foe] @ IS_ARMED
        workers = self.own["number"][:, PAWN]
        stands = (
            (army >= SMALL_ARMY * self.soldier)
            & (2 * workers >= np.maximum.accumulate(workers))  # or it waits for recruits in vain
            & (5 * self.own["fighting"] <= soldiers)
            & (change(ledger.advance[:end, side], 10) < 0.03)
        )
        fell_there = (deaths["base"] == self.foe) & (deaths["team"] == side)
        set_out = (ledger.advance[:, side] > FAR_OUT) & (ledger.soldiers[:, side] >= 3)
        if set_out.any() or (fell_there & IS_SOLDIER[deaths["type"]]).any():
            leads = stands & (army >= CLEAR_LEAD * defence)
            return np.asarray(leads & (leads.cumsum() > PATIENCE), float)
        # An army that never attacked has been stalled since it let its first chance go by.
        cannot_grow = stands & (self.full > 0) & (CLEAR_LEAD * army > ledger.army[:end, self.foe])
        had_lead = np.cumsum(stands & (army > defence)) > PATIENCE // 4
        return np.asarray(stands & (had_lead | (cannot_grow.cumsum() > PATIENCE)), float)


def _recent(values: Floats, span: int) -> Floats:
    """The sum of the last `span` values, at each time."""
    total = np.cumsum(values, dtype=float)
    total[span:] -= total[:-span].copy()
    return total


def _least_ahead(values: NDArray[np.number], span: int) -> Floats:
    """The least of the next `span` values, at each time. `span` is a power of two."""
    least = values.astype(float)
    for shift in (1 << bit for bit in range(span.bit_length() - 1)):
        least[:-shift] = np.minimum(least[:-shift], least[shift:])
    return least

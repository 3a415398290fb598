"""How a game went: the lead, the battles that moved it, and the moment that decided it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from orchestrator.replay.review import Battle, Reckoning, Review
from orchestrator.text import clock, joined

MAX_TURNING_POINTS = 6
IDLE_SECONDS = 60  # without an attack before the end of a draw
WORTH_NAMING = 0.2  # of the worst account


class Result(Protocol):
    """A run's `GameRow`, or the same for a recorded game, whose outcome may be "unfinished"."""

    @property
    def game_id(self) -> str: ...
    @property
    def bot_a(self) -> str: ...
    @property
    def bot_b(self) -> str: ...
    @property
    def score_a(self) -> float: ...
    @property
    def outcome(self) -> str: ...
    @property
    def ticks(self) -> int: ...


@dataclass(frozen=True)
class Story:
    unit: str  # of the lead
    battle_word: str
    ticks: Sequence[int]
    lead: Sequence[int]  # side A's, at each of the ticks
    battles: Sequence[Battle]
    turning_points: Sequence[Battle]
    loser: int | None
    deciding: Battle | None
    reckoning: Reckoning | None  # from the loser's side
    tick: int  # the deciding moment, or else the end
    tile: tuple[int, int] | None
    sentences: Sequence[str]  # how it was lost, or why it was drawn


def story_of(review: Review, row: Result, tick_seconds: float) -> Story:
    ticks, lead = (np.asarray(values) for values in review.lead())
    loser = None if row.score_a == 0.5 else int(row.score_a == 1)
    swings, deciding, reckoning = review.swings(), None, None
    teller = _Teller(review, row, tick_seconds)
    if row.outcome == "forfeit":
        sentences = teller.forfeit(loser)
    elif loser is None:
        sentences = teller.draw()
    else:
        deciding = deciding_battle(swings, ticks, lead, loser)
        reckoning = review.reckoning(loser, deciding)
        sentences = teller.loss(loser, deciding, reckoning)
    moment = deciding or reckoning
    return Story(
        unit=review.unit,
        battle_word=review.battle_word,
        ticks=ticks.tolist(),
        lead=lead.tolist(),
        battles=review.battles(),
        turning_points=_turning_points(swings, deciding),
        loser=loser,
        deciding=deciding,
        reckoning=reckoning,
        tick=moment.tick if moment else row.ticks,
        tile=moment.tile if moment else None,
        sentences=list(sentences),
    )


def deciding_battle(
    battles: Sequence[Battle], ticks: NDArray[np.int64], lead: NDArray[np.int64], loser: int
) -> Battle | None:
    """The first defeat after which the loser's lead never came back to where it was."""
    own_lead = -lead if loser else lead
    for battle in battles:
        before = battle.worth[loser] - battle.worth[1 - loser]
        if is_defeat(battle, loser) and (own_lead[ticks >= battle.end] < before).all():
            return battle
    return None


def is_defeat(battle: Battle, side: int) -> bool:
    """Whether it cost the side a tenth of its worth more than it cost the enemy."""
    net_cost = battle.cost[side] - battle.cost[1 - side]
    return net_cost > 0 and 10 * net_cost >= battle.worth[side]


def idle_ticks(review: Review, side: int, ticks: int, tick_seconds: float) -> int:
    """For how long the side had not attacked when the game ended; 0 for a mere pause."""
    idle = ticks - (review.last_attack(side) or 0)
    return idle if idle * tick_seconds >= IDLE_SECONDS else 0


def place_of(battle: Battle, side: int) -> str:
    if battle.home is None:
        return "in the field"
    return "at its own home" if battle.home == side else "at the enemy's home"


def names_of(row: Result) -> tuple[str, str]:
    if row.bot_a == row.bot_b:
        return f"{row.bot_a} (A)", f"{row.bot_b} (B)"
    return row.bot_a, row.bot_b


def _turning_points(battles: Sequence[Battle], deciding: Battle | None) -> list[Battle]:
    """The deciding battle, and those that moved the lead by at least a tenth of the most."""

    def swing(battle: Battle) -> int:
        return abs(battle.cost[0] - battle.cost[1])

    least = max(map(swing, battles), default=0) / 10
    great = [battle for battle in battles if swing(battle) > least or battle is deciding]
    great.sort(key=lambda battle: (battle is not deciding, -swing(battle)))
    return sorted(great[:MAX_TURNING_POINTS], key=lambda battle: battle.tick)


class _Teller:
    def __init__(self, review: Review, row: Result, tick_seconds: float) -> None:
        self.review, self.row, self.tick_seconds = review, row, tick_seconds
        self.names = names_of(row)

    def forfeit(self, loser: int | None) -> Iterator[str]:
        if loser is None:
            yield f"Both sides forfeited at {self._clock(self.row.ticks)}."
        else:
            yield f"Forfeited at {self._clock(self.row.ticks)}. {self._holdings(loser)}"

    def draw(self) -> Iterator[str]:
        for side, name in enumerate(self.names):
            holding, last = self.review.holding(side), self.review.last_attack(side)
            if idle := idle_ticks(self.review, side, self.row.ticks, self.tick_seconds):
                since = (
                    "never attacked" if last is None else f"last attacked at {self._clock(last)}"
                )
                yield f"{name} {since}, and stood idle for {self._clock(idle)} with {holding}."
            else:
                yield f"{name} ended with {holding}{', still attacking' * (last is not None)}."

    def loss(self, side: int, deciding: Battle | None, found: Reckoning | None) -> Iterator[str]:
        unit = self.review.unit
        if self.review.has_given_up(side):
            yield f"Gave up at {self._clock(self.row.ticks)}. {self._holdings(side)}"
        if found:
            own, enemy = found.force
            when = f", when {found.occasion}" if found.occasion else ""
            having = "with" if own <= enemy else "although it had"
            force = f"{having} {own:,} {unit} of force against {enemy:,}"
            yield f"Lost at {self._clock(found.tick)}{when}, {force}.{_reasons(found)}"
            if deciding:
                yield f"{place_of(deciding, side).capitalize()}, {deciding.told[side]}."
        elif deciding:
            score = f"the {unit} at {deciding.worth[side]} to {deciding.worth[1 - side]}"
            yield f"Lost at {self._clock(deciding.tick)}, with {score}: {deciding.told[side]}."
        else:
            yield f"No single {self.review.battle_word} decided it. {self._holdings(side)}"

    def _holdings(self, side: int) -> str:
        own, enemy = (self.review.holding(team) for team in (side, 1 - side))
        return f"It had {own}; the enemy had {enemy}."

    def _clock(self, tick: int) -> str:
        return clock(tick * self.tick_seconds)


def _reasons(found: Reckoning) -> str:
    """The worst accounts. They are parts of the gap only if no other account made up for them."""
    gap, worst = found.force[1] - found.force[0], found.accounts[0].amount
    if worst >= 0:
        return ""
    against = [account for account in found.accounts if account.amount <= WORTH_NAMING * worst]
    told = joined([account.told for account in against])
    if gap <= 0:
        return f" Even so, {told}."
    if -sum(account.amount for account in against) <= 1.1 * gap:
        return f" Of the gap, {told}."
    least = min(-WORTH_NAMING * worst, found.accounts[-1].amount)
    in_favour = [account.told for account in reversed(found.accounts) if account.amount >= least]
    return f" Against it, {told}. In its favour, {joined(in_favour)}."

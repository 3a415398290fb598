"""The optional protocol through which a game says why it was won or lost."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol, runtime_checkable

from orchestrator.game import Setup

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Fault:
    """A way to lose, which is measured in every game as a share from 0 to 1."""

    name: str
    phrase: str  # a clause about "it", the bot, with {} for the share
    limit: float  # the most that sound play shows
    unit: str = ""  # of `Measure.amount`
    leads_to: tuple[str, ...] = ()  # all the faults that it can bring about, directly or not
    account: str | None = None  # that it drains


class Measure(NamedTuple):
    """How much of a fault one side showed in one game. What another fault explains is left out."""

    fault: Fault
    size: float
    tick: int  # at which it shows best
    amount: float = 0  # the same in the fault's own unit


@dataclass(frozen=True)
class Battle:
    """Each pair holds side A's value and then side B's."""

    tick: int  # the last before its first death
    end: int  # the tick of its last death
    tile: tuple[int, int]  # of its first death, in the tiles of the game's `Film`
    home: int | None  # the side at whose home it began
    worth: tuple[int, ...]  # of each whole side at `tick`
    forces: tuple[Mapping[str, int], ...]  # that were there at `tick`, by kind
    losses: tuple[Mapping[str, int], ...]
    cost: tuple[int, ...]  # what the losses were worth
    told: tuple[str, ...]  # one clause about it, from that side's point of view


class Account(NamedTuple):
    """One part of the difference in force. A negative amount is against the side."""

    name: str
    amount: int
    told: str  # a clause with the amount, such as "800 stood 60 tiles away"
    reason: str = ""  # one of a few fixed phrases, such as "for want of wood"


@dataclass(frozen=True)
class Reckoning:
    """Why one side had the force that it had, at one time and place."""

    tick: int
    tile: tuple[int, int] | None  # None for the whole map
    force: tuple[int, int]  # its own, and the enemy's
    accounts: Sequence[Account]  # worst first; they add up to the difference in force
    trade: int | None  # the force that it destroyed in the battle, less the force that it lost
    occasion: str = ""  # if it is not the start of a battle, such as "its first building fell"


class Review(Protocol):
    """A stored game, simulated again. Side 0 is A, with the even slots, and side 1 is B."""

    battle_word: str  # what the game calls a `Battle`
    unit: str  # of worth, in the plural
    state_hash: str  # at the last tick

    def lead(self) -> tuple[ArrayLike, ArrayLike]:
        """Rising ticks from the first to the last, and side A's worth less side B's at each."""

    def worth(self, tick: int) -> tuple[int, int]:
        """Side A's and side B's, at the last reading of the lead up to that tick."""

    def battles(self) -> Sequence[Battle]:
        """In the order in which they began."""

    def swings(self) -> Sequence[Battle]:
        """The battles as they count for turning points. A game may join some of them."""

    def reckoning(self, side: int, deciding: Battle | None) -> Reckoning | None:
        """For the loser. None in a game that has no accounts."""

    def measures(self, side: int) -> Sequence[Measure]:
        """One for each of the game's faults, always in the same order."""

    def holding(self, side: int) -> str:
        """What the side had at the end, or when it gave up, such as "30 archers and 90 gold"."""

    def has_given_up(self, side: int) -> bool: ...

    def last_attack(self, side: int) -> int | None:
        """The last tick at which the side was attacking, if it ever was."""

    def timeline(self) -> Sequence[Mapping[str, object]]:
        """Rows of `tick`, `side`, and then numbers, texts or counts by kind."""


@runtime_checkable
class HasReviews(Protocol):
    """Optional for a `Game`: it gives `orchestrate explain`, and its parts of the pages."""

    accounts: Mapping[str, str]  # for each account, a clause with {} for an amount against "it"

    def review(self, setup: Setup, commands: bytes, ticks: int) -> Review:
        """It is called from several threads at once, so simulate without the GIL if you can."""

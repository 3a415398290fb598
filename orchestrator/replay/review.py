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


class Measure(NamedTuple):
    """How much of a fault one side showed in one game. What another fault explains is left out."""

    fault: Fault
    size: float
    tick: int  # at which it shows best
    amount: float = 0  # the same in the fault's own unit


@dataclass(frozen=True)
class Battle:
    """Each pair holds side A's value and then side B's."""

    tick: int
    end: int
    tile: tuple[int, int]  # in the tiles of the game's `Film`
    home: int | None  # the side at whose home it was fought
    forces: tuple[Mapping[str, int], ...]  # at its height, by kind
    losses: tuple[Mapping[str, int], ...]
    cost: tuple[float, ...]  # what the losses were worth
    told: tuple[str, ...]  # one clause on how it began, from that side's point of view


class Review(Protocol):
    """A stored game, simulated again. Side 0 is A, with the even slots, and side 1 is B."""

    battle_word: str  # what the game calls a `Battle`
    state_hash: str  # at the last tick

    def chance(self) -> tuple[ArrayLike, ArrayLike]:
        """Rising ticks from 0 to the last, and side A's chance to win at each."""

    def battles(self, tick: int, end: int) -> Sequence[Battle]:
        """What was fought after `tick` and up to `end`, in the order in which it began."""

    def measures(self, side: int) -> Sequence[Measure]:
        """One for each of the game's faults, always in the same order."""

    def standing(self, tick: int, side: int) -> str:
        """A clause that compares the side with its enemy, such as "it had 3 points against 5"."""


@runtime_checkable
class HasReviews(Protocol):
    """Optional for a `Game`: it gives `orchestrate explain`, and its parts of the pages."""

    def review(self, setup: Setup, commands: bytes, ticks: int) -> Review:
        """It is called from several threads at once, so simulate without the GIL if you can."""

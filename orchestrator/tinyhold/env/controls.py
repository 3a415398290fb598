"""What an environment's agents see and do. A *seat* is one agent's place in one of the games."""

from typing import Any, Protocol

import numpy as np
from gymnasium import Space
from numpy.typing import NDArray

from core_ext.tinyhold.view import View
from orchestrator.tinyhold.bot import Bot

LARGEST_NUMBER = 2.0**31  # in an observation


class Controls(Protocol):
    observation_space: Space[Any]  # of one seat
    action_space: Space[Any]
    ticks: int  # in a step

    def new_bot(self) -> Bot | None:
        """The bot that carries out an agent's actions during a step, if it takes one."""

    def take_seat(self, seat: int, view: View, bot: Any) -> None: ...

    def act(self, actions: NDArray[np.int64], sitting_out: list[int]) -> None: ...

    def observe(self, fresh: bool) -> Any:
        """For all seats. Unless `fresh`, it may overwrite the arrays that it returned before."""

    def masks(self) -> NDArray[np.bool_]:
        """For each seat as last observed, every value of every number of an action in turn."""

    def info(self, seat: int) -> dict[str, Any]: ...


def of_seat(observations: Any, seat: int | slice) -> Any:
    if isinstance(observations, dict):
        return {name: array[seat] for name, array in observations.items()}
    return observations[seat]

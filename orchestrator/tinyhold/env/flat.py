"""The spaces that common trainers accept: one vector to observe, and one to act with."""

from typing import Any

import numpy as np
from gymnasium import Space, spaces
from gymnasium.vector.utils import create_empty_array
from numpy.typing import NDArray

from core_ext.tinyhold.view import View
from orchestrator.tinyhold.bot import Bot
from orchestrator.tinyhold.env.controls import LARGEST_NUMBER, Controls, of_seat


def flattened(observations: Any) -> NDArray[np.float32]:
    """A row for each seat. Masks are left out."""
    if not isinstance(observations, dict):
        return np.asarray(observations)
    arrays = (array for name, array in observations.items() if not name.endswith("_mask"))
    return np.concatenate([array.reshape(len(array), -1) for array in arrays], axis=1)


class Flat:
    """Wraps other controls. With `has_masks`, an observation is a dict that holds its mask too."""

    def __init__(self, inner: Controls, has_masks: bool) -> None:
        assert isinstance(inner.action_space, spaces.MultiDiscrete)
        self._inner, self._has_masks, self.ticks = inner, has_masks, inner.ticks
        sizes = inner.action_space.nvec
        self._action_shape = sizes.shape
        self.action_space: Space[Any] = spaces.MultiDiscrete(sizes.ravel())
        blank = create_empty_array(inner.observation_space)
        shape = of_seat(flattened(blank), 0).shape
        self.observation_space: Space[Any] = spaces.Box(-LARGEST_NUMBER, LARGEST_NUMBER, shape)
        if has_masks:
            mask = spaces.Box(0, 1, (sizes.sum(),), np.bool_)  # type: ignore[arg-type]
            self.observation_space = spaces.Dict(
                observations=self.observation_space, action_mask=mask
            )

    def new_bot(self) -> Bot | None:
        return self._inner.new_bot()

    def take_seat(self, seat: int, view: View, bot: Any) -> None:
        self._inner.take_seat(seat, view, bot)

    def act(self, actions: NDArray[np.int64], sitting_out: list[int]) -> None:
        self._inner.act(actions.reshape(-1, *self._action_shape), sitting_out)

    def observe(self, fresh: bool) -> Any:
        observations = flattened(self._inner.observe(fresh))
        if self._has_masks:
            return {"observations": observations, "action_mask": self.masks().copy()}
        return observations

    def masks(self) -> NDArray[np.bool_]:
        return self._inner.masks()

    def info(self, seat: int) -> dict[str, Any]:
        return {}

"""The Units environment: a row of numbers for each entity, and an order for each own one."""

from typing import Any

import numpy as np
from gymnasium import Space, spaces
from gymnasium.utils import EzPickle
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike, NDArray

from core_ext.tinyhold.unit_arrays import Buffers
from core_ext.tinyhold.unit_names import ORDERS, TARGETING
from core_ext.tinyhold.unit_orders import give_orders
from core_ext.tinyhold.unit_rows import Rows
from core_ext.tinyhold.view import View
from orchestrator.tinyhold.bot import Bot
from orchestrator.tinyhold.env.controls import LARGEST_NUMBER, of_seat
from orchestrator.tinyhold.env.flat import flattened
from orchestrator.tinyhold.env.games import Games
from orchestrator.tinyhold.env.parallel import TwoSidedEnv
from orchestrator.tinyhold.env.single import SingleEnv
from orchestrator.tinyhold.env.vector import NativeVectorEnv
from orchestrator.tinyhold.wire import TICKS_PER_TURN
from orchestrator.tournament.options import check_range

MAX_ROWS = 16_384
_TARGETING = [ORDERS.index(order) for order in TARGETING]


def rows_for(view: View) -> int:
    """As many as the units and buildings that the rules allow a player."""
    return int(view.rules["start"]["popCapMax"] + view.rules["arena"]["maxBuildings"])


class UnitsControls:
    ticks = TICKS_PER_TURN

    def __init__(self, games: Games, seats: int, rows: int | None, planes: bool) -> None:
        views = [match.view(0) for match in games.samples()]
        width, height = max(view.width for view in views), max(view.height for view in views)
        rows = rows_for(views[0]) if rows is None else rows
        check_range("`rows`", rows, 1, MAX_ROWS)
        check_range("`num_envs`", seats, 1, 100_000)
        self._shape = seats, rows, (height, width) if planes else None
        self._buffers = self._observed = Buffers(*self._shape)
        self._tile_values = width + height
        self._rows: list[Rows] = []
        arrays = of_seat(self._buffers.arrays, 0)
        self.observation_space: Space[Any] = spaces.Dict(
            {name: _space_of(array) for name, array in arrays.items()}
        )
        sizes = len(ORDERS), len(arrays["entities"]), width, height
        self.action_space: Space[Any] = spaces.MultiDiscrete(np.tile(sizes, (rows, 1)))

    def new_bot(self) -> None:
        return None

    def take_seat(self, seat: int, view: View, bot: None) -> None:
        self._rows[seat : seat + 1] = [Rows(view, self._shape[1])]

    def act(self, actions: NDArray[np.int64], sitting_out: list[int]) -> None:
        players: list[Rows | None] = [*self._rows]
        for seat in sitting_out:
            players[seat] = None
        give_orders(players, actions)

    def observe(self, fresh: bool) -> dict[str, NDArray[Any]]:
        self._observed = Buffers(*self._shape) if fresh else self._buffers
        self._observed.write(self._rows)
        return dict(self._observed.arrays)

    def masks(self) -> NDArray[np.bool_]:
        """A target is chosen apart from its order, so it is open if any open order may have it."""
        orders, targets = (self._observed.arrays[f"{name}_mask"] for name in ("order", "target"))
        seats, rows, _ = orders.shape
        open_targets = orders[..., _TARGETING].astype(np.float32) @ targets > 0
        open_targets[..., 0] |= ~open_targets.any(axis=-1)  # one value must always be open
        tiles = np.ones((seats, rows, self._tile_values), bool)
        return np.concatenate([orders > 0, open_targets, tiles], axis=-1).reshape(seats, -1)

    def info(self, seat: int) -> dict[str, Any]:
        return {}


def _space_of(array: NDArray[Any]) -> Space[Any]:
    if array.dtype == np.int8:
        return spaces.MultiBinary(array.shape)
    if array.dtype == np.uint16:
        return spaces.Box(0, 2**16 - 1, array.shape, np.uint16)
    return spaces.Box(-1, LARGEST_NUMBER, array.shape, np.float32)


class UnitsEnv(SingleEnv, EzPickle):
    def __init__(self, rows: int | None = None, planes: bool = False, **options: Any) -> None:
        games = Games(**options)
        EzPickle.__init__(self, rows, planes, **options | {"opponent": games.pool})
        super().__init__(games, UnitsControls(games, 1, rows, planes))


class UnitsVectorEnv(NativeVectorEnv, EzPickle):
    def __init__(
        self,
        num_envs: int = 1,
        rows: int | None = None,
        planes: bool = False,
        copy: bool = True,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        games, form = Games(**options), (copy, autoreset_mode, max_episode_steps)
        EzPickle.__init__(self, num_envs, rows, planes, *form, **options | {"opponent": games.pool})
        super().__init__(games, UnitsControls(games, num_envs, rows, planes), num_envs, *form)


class UnitsParallelEnv(TwoSidedEnv, EzPickle):
    def __init__(self, rows: int | None = None, planes: bool = False, **options: Any) -> None:
        EzPickle.__init__(self, rows, planes, **options)
        games = Games(**options)
        super().__init__("tinyhold_units_v0", games, UnitsControls(games, 2, rows, planes))


class UnitsBot(Bot):
    """Plays a policy for the Units environment as an ordinary bot. Define `act`."""

    rows: int | None = None
    planes = False
    flat = False

    def act(self, observation: Any) -> ArrayLike:
        """The arrays are overwritten in the next turn."""
        raise NotImplementedError(f"{type(self).__name__} needs a method act(self, observation)")

    def on_start(self, view: View) -> None:
        rows = self.rows or rows_for(view)
        self._rows = Rows(view, rows)
        self._buffers = Buffers(1, rows, (view.height, view.width) if self.planes else None)

    def on_turn(self, view: View) -> None:
        self._buffers.write([self._rows])
        observations = flattened(self._buffers.arrays) if self.flat else self._buffers.arrays
        action = np.asarray(self.act(of_seat(observations, 0)))
        action = action.reshape(-1, 4) if self.flat else action
        give_orders([self._rows], action.astype(np.int64, "C", "same_kind")[None])

"""The Macro environment: a few choices now and then, which a `Macro` bot carries out."""

from typing import Any

import numpy as np
from gymnasium import Space, spaces
from gymnasium.utils import EzPickle
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from core_ext.tinyhold.view import View
from orchestrator.errors import ArenaError
from orchestrator.tinyhold.env.games import Games
from orchestrator.tinyhold.env.parallel import TwoSidedEnv
from orchestrator.tinyhold.env.single import SingleEnv
from orchestrator.tinyhold.env.vector import NativeVectorEnv
from orchestrator.tinyhold.wire import TICKS_PER_TURN
from orchestrator.tournament.options import check_range
from tinyhold_bots.macro import Macro

LARGEST_FEATURE = 1e9


class MacroControls:
    def __init__(self, games: Games, seats: int, macro: type[Macro]) -> None:
        check_range("`num_envs`", seats, 1, 100_000)
        if not (isinstance(macro, type) and issubclass(macro, Macro)):
            raise ArenaError(f"`macro` must be a subclass of Macro, not {macro!r}.")
        if macro.period < TICKS_PER_TURN or macro.period % TICKS_PER_TURN:
            raise ArenaError(f"`period` must be a multiple of 4 ticks, not {macro.period}.")
        games.reward = games.reward or macro.reward
        self._macro, self.ticks = macro, macro.period
        self._seats: dict[int, tuple[Macro, View]] = {}
        # `features` may keep a memory, so it is called once for each step, as it is in play.
        self._unobserved: set[int] = set()
        sample, view = self.new_bot(), games.samples()[0].view(games.side or 0)
        self.take_seat(0, view, sample)
        self._sizes = np.array([len(options) for options in macro.choices.values()])
        self._starts = self._sizes.cumsum() - self._sizes
        self._features = np.zeros((seats, len(sample.features(view))), np.float32)
        self._masks = np.ones((seats, self._sizes.sum()), bool)
        shape = self._features.shape[1:]
        self.observation_space: Space[Any] = spaces.Box(-LARGEST_FEATURE, LARGEST_FEATURE, shape)
        self.action_space: Space[Any] = spaces.MultiDiscrete(self._sizes)

    def new_bot(self) -> Macro:
        return self._macro()

    def take_seat(self, seat: int, view: View, bot: Macro) -> None:
        """The first observation needs the bot started, so the referee must not start it again."""
        bot.on_start(view)
        vars(bot)["on_start"] = _started
        self._seats[seat] = bot, view
        self._unobserved.add(seat)

    def act(self, actions: NDArray[np.int64], sitting_out: list[int]) -> None:
        if ((actions < 0) | (actions >= self._sizes)).any():
            raise ValueError(f"An action's numbers must be from 0 to below {self._sizes.tolist()}.")
        is_open = np.take_along_axis(self._masks, actions + self._starts, axis=1)
        actions = actions.copy()
        for seat, choice in np.argwhere(~is_open):  # the first open option stands in
            actions[seat, choice] = self._masks[seat, self._starts[choice] :].argmax()
        for seat, action in enumerate(actions.tolist()):
            self._seats[seat][0].given_action = action
        self._unobserved |= self._seats.keys() - sitting_out

    def observe(self, fresh: bool) -> NDArray[np.float32]:
        for seat in sorted(self._unobserved):
            bot, view = self._seats[seat]
            features = bot.features(view)
            if len(features) != self._features.shape[1]:
                raise ArenaError(
                    f"`features` gave {self._features.shape[1]} numbers, and now {len(features)}."
                )
            self._features[seat], self._masks[seat] = features, bot.mask(view)
        self._unobserved.clear()
        if not (np.abs(self._features) <= LARGEST_FEATURE).all():
            raise ArenaError("`features` gave NaN, or a number beyond a billion.")
        if not np.logical_or.reduceat(self._masks, self._starts, axis=1).all():
            raise ArenaError("`allows` must leave an option of every choice open.")
        return self._features.copy() if fresh else self._features

    def masks(self) -> NDArray[np.bool_]:
        return self._masks

    def info(self, seat: int) -> dict[str, Any]:
        """The mask, in the form that the action space's `sample` takes."""
        return {"action_mask": tuple(np.split(self._masks[seat].astype(np.int8), self._starts[1:]))}


def _started(view: View) -> None:
    """Stands in for the `on_start` of a bot that has had it."""


class MacroEnv(SingleEnv, EzPickle):
    def __init__(self, macro: type[Macro] = Macro, **options: Any) -> None:
        games = Games(**options)
        EzPickle.__init__(self, macro, **options | {"opponent": games.pool})
        super().__init__(games, MacroControls(games, 1, macro))


class MacroVectorEnv(NativeVectorEnv, EzPickle):
    def __init__(
        self,
        num_envs: int = 1,
        macro: type[Macro] = Macro,
        copy: bool = True,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        games, form = Games(**options), (copy, autoreset_mode, max_episode_steps)
        EzPickle.__init__(self, num_envs, macro, *form, **options | {"opponent": games.pool})
        super().__init__(games, MacroControls(games, num_envs, macro), num_envs, *form)


class MacroParallelEnv(TwoSidedEnv, EzPickle):
    def __init__(self, macro: type[Macro] = Macro, **options: Any) -> None:
        EzPickle.__init__(self, macro, **options)
        games = Games(**options)
        super().__init__("tinyhold_macro_v0", games, MacroControls(games, 2, macro))

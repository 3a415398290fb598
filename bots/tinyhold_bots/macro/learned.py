"""A `Macro` that takes its choices from a small network. It needs NumPy, and no torch."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from random import Random
from typing import BinaryIO, Self

import numpy as np
from numpy.typing import NDArray

from orchestrator.tinyhold import View, param
from tinyhold_bots.macro.bot import Macro

Floats = NDArray[np.floating]


class Network:
    """Dense layers with tanh between them. The last gives a logit for each option."""

    def __init__(self, arrays: Sequence[Floats], choices: str = "") -> None:
        """The first layer's matrix and bias, then the second's, and so on.

        `choices` are those that it was trained with, as `described` gives them, if that is known.
        """
        self.choices = choices
        self.arrays = [np.asarray(array, np.float64) for array in arrays]

    @classmethod
    def load(cls, file: Path | BinaryIO) -> Self:
        with np.load(file) as stored:
            arrays = [stored[name] for name in stored if name.startswith("arr_")]
            return cls(arrays, bytes(stored.get("choices", b"")).decode())

    def suits(self, bot: type[Macro]) -> bool:
        """Whether each of its outputs still stands for the same option."""
        return self.choices in ("", described(bot))

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of features and of options."""
        return self.arrays[0].shape[1], len(self.arrays[-1])

    def logits(self, features: Sequence[float]) -> Floats:
        values: Floats = np.asarray(features, np.float32)  # as the environment rounds them
        for layer, (matrix, bias) in enumerate(
            zip(self.arrays[::2], self.arrays[1::2], strict=True)
        ):
            values = matrix @ (np.tanh(values) if layer else values) + bias
        return values


def described(bot: type[Macro]) -> str:
    """Its choices as text. The addresses of objects are left out, since they vary."""
    choices = {name: list(options) for name, options in bot.choices.items()}
    return re.sub(r" at 0x\w+", "", repr(choices))


@cache
def _loaded(path: Path, _modified: int) -> Network:
    return Network.load(path)


class Learned(Macro):
    """Set `weights` to the file that `orchestrate train` has written."""

    temperature = param(1.0, 0.0, 2.0, "1 draws choices as in training; 0 takes the likeliest")
    weights: Path
    network: Network | None = None

    def on_start(self, view: View) -> None:
        super().on_start(view)
        self.dice = Random(f"choices {view.seed} {view.slot}")
        self.spans = list(pairwise(accumulate(map(len, self.choices.values()), initial=0)))

    def choose(self, view: View) -> Sequence[int]:
        if self.network is None:
            self.network = _loaded(self.weights, self.weights.stat().st_mtime_ns)
            if not self.network.suits(type(self)):
                raise ValueError(
                    f"The weights are for other choices: {self.network.choices}. Train it anew."
                )
        features, mask = self.features(view), self.mask(view)
        if self.network.shape != (len(features), len(mask)):
            raise ValueError(
                "The weights are for {} features and {} options, but the bot has {} and {}. "
                "Train it anew.".format(*self.network.shape, len(features), len(mask))
            )
        # The greatest of the logits plus Gumbel noise is a draw from their softmax.
        noise = -np.log([self.dice.expovariate(1) for _ in mask])
        merits = np.where(mask, self.network.logits(features) + self.temperature * noise, -np.inf)
        return [int(merits[first:end].argmax()) for first, end in self.spans]

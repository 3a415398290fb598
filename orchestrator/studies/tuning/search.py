"""CMA-ES over declared parameters. The same seed and scores give the same search."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from cmaes import CMA
from numpy.typing import NDArray

from orchestrator.bot import Parameter
from orchestrator.studies.ranges import position_of, value_at
from orchestrator.tournament.bots.frozen import Settings

FIRST_STEP = 0.3  # of each parameter's range
# The search may go this far past either end of a range, and such a value is clamped to the end.
# This makes the ends, which are often best, easy to reach.
OVERHANG = 0.2


class Search:
    """Each parameter's `default` is where it starts."""

    def __init__(self, parameters: Mapping[str, Parameter], seed: int) -> None:
        self._parameters = parameters
        size = len(parameters)
        # Twice the usual population, since scores are noisy.
        self.population = 2 * (4 + int(3 * math.log(size)))
        self._start = np.array([position_of(parameter) for parameter in parameters.values()])
        self._cma = CMA(
            self._start,
            FIRST_STEP,
            bounds=np.tile([-OVERHANG, 1 + OVERHANG], (size, 1)),
            seed=seed % 2**32,
            population_size=self.population,
        )
        self._asked: list[NDArray[np.float64]] = []

    def ask(self) -> list[Settings]:
        self._asked = [self._cma.ask() for _ in range(self.population)]
        return [self._settings(point) for point in self._asked]

    def tell(self, scores: Sequence[float]) -> None:
        # Equal scores carry no information, and ranking them would move the search at random.
        if min(scores) < max(scores) and not self._cma.should_stop():
            self._cma.tell([(x, -score) for x, score in zip(self._asked, scores, strict=True)])

    def best(self) -> Settings:
        """The centre of the search. It averages out the luck that lifts any one candidate."""
        return self._settings(self._cma.mean)

    def _settings(self, point: NDArray[np.float64]) -> Settings:
        """Only what differs from the start."""
        places = zip(self._parameters.items(), point, self._start, strict=True)
        values = {name: value_at(bounds, float(x)) for (name, bounds), x, x0 in places if x != x0}
        return {name: v for name, v in values.items() if v != self._parameters[name].default}

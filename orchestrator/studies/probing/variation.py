"""New settings for an opponent, at random or near ones that have scored."""

import math
from collections.abc import Mapping
from random import Random

from orchestrator.bot import Parameter
from orchestrator.studies.ranges import position_of, value_at

STEPS = 16  # across a range; finer ones would only make more settings that play alike
OVERHANG = 0.15  # of a range, past either end, so that the ends are tried often
NUDGE = 0.25  # of a range

Changes = tuple[tuple[str, int | float], ...]  # the settings that differ from the start


def free_parameters(parameters: Mapping[str, Parameter]) -> dict[str, Parameter]:
    """Those that have a finite range, with more than one value in it."""
    return {
        name: bounds
        for name, bounds in parameters.items()
        if math.isfinite(bounds.high - bounds.low)
        and bounds.low < bounds.high
        and value_at(bounds, 0) < value_at(bounds, 1)
    }


class Variation:
    """Each parameter's `default` is where it starts."""

    def __init__(self, parameters: Mapping[str, Parameter], dice: Random) -> None:
        self.parameters, self._dice = free_parameters(parameters), dice

    def changes_in(self, settings: Mapping[str, int | float]) -> Changes:
        return tuple(
            (name, settings[name])
            for name, bounds in self.parameters.items()
            if settings.get(name, bounds.default) != bounds.default
        )

    def at_random(self) -> Changes:
        """Some parameters are left alone, since their author chose values that work."""
        count = self._dice.randint(1, len(self.parameters))
        names = self._dice.sample(list(self.parameters), count)
        places = {name: self._dice.uniform(-OVERHANG, 1 + OVERHANG) for name in names}
        return self._moved((), places)

    def near(self, changes: Changes) -> Changes:
        count = self._dice.randint(1, min(len(self.parameters), 3))
        places = {}
        for name in self._dice.sample(list(self.parameters), count):
            bounds = self.parameters[name]
            now = bounds._replace(default=dict(changes).get(name, bounds.default))
            places[name] = self._dice.gauss(position_of(now), NUDGE)
        return self._moved(changes, places)

    def _moved(self, changes: Changes, places: Mapping[str, float]) -> Changes:
        values = {
            name: value_at(self.parameters[name], round(place * STEPS) / STEPS)
            for name, place in places.items()
        }
        return self.changes_in(dict(changes) | values)

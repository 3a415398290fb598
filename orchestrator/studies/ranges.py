"""Between a parameter's values and positions in its range, which run from 0 to 1."""

import math

from orchestrator.bot import Parameter


def _span(parameter: Parameter) -> tuple[float, float]:
    """The range's start and length. Integer ranges are widened to give the ends a full share."""
    margin = 0.5 if isinstance(parameter.default, int) else 0
    return parameter.low - margin, parameter.high - parameter.low + 2 * margin


def position_of(parameter: Parameter) -> float:
    start, length = _span(parameter)
    return (parameter.default - start) / length


def value_at(parameter: Parameter, position: float) -> int | float:
    start, length = _span(parameter)
    value, low, high = start + position * length, parameter.low, parameter.high
    if isinstance(parameter.default, int):
        return min(max(round(value), math.ceil(low)), math.floor(high))
    # A thousandth of the range is finer than games can tell, and keeps names short.
    return float(min(max(round(value, 3 - math.floor(math.log10(length))), low), high))

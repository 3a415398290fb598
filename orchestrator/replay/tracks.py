"""A film's rows as NumPy arrays."""

import numpy as np
from numpy.typing import NDArray

from core_ext.reel import COLUMNS
from orchestrator.replay.film import Film

Columns = dict[str, NDArray[np.int32]]


def columns_of(film: Film) -> Columns:
    """Each thing's rows together, in the order of their ticks."""
    columns = np.frombuffer(film.rows, np.int32).reshape(len(COLUMNS), -1)
    return dict(zip(COLUMNS, columns, strict=True))


def readings_of(film: Film) -> NDArray[np.int32]:
    return np.frombuffer(film.readings, np.int32).reshape(-1, 1 + film.slots * len(film.gauges))


class Tracks:
    def __init__(self, film: Film) -> None:
        self._columns = columns = columns_of(film)
        goes_on = np.append(columns["thing"][1:] == columns["thing"][:-1], False)
        self._next = np.arange(len(goes_on)) + goes_on
        self._until = np.where(goes_on, columns["tick"][self._next], np.iinfo(np.int32).max)

    def at(self, tick: int) -> Columns:
        """A row for each thing present at the tick, with how far it moves until its next row."""
        columns = self._columns
        now = np.flatnonzero((columns["tick"] <= tick) & (tick < self._until))
        now = now[columns["look"][now] >= 0]
        things = {name: column[now] for name, column in columns.items()}
        share = (tick - things["tick"]) / (self._until[now] - things["tick"].astype(float))
        for axis in "xy":
            things[f"d{axis}"] = columns[axis][self._next[now]] - things[axis]
            things[axis] += (share * things[f"d{axis}"]).round().astype(np.int32)
        things["age"] = (100 * share).astype(np.int32)  # in percent
        return things

import numpy as np
from numpy.typing import NDArray

from core_ext.tinyhold.unit_rows import Rows

def give_orders(players: list[Rows | None], actions: NDArray[np.int64]) -> None: ...

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from core_ext.tinyhold.engine import Engine

COUNT: np.dtype[np.void]
DEATH: np.dtype[np.void]

def survey(engine: Engine, ticks: int) -> tuple[NDArray[np.void], NDArray[np.void]]: ...
def survey_snapshots(
    engine: Engine, loads: Iterable[object]
) -> tuple[NDArray[np.void], NDArray[np.void]]: ...

import numpy as np
from numpy.typing import NDArray

from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.referee import Referee

def standing(engine: Engine, team: int) -> float: ...
def step_games(
    engines: list[Engine], referees: list[Referee], ticks: int, is_over: NDArray[np.bool_]
) -> list[int]: ...
def write_standings(
    engines: list[Engine], teams: NDArray[np.int32], standings: NDArray[np.float64]
) -> None: ...

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.bot import Parameter
from orchestrator.studies.tuning.influence import influences
from orchestrator.studies.tuning.search import Search


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_a_noisy_peak_and_an_end_of_a_range(seed):
    parameters = {"x": Parameter(0.1, 0.0, 1.0, ""), "n": Parameter(2, 1, 6, "")}
    search, noise = Search(parameters, seed), np.random.default_rng(seed)
    for _ in range(20):
        points = [{"x": 0.1, "n": 2} | asked for asked in search.ask()]
        search.tell([p["n"] / 10 - 3 * (p["x"] - 0.7) ** 2 + noise.normal(0, 0.02) for p in points])
    assert search.best() == {"x": pytest.approx(0.7, abs=0.08), "n": 6}


@settings(max_examples=50, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=3, max_size=3, unique=True)
    | st.lists(st.floats(-1e9, 1e9).map(lambda x: round(x, 9)), min_size=3, max_size=3, unique=True)
)
def test_values_keep_their_type_and_range_and_ties_move_nothing(numbers):
    low, start, high = sorted(numbers)
    search = Search({"x": Parameter(start, low, high, "")}, 1)
    for asked in search.ask():
        assert all(low <= x <= high and type(x) is type(start) for x in asked.values())
    search.tell([0.5] * search.population)
    assert search.best() == {}


def trials_of(seed, rows=200):
    """`peak` moves the score by 20 points, and each generation has luck of its own."""
    rng = np.random.default_rng(seed)
    generation = np.arange(rows) // 20
    tried = pd.DataFrame(
        {
            "peak": rng.uniform(-1, 1, rows),
            "drifts": rng.normal(generation, 1),
            "switch": rng.integers(0, 2, rows),
            "fixed": 3,
        }
    )
    score = 0.4 + 0.03 * generation - 0.2 * tried["peak"] ** 2 + rng.normal(0, 0.05, rows)
    return pd.DataFrame({"generation": generation, "games": 20, "score": score}), tried


def test_only_what_moves_the_score_is_said_to_matter():
    found = [influences(*trials_of(seed)) for seed in range(40)]
    assert all(each["peak"].clear for each in found)
    assert np.mean([each["peak"].swing for each in found]) == pytest.approx(0.19, abs=0.02)
    assert sum(each[name].clear for each in found for name in ("drifts", "switch", "fixed")) <= 3


def test_too_few_candidates_tell_nothing():
    assert influences(*trials_of(0, rows=12)) == {}

import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from orchestrator.analysis import llr
from orchestrator.analysis.score_test import ScoreTest
from orchestrator.analysis.sequential import Estimate, SequentialTest, score_of
from orchestrator.errors import ArenaError


def decide(test, points):
    for point in points:
        test.add(point)
        if test.verdict != "undecided":
            break
    return test.verdict


def test_llr_matches_the_reference(shared_data):
    rows = pd.read_csv(shared_data / "ratings/sprt.csv").query("model == 'logistic'")
    assert len(rows) == 7
    for row in rows.itertuples():
        counts = [row.p0, row.p1, row.p2, row.p3, row.p4]
        assert llr(counts, row.elo0, row.elo1) == pytest.approx(row.llr, abs=0.001)


def test_llr_of_wins_and_losses_alone_is_binomial():
    win = score_of(30)
    exact = 70 * math.log(2 * win) + 30 * math.log(2 * (1 - win))
    assert llr([30, 0, 0, 0, 70], 0, 30) == pytest.approx(exact, abs=0.001)


@pytest.mark.parametrize("counts", [[144, 3, 1, 0, 0], [10**12, 0, 0, 0, 0], [0] * 5])
@pytest.mark.parametrize("bounds", [(0, 5), (500, 1000), (-2000, 2000)])
def test_far_off_bounds_get_a_finite_answer(counts, bounds):
    assert -math.inf < llr(counts, *bounds) < 1e-9


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: SequentialTest(error_rate=0), "error rate must be above 0"),
        (lambda: SequentialTest(error_rate=math.nan), "error rate"),
        (lambda: SequentialTest(margin=0), "margin"),
        (lambda: llr([1, 2, 3], 0, 5), "five counts"),
        (lambda: llr([1, 2, -3, 4, 5], 0, 5), "five counts"),
        (lambda: llr([1, 2, 3, 4, 5], 0, math.inf), "must lie between"),
    ],
)
def test_impossible_tests_are_refused(attempt, cause):
    with pytest.raises(ArenaError, match=cause):
        attempt()


@pytest.mark.parametrize(("opponents", "even"), [(0, 1), (3, 0)])
def test_identical_bots_are_found_not_to_differ(opponents, even):
    test = SequentialTest(opponents=opponents)
    assert decide(test, [even] * 250) == "within-margin"
    assert test.estimate().low < test.estimate().value == 0 < test.estimate().high


@pytest.mark.slow
@pytest.mark.parametrize("opponents", [0, 2])
@pytest.mark.parametrize(("elo", "right"), [(-90, "worse"), (0, "within-margin"), (90, "better")])
def test_each_verdict_errs_no_more_than_promised(opponents, elo, right):
    rng = np.random.default_rng(3)

    def points():
        while True:
            # Half the time, the seed decides both games of a pair alike.
            luck = rng.random((2, max(opponents, 1), 2))
            luck[..., 1] = np.where(rng.random() < 0.5, luck[..., 0], luck[..., 1])
            yield (luck[0] < score_of(elo)).sum() - bool(opponents) * (luck[1] < 0.5).sum()

    verdicts = Counter(decide(SequentialTest(90, 0.05, opponents), points()) for _ in range(300))
    assert verdicts[right] >= 0.93 * 300  # 95%, less the luck of so few trials


def test_the_estimate_agrees_with_the_usual_error_bar():
    test = SequentialTest()
    for points, count in zip([0, 0.5, 1, 1.5, 2], [34, 54, 63, 64, 75], strict=True):
        for _ in range(count):
            test.add(points)
    lead = test.estimate()
    assert lead.value == pytest.approx(55.58, abs=0.01)
    assert (lead.high - lead.low) / 2 == pytest.approx(27.65, abs=0.3)


def test_a_perfect_score_is_bounded_from_below_only():
    test = SequentialTest()
    assert decide(test, [2] * 200) == "better"
    lead = test.estimate()
    assert 200 < lead.low < lead.value < math.inf
    assert lead.high is None


@pytest.mark.parametrize(("points", "right"), [(2, "better"), (0, "worse")])
def test_a_clean_sweep_is_decided_in_twelve_pairs(points, right):
    test = SequentialTest()
    assert (decide(test, [points] * 200), test.pairs) == (right, 12)


@pytest.mark.slow
def test_early_luck_rarely_parts_equal_bots():
    rng = np.random.default_rng(4)
    all_or_nothing = 2 * rng.integers(2, size=(400, 60))
    verdicts = Counter(decide(SequentialTest(), points) for points in all_or_nothing.tolist())
    assert verdicts["undecided"] >= 0.99 * 400


def test_a_verdict_waits_for_every_map():
    test = SequentialTest()
    test.maps = 40
    assert decide(test, ([2] * 20 + [0] * 20) * 3) == "undecided"


def random_test(rng):
    """A test with any settings, and endless results for it, of which a few may be in doubt."""
    opponents, error_rate = int(rng.integers(3)), rng.choice([0.01, 0.05, 0.4])
    is_drill, chance, doubt = rng.random() < 0.4, rng.uniform(0.3, 0.7), rng.choice([0, 0, 0.03])
    kind, margin = (ScoreTest, 12) if is_drill else (SequentialTest, 80)
    test = kind(margin, error_rate, opponents)
    test.maps = int(rng.choice([1, 1, 3]))

    def results():
        while True:
            games = 2 * max(opponents, 1)
            points = rng.binomial(games, chance) - bool(opponents) * rng.binomial(games, 0.5)
            yield points, points + (points < games and rng.random() < doubt)

    return test, results()


@pytest.mark.parametrize("seed", range(4))
def test_no_interval_or_evidence_contradicts_the_verdict(seed):
    rng, seen = np.random.default_rng(seed), set()
    for _ in range(20):
        test, results = random_test(rng)
        while test.verdict == "undecided" and test.pairs < 150:
            test.add(*next(results))
            lead, margin = test.estimate(), test.least_lead
            low = -math.inf if lead.low is None else lead.low
            high = math.inf if lead.high is None else lead.high
            better, worse = test.standing
            assert low <= lead.value <= high
            assert {
                "better": low >= 0 and better >= test.upper,
                "worse": high <= 0 and worse >= test.upper,
                "within-margin": -margin <= low <= high <= margin,
                "undecided": low <= 0 <= high and max(-low, high) >= margin,
            }[test.verdict]
            assert (test.verdict == "undecided") == (test.lower < max(better, worse) < test.upper)
            seen.add(test.verdict)
    assert len(seen) == 4


@pytest.mark.slow
def test_the_forecast_of_more_pairs_is_about_right():
    rng, ratios = np.random.default_rng(5), []
    while len(ratios) < 100:
        test, results = random_test(rng)
        while test.verdict == "undecided" and test.pairs < 30:
            test.add(*next(results))
        if test.verdict == "undecided":
            forecast = test.pairs_to_decide()
            while test.verdict == "undecided":
                test.add(*next(results))
            ratios.append((test.pairs - 30) / forecast)
    assert 2 / 3 < np.median(ratios) < 3 / 2
    assert np.mean([1 / 4 < ratio < 4 for ratio in ratios]) > 0.75


def test_an_interval_with_an_open_end_is_told_as_a_bound():
    assert Estimate(-330, None, 258).text("Elo") == "-330 Elo (with 95% confidence, at most +258)"
    assert Estimate(676, 302, None).text("Elo") == "+676 Elo (with 95% confidence, at least +302)"

"""The error rates of the test for a continuous score, by simulation."""

from collections import Counter

import numpy as np
import pytest

from orchestrator.analysis.score_test import ScoreTest, mean_points
from orchestrator.analysis.sequential import Estimate
from orchestrator.errors import ArenaError

MARGIN = 5
# Differences between two bots' scores, each with a mean of 0.
NOISES = {
    "bell": lambda dice, n: dice.normal(0, 0.15, n).clip(-0.9, 0.9),
    "narrow": lambda dice, n: dice.normal(0, 0.005, n),
    "mostly equal": lambda dice, n: dice.choice([-0.9, 0, 0.9], n, p=[0.02, 0.96, 0.02]),
    "rare disasters": lambda dice, n: dice.choice([0.03, -0.87], n, p=[29 / 30, 1 / 30]),
}


def verdicts(noise, lead, trials, maps=(0,)):
    dice, found = np.random.default_rng(7), Counter()
    for _ in range(trials):
        test = ScoreTest(MARGIN, 0.05, opponents=1, sides=1)
        test.maps = len(maps)
        for gap in NOISES[noise](dice, 1500) + lead / 100 + np.resize(maps, 1500):
            test.add(gap)
            if test.verdict != "undecided":
                break
        found[test.verdict] += 1 / trials
    return found


@pytest.mark.slow
@pytest.mark.parametrize("noise", NOISES)
def test_equal_bots_are_seldom_told_apart(noise):
    assert verdicts(noise, 0, 200)["within-margin"] >= 0.95


@pytest.mark.slow
@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize(("lead", "verdict"), [(MARGIN, "better"), (-MARGIN, "worse")])
def test_a_lead_of_the_margin_is_seldom_missed(noise, lead, verdict):
    assert verdicts(noise, lead, 200)[verdict] >= 0.95


@pytest.mark.slow
def test_maps_that_suit_one_bot_each_decide_nothing():
    assert verdicts("narrow", 0, 20, maps=[0.9] * 15 + [-0.9] * 15).keys() <= {
        "within-margin",
        "undecided",
    }


def test_the_interval_covers_the_mean():
    dice = np.random.default_rng(1)
    intervals = [mean_points(dice.beta(2, 6, 30)) for _ in range(2000)]
    assert np.mean([found.low <= 25 <= found.high for found in intervals]) == pytest.approx(
        0.95, abs=0.015
    )


def test_a_few_equal_scores_get_no_interval():
    assert mean_points([0.25] * 2) == mean_points([0.25] * 9) == Estimate(25, None, None)
    assert mean_points([0.25] * 10) == Estimate(25, 25, 25)


def test_bots_that_meet_are_measured_from_an_even_score():
    test = ScoreTest(2)
    while test.verdict == "undecided":
        test.add(2.0)
    assert (test.verdict, test.pairs, test.estimate().value) == ("better", 7, 50)


def test_pairs_in_doubt_give_no_verdict():
    test = ScoreTest(2)
    for _ in range(20):
        test.add(0, 2)
    assert (test.verdict, test.is_blocked, test.sound_pairs) == ("undecided", True, 0)


@pytest.mark.parametrize("margin", [0, 41, float("nan")])
def test_a_margin_out_of_range_is_refused(margin):
    with pytest.raises(ArenaError, match="margin"):
        ScoreTest(margin)

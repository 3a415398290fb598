"""The probe's search and statistics, against simulated opponents whose true scores are known."""

from collections import Counter, deque
from random import Random

import pytest
from scipy.stats import binom

from orchestrator.bot import Parameter
from orchestrator.studies.probing.budget import FEWEST_GAMES, MOST_GAMES, share_out
from orchestrator.studies.probing.result import interval
from orchestrator.studies.probing.search import Candidate, Search
from orchestrator.studies.probing.variation import Variation

MAPS = 6
KNOBS = {name: Parameter(5, 0, 20, "") for name in "abcd"}
CHAMPION, ONE_MAP, ONE_RANGE, CORNER, SLOW = range(5)
FAMILIES = [KNOBS] * 10 + [{}] * 2


def true_score(candidate):
    family, map, changes = candidate
    a, b = (({"a": 5, "b": 5} | dict(changes))[name] for name in "ab")
    if family == CHAMPION:
        return 1.0
    if family == ONE_MAP:
        return 0.85 if map == 2 else 0.02
    if family == ONE_RANGE:
        return 0.85 if map < 2 and a >= 14 else 0.02
    if family == CORNER:  # a slope leads there
        return 0.01 + 0.9 * (a * b / 400) ** 1.5 * (map == 4)
    return 0.01


def cost(candidate):
    return 20 if candidate.family == SLOW else 1


def searched(seed, seconds=3000, score=true_score):
    """Results come back late, as they do from workers."""
    search, dice, waiting, spent = Search(FAMILIES, MAPS, seed), Random(seed), deque(), Counter()
    while spent.total() < seconds:
        waiting.append(search.ask(spent.total() < 0.8 * seconds))
        if len(waiting) > 20:
            candidate = waiting.popleft()
            search.tell(candidate, float(dice.random() < score(candidate)), cost(candidate))
            spent[candidate.family] += cost(candidate)
    return search, spent


@pytest.mark.slow
def test_each_hole_is_found_though_one_opponent_wins_everywhere():
    found, spent, climbed = Counter(), Counter(), 0
    for seed in range(12):
        search, seconds = searched(seed)
        spent += seconds
        finalists = search.finalists()
        found.update({one.family for one in finalists if true_score(one) > 0.6})
        assert [one.changes for one in finalists if one.family == CHAMPION] == [()] * MAPS
        climbed += max((true_score(one) for one in finalists if one.family == CORNER), default=0)
    assert found[CHAMPION] == found[ONE_MAP] == found[ONE_RANGE] == 12
    assert climbed / 12 > 0.4  # from 0.02 at the defaults
    assert spent[CHAMPION] < 0.1 * spent.total()
    assert spent[SLOW] < 2 * spent[SLOW + 1]  # which is as weak, and twenty times as fast


@pytest.mark.slow
def test_without_a_hole_the_strongest_comes_first():
    def score(candidate):
        return 0.3 if candidate[:2] == (3, 1) else 0.04

    firsts = [searched(seed, score=score)[0].finalists()[0] for seed in range(10)]
    assert sum(first[:2] == (3, 1) for first in firsts) >= 9


def test_forbidden_settings_are_never_asked_for():
    search = Search([{"on": Parameter(0, 0, 1, "")}], 2, 0, lambda one: bool(one.changes))
    for number in range(200):
        candidate = search.ask()
        assert candidate.changes == (("on", 1),)
        search.tell(candidate, number % 2, 1)


def test_settings_keep_their_type_and_range():
    parameters = {
        "whole": Parameter(3, -2, 9, ""),
        "real": Parameter(0.5, 0.001, 0.75, ""),
        "fixed": Parameter(1, 1, 1, ""),
        "endless": Parameter(1.0, 0.0, float("inf"), ""),
    }
    variation, seen = Variation(parameters, Random(0)), set()
    for _ in range(500):
        seen.update(variation.near(variation.at_random()))
    assert {name for name, _ in seen} == {"whole", "real"}
    assert {("whole", -2), ("whole", 9), ("real", 0.001), ("real", 0.75)} <= seen
    for name, value in seen:
        default, low, high, _ = parameters[name]
        assert type(value) is type(default)
        assert low <= value <= high


def test_every_opponent_is_confirmed_before_any_second_map():
    finalists = [Candidate(0, map, ()) for map in range(MAPS)] + [Candidate(1, 0, ())]
    assert list(share_out(finalists, cost, 2 * FEWEST_GAMES)) == [finalists[0], finalists[-1]]
    assert share_out(finalists, cost, 0) == {finalists[0]: FEWEST_GAMES}
    assert set(share_out(finalists, cost, 1e9).values()) == {MOST_GAMES}
    assert share_out(finalists, cost, 1e9, hopeless=finalists[-1:])[finalists[-1]] == FEWEST_GAMES
    finalists.append(Candidate(SLOW, 0, ()))
    games = share_out(finalists, cost, 1000)
    assert 950 < sum(count * cost(one) for one, count in games.items()) <= 1000


@pytest.mark.parametrize("games", [12, 50, 400])
def test_the_interval_covers_any_true_score(games):
    intervals = [interval(wins, games) for wins in range(games + 1)]
    for truth in (0.01, 0.2, 0.5, 0.77, 0.99):
        covering = [wins for wins, (low, high) in enumerate(intervals) if low <= truth <= high]
        assert binom.pmf(covering, games, truth).sum() >= 0.95


@pytest.mark.slow
def test_a_hole_in_the_slow_favourite_is_found_nine_times_in_ten():
    def score(candidate):
        family, map, changes = candidate
        return 0.99 if (family, map) == (0, 3) and dict(changes).get("a", 0) >= 14 else 0.01

    found = 0
    for seed in range(10):
        search, dice = Search(FAMILIES[:10], MAPS, seed, favourite=0), Random(seed)
        while search.total.seconds < 2000:
            one = search.ask(search.total.seconds < 1600)
            search.tell(one, float(dice.random() < score(one)), 1 if one.family else 3)
        found += any(score(one) > 0.5 for one in search.finalists())
    assert found >= 9

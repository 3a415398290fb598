import itertools

import choix
import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import simulate_games
from orchestrator.analysis import rate
from orchestrator.analysis.results import MAX_BOTS, condense
from orchestrator.errors import ArenaError
from orchestrator.report import wording


def games(*matches):
    """From (bot_a, bot_b, wins, draws, losses)."""
    rows = [
        (a, b, score)
        for a, b, *counts in matches
        for score, count in zip((1, 0.5, 0), counts, strict=True)
        for _ in range(count)
    ]
    return pd.DataFrame(rows, columns=["bot_a", "bot_b", "score_a"])


def column(ratings, name):
    return ratings.table.set_index("bot")[name].to_dict()


def caveats(ratings):
    return " ".join(wording.caveats(ratings))


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def test_elo_agrees_with_the_reference(shared_data):
    table = rate(pd.read_csv(shared_data / "ratings/games.csv")).table
    expected = pd.read_csv(shared_data / "ratings/ratings.csv")
    assert list(table["bot"]) == list(expected["bot"])
    assert list(table["elo"]) == pytest.approx(list(expected["elo"]), abs=0.001)


@pytest.mark.parametrize("seed", range(10))
def test_elo_agrees_with_choix(seed):
    rng = np.random.default_rng(seed)
    pairs = list(itertools.combinations(range(count := rng.integers(2, 9)), 2))
    tallies = rng.integers([1, 0, 1], 30, (len(pairs), 3))
    halves = np.zeros((count, count))  # a draw is half a win for each
    for (a, b), (wins, draws, losses) in zip(pairs, tallies, strict=True):
        halves[a, b], halves[b, a] = wins + draws / 2, losses + draws / 2
    expected = 400 / np.log(10) * choix.ilsr_pairwise_dense(halves, tol=1e-12)
    matches = ((f"b{a}", f"b{b}", *tally) for (a, b), tally in zip(pairs, tallies, strict=True))
    elo = column(rate(games(*matches)), "elo")
    assert [elo[f"b{bot}"] for bot in range(count)] == pytest.approx(expected, abs=0.001)


def test_a_gap_without_a_maximum_is_a_bound_and_leaves_the_rest_exact(shared_data):
    ratings = rate(pd.read_csv(shared_data / "ratings/games_no_finite_mle.csv"))
    expected = pd.read_csv(shared_data / "ratings/ratings.csv")
    assert ratings.bots == [*expected["bot"], "randomBiasedAI", "randomAI", "passiveAI"]
    assert list(ratings.table["bound"]) == [""] * 10 + ["upper"] * 3
    top = ratings.table["elo"][:10]
    assert list(top - top.mean()) == pytest.approx(list(expected["elo"]), abs=0.001)
    assert "of randomBiasedAI, randomAI and passiveAI is only a guess" in caveats(ratings)


def test_three_wins_in_four_are_191_elo():
    assert column(rate(games(("a", "b", 2, 2, 0))), "elo") == pytest.approx(
        {"a": 95.424, "b": -95.424}, abs=0.001
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bots", "seeds", "luck"),
    [
        (2, 40, {"pair_luck": 0.9}),
        (6, 5, {}),
        (6, 25, {"pair_luck": 0.4, "map_luck": 0.4}),
        (20, 3, {"pair_luck": 0.4, "map_luck": 0.4}),
    ],
)
def test_intervals_cover_the_truth(rng, bots, seeds, luck):
    covered = []
    for _ in range(1200 // bots):
        truth = pd.Series(rng.normal(0, 80, bots), [f"bot{n}" for n in range(bots)])
        table = rate(simulate_games(truth.to_dict(), seeds, rng, **luck)).table.set_index("bot")
        covered += list((truth - truth.mean())[table.index].between(table["low"], table["high"]))
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.slow
def test_maps_that_favour_different_bots_do_not_widen_intervals(rng):
    leads = []
    for _ in range(400):
        maps = [simulate_games({"a": e, "b": 0}, 25, rng, maps=[str(e)]) for e in (-250, 250)]
        leads.append(rate(pd.concat(maps)).table.set_index("bot").loc["a"])
    assert 0.93 <= np.mean([lead["low"] <= 0 <= lead["high"] for lead in leads]) <= 0.98


def test_neither_order_nor_repeats_nor_condensing_change_ratings(rng):
    played = simulate_games({"a": 0, "b": 50, "c": 90}, 1500, rng, maps=["x", "y"])
    played = played.assign(game_id=played.index, outcome="decided", conditions="usual")
    expected = rate(played).table
    pd.testing.assert_frame_equal(rate(played.sample(frac=1, random_state=1)).table, expected)
    pd.testing.assert_frame_equal(rate(pd.concat([played, played[:999]])).table, expected)
    condensed = condense(played[7001:], condense(played[:7001], None))
    assert len(condensed) < len(played)
    pd.testing.assert_frame_equal(rate(condensed).table, expected)


@pytest.mark.parametrize(
    ("counts", "bounds"),
    [((1, 1, 726), ["", ""]), ((6, 0, 0), ["lower", "upper"]), ((0, 9, 0), ["", ""])],
)
def test_extreme_scores_get_finite_figures(counts, bounds):
    table = rate(games(("a", "b", *counts)).assign(outcome="decided")).table
    assert np.isfinite(table.select_dtypes("number")).all(axis=None)
    assert ((table["low"] < table["elo"]) & (table["elo"] < table["high"])).all()
    assert list(table["bound"]) == bounds


@pytest.mark.slow
def test_any_small_table_is_rated_and_worded_without_nan(rng):
    for _ in range(150):
        size = rng.integers(1, 14)
        played = pd.DataFrame(
            {
                "bot_a": rng.choice(list("abcde"), size),
                "bot_b": rng.choice(list("abcde"), size),
                "score_a": rng.choice([0, 0.5, 1], size, p=[0.3, 0.1, 0.6]),
                "seed": rng.choice([1, 2, np.nan], size),
                "map": rng.choice(["x", "y"], size),
                "outcome": "decided",
            }
        )
        ratings = rate(played)
        assert np.isfinite(ratings.table.select_dtypes("number")).all(axis=None)
        assert ratings.table.groupby("pool")["elo"].mean().abs().max() < 1e-4
        sheets = [wording.ranking, wording.cross_table, wording.elo_by_map, wording.side_advantage]
        assert "nan" not in str([show(ratings) for show in sheets]) + caveats(ratings)


def test_pools_that_never_met_are_not_ranked_against_each_other():
    ratings = rate(games(("A", "B", 6, 0, 4), ("C", "D", 9, 0, 1)))
    assert column(ratings, "pool") == {"A": 1, "B": 1, "C": 2, "D": 2}
    assert ratings.chance_better("B", "C") is None
    assert [[row[0] for row in pool] for pool in wording.ranking(ratings).sections] == [
        ["1", "2"],
        ["1", "2"],
    ]
    assert "[A and B], [C and D]" in caveats(ratings)


def test_one_win_between_pools_does_not_measure_their_gap():
    ratings = rate(games(("A", "B", 6, 0, 4), ("C", "D", 9, 0, 1), ("A", "C", 1, 0, 0)))
    assert column(ratings, "bound") == {"A": "", "B": "", "C": "upper", "D": "upper"}
    assert ratings.chance_better("B", "C") is None
    assert "The Elo of C and D is only a guess" in caveats(ratings)


def test_a_bot_that_always_loses_does_not_blur_the_others():
    alone = rate(games(("a", "b", 300, 0, 200))).table
    joined = rate(games(("a", "b", 300, 0, 200), ("a", "idle", 500, 0, 0))).table[:2]
    assert list(joined["high"] - joined["low"]) == pytest.approx(
        list(alone["high"] - alone["low"]), rel=0.01
    )


def test_chance_of_being_better_than_the_next():
    # 60 of 100 lies two standard errors above a half.
    assert rate(games(("a", "b", 60, 0, 40))).better_than_next == [
        pytest.approx(0.975, abs=0.005),
        None,
    ]


def test_an_anchor_sits_at_zero():
    played = games(("a", "b", 30, 0, 10), ("b", "rush", 30, 0, 10))
    ratings = rate(played, anchor="rush")
    assert column(ratings, "elo") == pytest.approx({"a": 381.7, "b": 190.85, "rush": 0}, abs=0.01)
    assert column(ratings, "low")["rush"] == column(ratings, "high")["rush"] == 0
    with pytest.raises(ArenaError, match="Did you mean 'rush'"):
        rate(played, anchor="rsuh")


def test_ratings_per_map():
    wet, dry = games(("a", "b", 3, 0, 1)), games(("a", "b", 1, 0, 3), ("b", "c", 1, 0, 1))
    by_map = rate(pd.concat([wet.assign(map="wet"), dry.assign(map="dry")])).by_map
    assert {name: ratings.bots for name, ratings in by_map.items()} == {
        "dry": ["b", "c", "a"],
        "wet": ["a", "b"],
    }


def test_the_advantage_of_a_side(rng):
    side = rate(simulate_games({"a": 0, "b": 300, "c": 90}, 2000, rng, side_elo=80)).side_advantage
    assert 70 < side.low < 80 < side.high < 90
    assert rate(games(("a", "b", 6, 0, 4))).side_advantage is None
    assert 0 < rate(games(("a", "b", 50, 0, 0), ("b", "a", 50, 0, 0))).side_advantage.low < 1000


def test_a_forfeit_counts_against_the_bot_that_failed():
    played = games(("a", "b", 2, 2, 0)).assign(
        outcome=["forfeit", "decided", "forfeit", "tick-limit"]
    )
    assert column(rate(played), "forfeits") == {"a": 0.25, "b": 0.5}
    assert column(rate(played), "tick_limits") == {"a": 0.25, "b": 0.25}


def test_a_circle_is_named_and_clones_share_their_third():
    wins = [("paper", "rock"), ("paper", "stone"), ("scissors", "paper")]
    wins += [("rock", "scissors"), ("stone", "scissors")]
    ratings = rate(games(*((*pair, 40, 0, 0) for pair in wins), ("rock", "stone", 0, 40, 0)))
    (circle,) = ratings.circles
    assert {"rock", "paper", "scissors"} in map(set, circle.cycles)
    for cycle in circle.cycles:
        assert set(itertools.pairwise((*cycle, cycle[0]))) <= set(wins)
    thirds = {"paper": 1 / 3, "scissors": 1 / 3, "rock": 1 / 6, "stone": 1 / 6}
    assert circle.mixture == pytest.approx(thirds, abs=1e-4)


def test_a_longer_circle_is_found_and_a_loser_gets_no_share():
    wins = ["ab", "bc", "cd", "da", "az", "bz", "cz", "dz"]
    (circle,) = rate(games(*((*pair, 45, 0, 5) for pair in wins))).circles
    assert [set(cycle) for cycle in circle.cycles] == [set("abcd")]
    assert circle.mixture["z"] < 1e-4


def test_luck_among_equals_is_no_circle(rng):
    assert rate(simulate_games({f"bot{n}": 0 for n in range(60)}, 20, rng)).circles == []


@pytest.mark.parametrize(
    ("played", "cause"),
    [
        (games(("a", "b", 1, 0, 1)).assign(conditions=["x", "y"]), "different conditions"),
        (games(("a", "b", 1, 0, 0)).assign(score_a=2), "not 2"),
        (games(("a", None, 1, 0, 0)), "no name"),
        (games(("a", "b", 1, 0, 0)).drop(columns="bot_b"), "no column bot_b"),
        (games(), "no games"),
        (games(*(("a", str(n), 1, 0, 0) for n in range(MAX_BOTS))), "the limit is 1,000"),
    ],
)
def test_unfit_tables_are_refused(played, cause):
    with pytest.raises(ArenaError, match=cause):
        rate(played)


def test_ratings_display_themselves_as_text_in_a_notebook():
    html = rate(games(("<b>", "b", 3, 0, 1)))._repr_html_()
    assert "<td>&lt;b&gt;</td>" in html
    assert "<td>+95</td>" in html

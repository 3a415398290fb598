import numpy as np
import pytest
from scipy.special import expit

from benchmarks.simulated_league import BUILT_IN_ELO, SimulatedLeague, Trial, World, trial
from orchestrator.analysis.logistic import ELO_PER_LOGIT
from orchestrator.studies.league.answers import Answers
from orchestrator.studies.league.standings import Standings


def played(elo, bonus=(), seed=0):
    """A settled league. `bonus` holds (winner, loser, Elo) for the match-ups that upset `elo`."""
    elo = np.array([*BUILT_IN_ELO, *elo], float)
    lead = elo[:, None] - elo
    for winner, loser, gain in bonus:
        lead[winner, loser] += gain
        lead[loser, winner] -= gain
    world = World(expit(lead / ELO_PER_LOGIT), 0.0)
    league = SimulatedLeague(world, np.random.default_rng(seed))
    for _ in elo[len(BUILT_IN_ELO) :]:
        league.add()
        league.play()
    return league, Standings(league.record, league.games())


@pytest.mark.slow
@pytest.mark.parametrize("cycles", [False, True])
def test_a_few_trials_of_the_benchmark(cycles):
    mean = Trial(*np.mean([trial(seed, 20, cycles) for seed in range(30)], axis=0))
    assert mean.regret < 2
    assert mean.newcomer_margin <= 25
    assert mean.coverage > 0.9
    assert mean.games < 50_000


def test_a_version_that_beats_its_parent_and_loses_to_a_weak_style_is_shown_as_such():
    rush, child = 2, 7
    _, standings = played([100, 250], [(rush, child, 700)])
    assert standings.best("mine") == "mine-2"
    [upset] = standings.losing_matchups("mine-2").to_dict("records")
    assert (upset["opponent"], upset["is_upset"]) == ("bot-2", True)
    [circle] = standings.circles(["mine-1", "mine-2", "bot-2"])
    assert circle.cycles == [("mine-2", "mine-1", "bot-2")]


def test_beating_only_the_leader_does_not_make_a_version_the_best():
    _, standings = played([200, 190, 180, 170, 185, 240, 190], [(12, 11, 200)])
    assert standings.best("mine") == "mine-6"


@pytest.mark.parametrize("elo", [[0, 0, 0], [5000, 5000], [-5000], [3000, 6000, 9000]])
def test_ties_and_endless_gaps_settle(elo):
    league, standings = played(elo)
    assert standings.is_settled
    assert league.total_games < 100_000


def test_a_lucky_start_does_not_make_a_newcomer_the_best():
    league, _ = played([200])
    league.add()
    games = league.games().astype({"bot_a": str, "bot_b": str})
    for number, score in enumerate([1, 1, 1, 0]):
        games.loc[len(games)] = ["mine-2", "mine-1", score, number]
    standings = Standings(league.record, games)
    assert (standings.table["bot"][0], standings.best("mine")) == ("mine-2", "mine-1")
    assert "Still to do: placing mine-2" in standings.status


def test_a_running_league_that_is_settled_rests():
    _, standings = played([100])
    activity = [list(Answers(standings, is_running))[-1] for is_running in (True, False)]
    assert [answer.headline for answer in activity] == ["No, it rests", "No"]


def test_a_version_that_is_set_aside_before_its_first_game_is_an_alarm():
    league, _ = played([100])
    league.record.members[-1].problem = "ImportError"
    answers = Answers(Standings(league.record, league.games()[:0]), is_running=True)
    assert [answer.text for answer in answers if answer.is_alarm] == ["mine-1 is set aside."]


def test_games_under_way_are_not_asked_for_twice():
    league, _ = played([100])
    league.add()
    schedule, chosen = league.schedule, 0
    while (agenda := schedule.agenda()).stage in ("greeting", "placing"):
        a, b = schedule.next_round(agenda, np.random.default_rng(0)).T
        schedule.begin(a, b)
        schedule.begin(b, a)
        chosen += 2 * len(a)
    assert chosen == 1000


LEVELS = [100 + 200 * step for step in range(10)]


def with_levels(elo, seed=0):
    elo = np.array([*BUILT_IN_ELO, *LEVELS, *elo], float)
    world = World(expit((elo[:, None] - elo) / ELO_PER_LOGIT), 0.0)
    return SimulatedLeague(world, np.random.default_rng(seed), levels=len(LEVELS))


@pytest.mark.parametrize(
    ("elo", "text", "next_bot"),
    [
        (-100, "below level 1", "level-1"),
        (800, "between levels 4 and 5", "level-5"),
        (2100, "above level 10, the highest", ""),
    ],
)
def test_the_levels_form_one_measured_chain_that_places_a_version(elo, text, next_bot):
    league = with_levels([elo])
    league.add()
    league.play(("greeting",))
    assert Standings(league.record, league.games()).level("mine-1").is_provisional
    league.play()
    standings = Standings(league.record, league.games())
    level = standings.level("mine-1")
    assert (str(level), level.next_bot, level.is_provisional) == (text, next_bot, False)
    chain = standings.table.set_index("bot").loc[[f"level-{n}" for n in range(1, 11)]]
    assert (chain["bound"] == "").all()
    assert chain["elo"].is_monotonic_increasing
    league.add()
    assert Standings(league.record, league.games()).level("mine-2") is None


def test_a_league_without_levels_names_none():
    assert played([100])[1].level("mine-1") is None


@pytest.mark.parametrize("seed", range(5))
def test_the_first_games_go_to_the_users_versions_against_opponents_that_tell(seed):
    league = with_levels([700, 800, 1400], seed)
    for _ in range(3):
        league.add()
    league.play(("greeting", "placing"))
    games = league.games().astype({"bot_a": str})
    assert (games["bot_a"].str.contains("mine") | games["bot_b"].str.contains("mine")).all()
    newest = games[games["bot_b"] == "mine-3"]
    assert newest["bot_a"].isin(["level-7", "level-8"]).mean() > 0.6

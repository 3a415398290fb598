import pytest

from orchestrator.tinyhold import Match
from tinyhold_bots.archers import Archers
from tinyhold_bots.expert import Expert
from tinyhold_bots.search import Search


def played_to(tick, seed=1):
    return Match("random-forest-64", seed, bots=[Expert(), Archers()]).step(tick)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_a_fork_shows_what_the_game_shows(seed):
    match = played_to(0, seed)
    while not match.step(404).outcome:
        assert Match.from_view(match.view(0)).snapshot() == match.snapshot()


@pytest.mark.parametrize("tick", [1000, 5000, 6500])
def test_a_fork_keeps_nothing_that_the_snapshot_lacks(tick):
    """A fork has the game's snapshot but other hidden state, so forking either must agree."""
    match = played_to(tick)
    twin = Match.from_view(match.view(0), seed=99)
    forks = [Match.from_view(game.view(0), [Expert(), Expert()], 5) for game in (match, twin)]
    assert twin.state_hash != match.state_hash
    assert forks[0].step(1500).state_hash == forks[1].step(1500).state_hash


def test_a_fork_knows_neither_the_seed_nor_waiting_commands():
    match = Match("poc-64x64", 7)
    match.view(0).surrender()
    fork = Match.from_view(match.view(1), seed=7)
    assert fork.view(1).seed != 7
    assert fork.step(10).outcome is None
    assert match.step().winner == 1


def test_forking_leaves_the_game_alone():
    match, untouched = played_to(3000), played_to(3000)
    fork = Match.from_view(match.view(0), [None, Expert()])
    fork.view(0).surrender()
    assert fork.step().winner == 1
    assert match.step(1000).state_hash == untouched.step(1000).state_hash


def test_worth_is_cost_less_damage():
    match = Match("random-open-64", 1)
    before = match.worth(0)
    match.place("warrior", 0, match.view(0).own("pawn")[0].tile, hp=30)
    assert (match.worth(0) - before, match.worth(1)) == (40, before)


def test_search_repeats_exactly_and_stays_within_its_budget(monkeypatch):
    spent = {}
    step = Match.step

    def counting_step(self, ticks=1):
        if ticks < 5000:
            spent[game.tick] = spent.get(game.tick, 0) + ticks
        return step(self, ticks)

    other = Match("random-forest-64", 2, bots=[Search(budget=3000), Expert()]).step(6000)
    monkeypatch.setattr(Match, "step", counting_step)
    game = Match("random-forest-64", 2, bots=[Search(budget=3000), Expert()])
    assert game.step(6000).state_hash == other.state_hash
    assert max(spent.values()) == 3000

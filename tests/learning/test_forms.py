"""The environments follow the conventions of Gymnasium and PettingZoo."""

import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from pettingzoo.utils import parallel_to_aec

from orchestrator.errors import ArenaError
from orchestrator.tinyhold import Bot
from orchestrator.tinyhold.env import ORDERS, MacroParallelEnv, Pool, UnitsParallelEnv
from tinyhold_bots.rush import Rush

with warnings.catch_warnings(action="ignore"):  # they import PettingZoo's deprecated games
    from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test

SMALL = {"map": "random-open-32"}
SHORT = {"Macro": {**SMALL, "max_ticks": 600}, "Units": {**SMALL, "max_ticks": 12, "rows": 12}}
kinds = pytest.mark.parametrize("kind", ["Macro", "Units"])


class Quitter(Bot):
    def on_turn(self, view):
        view.surrender()


def make(kind, **options):
    return gymnasium.make(f"TinyHold/{kind}-v0", **SHORT[kind] | options).unwrapped


def make_vec(kind, count, **options):
    return gymnasium.make_vec(f"TinyHold/{kind}-v0", count, **SHORT[kind] | options)


def finish(env, seed=None):
    env.reset(seed=seed)
    total = 0
    while True:
        _, reward, terminated, truncated, info = env.step(np.zeros(env.action_space.shape, int))
        total += reward
        if terminated or truncated:
            return total, terminated, truncated, info


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("kind", "options"),
    [("Macro", {}), ("Units", {"planes": True}), ("Units", {"drill": "fight", "max_ticks": None})],
)
def test_gymnasiums_checker_has_no_complaint(kind, options):
    check_env(make(kind, render_mode="rgb_array", **options))


@pytest.mark.filterwarnings("ignore:.*probably should be gymnasium.spaces")
@pytest.mark.parametrize(
    ("kind", "form"), [("Macro", MacroParallelEnv), ("Units", UnitsParallelEnv)]
)
def test_pettingzoos_checkers_pass(kind, form):
    parallel_api_test(form(**SHORT[kind]), 20)
    parallel_seed_test(lambda: form(**SHORT[kind]), 20)
    api_test(parallel_to_aec(form(**SHORT[kind])), 20)


@kinds
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("copy", [True, False])
def test_the_native_vector_form_plays_as_gymnasiums_own_does(kind, mode, copy):
    opponents = ["rush", Quitter]
    native = make_vec(kind, 3, opponent=opponents, autoreset_mode=mode, copy=copy)
    sync = {"vectorization_mode": "sync", "vector_kwargs": {"autoreset_mode": mode}}
    reference = make_vec(kind, 3, opponent=opponents, **sync)
    assert data_equivalence(native.reset(seed=5)[0], reference.reset(seed=5)[0], exact=True)
    native.action_space.seed(0)
    endings = np.zeros(2, int)
    for _ in range(14):
        actions = native.action_space.sample()
        (*ours, info), (*theirs, expected) = native.step(actions), reference.step(actions)
        assert ours[0] in native.observation_space
        assert data_equivalence(ours, theirs, exact=True)
        assert data_equivalence(info.get("final_obs"), expected.get("final_obs"), exact=True)
        info, expected = info.get("final_info", info), expected.get("final_info", expected)
        assert data_equivalence(info.get("game_seed"), expected.get("game_seed"))
        endings += ours[2].sum(), ours[3].sum()
    assert endings.all()


def test_without_autoreset_only_the_games_in_the_mask_begin_anew():
    env = make_vec("Units", 2, autoreset_mode="Disabled")
    env.reset(seed=0)
    actions = np.zeros(env.action_space.shape, int)
    for _ in range(3):
        env.step(actions)
    with pytest.raises(ArenaError, match="reset_mask"):
        env.step(actions)
    env.reset(options={"reset_mask": np.array([False, True])})
    assert [match.tick for match in env.matches] == [12, 0]


@pytest.mark.parametrize("copy", [True, False])
def test_buffers_are_reused_only_on_request(copy):
    env = make_vec("Units", 2, copy=copy)
    first = env.reset(seed=0)[0]
    second = env.step(np.zeros(env.action_space.shape, int))[0]
    assert np.shares_memory(first["entities"], second["entities"]) != copy


@kinds
def test_a_win_terminates_and_the_tick_limit_truncates(kind):
    env = make(kind, opponent=Quitter)
    total, terminated, truncated, info = finish(env)
    worths = [env.match.worth(side) for side in (info["side"], 1 - info["side"])]
    assert total == pytest.approx(1 + worths[0] / sum(worths) - 0.5)
    assert (terminated, truncated, info["won"], info["score"]) == (True, False, True, 1)
    with pytest.raises(ArenaError, match="over"):
        env.step(env.action_space.sample())
    _, terminated, truncated, info = finish(make(kind, opponent="idle"))
    assert (terminated, truncated, info["won"], info["score"]) == (False, True, False, 0.5)


@kinds
def test_the_reward_is_the_change_in_the_users_total(kind):
    total, *_, info = finish(make(kind, reward=lambda match, side: 5 + match.tick))
    assert total == info["ticks"] == SHORT[kind]["max_ticks"]


@pytest.mark.parametrize("drill", ["fight", "defence", "opening:ticks=40"])
def test_a_drill_pays_the_score_that_a_tournament_gives(drill):
    from orchestrator.tinyhold import DrillMatch

    env = gymnasium.make("TinyHold/Units-v0", drill=drill, opponent="idle", rows=60).unwrapped
    total, terminated, _, info = finish(env, seed=1)
    played = DrillMatch(drill, info["game_seed"], bots=["idle", "idle"]).play()
    assert terminated
    assert total == info["score"] == played.score(info["side"])
    assert env.match.state_hash == played.state_hash


def test_opponents_are_drawn_by_weights_that_can_change():
    env = make("Units", opponent={"rush:wave=4": 3, Rush: 1, Quitter(): 0}, max_ticks=4)
    drawn = [finish(env, seed)[3] for seed in range(60)]
    names = [info["opponent"] for info in drawn]
    assert set(names) == {"rush:wave=4", "Rush"}
    assert 37 <= names.count("rush:wave=4") <= 53
    assert {info["side"] for info in drawn} == {0, 1}
    env.pool.weights |= {"Rush": 0}
    info = finish(env)[3]
    assert env.match.bots[1 - info["side"]].wave == 4
    env.pool.weights["rsh"] = 0.001
    with pytest.raises(ArenaError, match="'rsh', which was never added"):
        env.reset()


def test_a_game_can_be_chosen_by_its_seed():
    env = make("Units", side=1)
    env.reset(options={"game_seed": 7})
    assert (env.match.engine.seed, env.match.bots[1]) == (7, None)


def test_what_an_opponent_raises_is_raised():
    class Broken(Bot):
        def on_turn(self, view):
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        finish(make("Units", opponent=Broken))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponent": "exprt"}, "expert"),
        ({"opponent": Pool()}, "positive weight"),
        ({"opponent": {"rush": -1, "idle": 2}}, "negative"),
        ({"map": "nowhere"}, "no map"),
        ({"drill": "fihgt"}, "fight"),
        ({"side": 2}, "side"),
        ({"rows": 0}, "rows"),
        ({"reward": lambda match, side: None}, "`reward` gave None"),
        ({"reward": lambda match, side: np.inf}, "`reward` gave"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ArenaError, match=message):
        make("Units", **options).reset()


@kinds
def test_bad_actions_are_refused_and_change_nothing(kind):
    env = make(kind)
    env.reset(seed=0)
    good = env.action_space.sample()
    for action in (good[:-1], good + 0.5, good * 0 - 1, good + 1000):
        with pytest.raises(ValueError, match=r"shape|must be from|does not exist"):
            env.step(action)
    assert env.match.tick == 0


@kinds
@pytest.mark.parametrize("form", ["single", "vector", "parallel"])
def test_a_pickled_copy_plays_as_the_original(kind, form):
    name, options = f"TinyHold/{kind}-v0", SHORT[kind]
    if form == "parallel":
        original = {"Macro": MacroParallelEnv, "Units": UnitsParallelEnv}[kind](**options)
    elif form == "vector":
        original = gymnasium.make_vec(name, 2, **options)
    else:
        original = gymnasium.make(name, **options)
    original.reset(seed=1)
    spaces = {a: original.action_space(a) for a in original.agents} if form == "parallel" else None
    actions = gymnasium.spaces.Dict(spaces) if spaces else original.action_space
    actions.seed(1)
    copy = pickle.loads(pickle.dumps(original))
    assert data_equivalence(copy.reset(seed=2), original.reset(seed=2))
    for _ in range(2):
        action = actions.sample()
        assert data_equivalence(copy.step(action), original.step(action))


@kinds
def test_a_pickled_copy_keeps_its_pool_and_draws_its_own_games(kind):
    original = make(kind, opponent={"rush": 0})
    original.pool.add(Quitter, 2)
    original.reset(seed=1)
    copies = [pickle.loads(pickle.dumps(original)) for _ in range(2)]
    assert copies[0].pool.weights == {"rush": 0, "Quitter": 2}
    first, second = (finish(copy)[3] for copy in copies)
    assert first["opponent"] == "Quitter"
    assert first["game_seed"] != second["game_seed"]


@pytest.mark.parametrize(
    ("kind", "form"), [("Macro", MacroParallelEnv), ("Units", UnitsParallelEnv)]
)
def test_pickled_copies_of_a_two_sided_environment_play_different_games(kind, form):
    pickled = pickle.dumps(form(**SHORT[kind]))
    copies = [pickle.loads(pickled) for _ in range(2)]
    for copy in copies:
        copy.reset()
    assert copies[0].match.engine.seed != copies[1].match.engine.seed


@kinds
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_vector_form_cuts_games_short_as_gymnasiums_time_limit_does(kind, mode):
    options = {"max_episode_steps": 2, "opponent": ["rush", Quitter], "flat": True}
    native = make_vec(kind, 3, autoreset_mode=mode, **options)
    sync = {"vectorization_mode": "sync", "vector_kwargs": {"autoreset_mode": mode}}
    reference = make_vec(kind, 3, **sync, **options)
    native.reset(seed=5)
    reference.reset(seed=5)
    actions, cut = np.zeros(native.action_space.shape, int), 0
    for _ in range(8):
        ours = native.step(actions)[:4]
        assert data_equivalence(ours, reference.step(actions)[:4], exact=True)
        cut += ours[3].sum()
    assert cut


@pytest.mark.filterwarnings("error")
@kinds
def test_the_flat_form_holds_the_same_numbers_and_plays_the_same_game(kind):
    check_env(make(kind, flat=True), skip_render_check=True)
    plain, flat = make(kind), make(kind, flat=True, masks=True)
    plain.reset(seed=1)
    flat.reset(seed=1)
    plain.action_space.seed(1)
    for _ in range(2):
        action = plain.action_space.sample()
        expected, seen = plain.step(action)[0], flat.step(action.ravel())[0]
        parts = [expected] if kind == "Macro" else [expected["entities"], expected["game"]]
        assert seen in flat.observation_space
        assert seen["observations"].tolist() == np.concatenate(parts, axis=None).tolist()
        assert seen["action_mask"].tolist() == plain.action_masks().tolist()
    assert flat.match.state_hash == plain.match.state_hash
    if kind == "Units":
        by_row = plain.action_masks().reshape(12, -1)
        assert (by_row[:, : len(ORDERS)] == expected["order_mask"]).all()


def test_an_opponent_can_forfeit_in_place_of_raising():
    class Broken(Bot):
        def on_turn(self, view):
            raise KeyError("mine")

    env = make("Units", opponent=Pool(Broken, forfeits=True))
    assert finish(env)[3]["won"]
    [(name, error)] = env.pool.failures
    assert (name, error.splitlines()[-1]) == ("Broken", "KeyError: 'mine'")


def test_an_episode_is_watched_and_explained_as_any_game():
    env = make("Units", opponent="rush", side=1, max_ticks=None)
    info = finish(env, seed=1)[3]
    replay, explanation = env.episode.replay(), env.episode.explain()
    assert (replay.verdict, replay.film.state_hash) == ("rush wins", env.match.state_hash)
    assert explanation.summary()["loser"] == info["side"]
    assert explanation.accounts
    assert "orchestrate replay" not in str(explanation)


def test_the_vector_form_keeps_the_last_episode_of_each_game():
    env = make_vec("Units", 2, drill="fight:ticks=8", max_ticks=None, side=0)
    env.reset(seed=1)
    assert env.episodes == [None, None]
    rewards = sum(env.step(np.zeros(env.action_space.shape, int))[1] for _ in range(3))
    for episode, score in zip(env.episodes, rewards, strict=True):
        assert episode.replay().verdict == f"In the drill, agent scores {100 * score:.0f} of 100"

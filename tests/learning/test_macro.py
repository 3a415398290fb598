from typing import ClassVar

import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from orchestrator.errors import ArenaError
from orchestrator.tinyhold import Match
from orchestrator.tinyhold.env import MacroEnv, MacroParallelEnv, MacroVectorEnv
from tinyhold_bots.macro import Macro
from tinyhold_bots.macro.features import NAMES
from tinyhold_bots.macro.learned import Learned, Network

SIZES = [len(options) for options in Macro.choices.values()]
USUAL = {"pawns": 20, "halls": 5, "soldier": "archer", "build": None}
USUAL |= {"attack_odds": 0.9, "retreat_odds": 0.55, "draft": None}


def action(**changes):
    return [Macro.choices[name].index(option) for name, option in (USUAL | changes).items()]


def features_of(view):
    bot = Macro()
    bot.on_start(view)
    return bot.features(view), bot.mask(view)


def played(steps, **changes):
    env = MacroEnv(opponent="idle", map="random-open-64", side=0)
    env.reset(seed=1)
    for _ in range(steps):
        observation, *_ = env.step(action(**changes))
    return env.match.view(0), dict(zip(NAMES, observation, strict=True))


def test_each_choice_is_carried_out():
    wait = {"attack_odds": float("inf")}
    view, features = played(20, pawns=10, halls=1, soldier="spearman", **wait)
    assert view.count("pawn") == 10 == features["own_pawn"] * 10
    assert view.count("army") == view.count("spearman") > 0
    assert not features["is_attacking"]
    assert played(10)[1]["is_attacking"]
    assert played(1, build="tower")[0].count("tower") == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_network_plays_the_same_game_in_the_environment_and_as_a_bot(seed):
    random = np.random.default_rng(seed)
    shapes = (8, len(NAMES)), (8,), (sum(SIZES), 8), (sum(SIZES),)
    network = Network([random.normal(size=shape) for shape in shapes])
    options = {"map": "random-open-40", "max_ticks": 6000, "online": seed == 2}
    env = MacroEnv(opponent="expert", side=seed % 2, **options)
    (observation, info), chosen = env.reset(options={"game_seed": seed}), set()
    while "score" not in info:
        merits = np.where(env.action_masks(), network.logits(observation), -np.inf)
        choice = [part.argmax() for part in np.split(merits, np.cumsum(SIZES)[:-1])]
        chosen.add(tuple(choice))
        observation, *_, info = env.step(choice)
    bot = type("Fixed", (Learned,), {"network": network})(temperature=0)
    match = Match(seed=seed, bots=[bot, "expert"][:: -1 if seed % 2 else 1], **options)
    assert match.play().state_hash == env.match.state_hash
    assert len(chosen) > 3


def test_choices_are_drawn_by_their_probabilities():
    bias = np.zeros(sum(SIZES))
    bias[:2] = np.log(15), np.log(5)  # of a total of 25 for the seven options
    network = Network([np.zeros((sum(SIZES), len(NAMES))), bias])
    bot, view = type("Fixed", (Learned,), {"network": network})(), Match("blank").view(0)
    bot.on_start(view)
    firsts = np.bincount([bot.choose(view)[0] for _ in range(10_000)]) / 10_000
    assert firsts[:3] == pytest.approx([0.6, 0.2, 0.04], abs=0.015)


def test_it_plays_on_after_missing_turns_as_it_may_on_a_real_clock():
    bot = type("Usual", (Macro,), {"choose": lambda self, view: action()})()
    match = Match("random-open-32")
    bot.on_start(match.view(0))
    for ticks in (0, 190, 1000):
        bot.on_turn(match.step(ticks).view(0))
        assert bot.every_turns in (1, 2)


def test_nothing_hidden_shows():
    match = Match("random-open-40", 1, bots=["expert", "archers"])
    while match.step(500).outcome is None and match.tick < 9000:
        view = match.view(0)
        assert features_of(view) == features_of(Match.from_view(view).view(0))
    assert match.tick > 3000


@pytest.mark.parametrize("seed", range(4))
def test_a_symmetric_position_looks_the_same_from_both_sides(seed):
    env = MacroParallelEnv(map="random-forest-64")
    first, second = env.reset(seed=seed)[0].values()
    assert (first == second).all()
    match, random = env.match, np.random.default_rng(seed)
    free = np.argwhere(match.view(0).passable_grid())
    for kind in ("archer", "archer", "warrior", "monk", "pawn"):
        y, x = random.choice(free).tolist()
        match.place(kind, 0, (x, y), hp=20)
        match.place(kind, 1, (63 - x, 63 - y), hp=20)
    (ours, our_mask), (theirs, their_mask) = map(features_of, map(match.view, (0, 1)))
    assert ours == pytest.approx(theirs)
    assert our_mask == their_mask
    assert ours[NAMES.index("own_army_spread")] > 0


def test_the_mask_is_given_in_both_forms_and_a_closed_option_is_not_taken():
    env = MacroEnv(opponent="idle", side=0)
    _, info = env.reset(seed=0)
    assert np.concatenate(info["action_mask"]).tolist() == env.action_masks().tolist()
    assert info["action_mask"][3].tolist() == [1, 1, 1, 1, 1, 0]  # a castle costs too much wood
    env.step(action(build="castle"))
    assert env.match.bots[0].given_action[3] == 0


def test_features_choices_and_reward_can_be_replaced():
    class Mine(Macro):
        period = 40
        choices: ClassVar = {"give_up": (False, True)}

        def features(self, view):
            return [view.tick, view.gold]

        def apply(self, view, choice):
            if choice["give_up"]:
                view.surrender()

        @staticmethod
        def reward(match, side):
            return match.tick

    env = MacroEnv(Mine, opponent="idle")
    assert env.reset(seed=0)[0].tolist() == [0, 400]
    assert env.step([0])[1:3] == (40, False)
    assert env.step([1])[4]["score"] == 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"period": 10}, "multiple of 4"),
        ({"features": lambda self, view: [0] * (1 + view.tick)}, "gave 1 numbers, and now 193"),
        ({"features": lambda self, view: [float("nan")]}, "NaN"),
        ({"allows": lambda self, view, name, option: name != "halls"}, "leave an option"),
    ],
)
def test_a_faulty_subclass_is_told_so(changes, message):
    def play():
        env = MacroEnv(type("Faulty", (Macro,), changes), opponent="idle")
        env.reset()
        env.step(action())

    with pytest.raises(ArenaError, match=message):
        play()


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_features_are_read_once_a_step_whatever_the_other_games_do(mode):
    class Counting(Macro):
        period, reads = 4, 0
        choices: ClassVar = {"give_up": (False, True)}

        def features(self, view):
            self.reads += 1
            return [self.reads]

        def apply(self, view, choice):
            if choice["give_up"]:
                view.surrender()

    env = MacroVectorEnv(2, Counting, autoreset_mode=mode, opponent="idle", map="random-open-32")
    env.reset(seed=0)
    for step in range(1, 5):
        observations, _, terminated, *_ = env.step([[0], [1]])
        if mode == AutoresetMode.DISABLED:
            observations, _ = env.reset(options={"reset_mask": terminated})
        assert observations[0, 0] == 1 + step

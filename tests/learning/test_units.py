import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from core_ext.tinyhold.unit_arrays import Buffers
from core_ext.tinyhold.unit_orders import give_orders
from core_ext.tinyhold.unit_rows import Rows
from orchestrator.tinyhold import Match
from orchestrator.tinyhold.env import (
    COLUMNS,
    GAME,
    ORDER_NAMES,
    ORDERS,
    PHASE_NAMES,
    PLANES,
    TARGETING,
    TYPE_NAMES,
    UnitsBot,
    UnitsParallelEnv,
)

ROWS = 150


def observe(view, rows=None, count=ROWS):
    buffers = Buffers(1, count, (view.height, view.width))
    buffers.write([rows or Rows(view, count)])
    return {name: array[0] for name, array in buffers.arrays.items()}


def positions():
    """Moments of two games with work, building, fights and monks in them."""
    for seed in (1, 2):
        match = Match("random-open-40", seed, bots=["expert:luxuries_at=5", "expert:wave=8"])
        while match.step(388).outcome is None and match.tick < 12_000:
            yield match


def turner(view):
    is_turned = view.home[::-1] > view.enemy_homes[0][::-1]
    return lambda x, y: (view.width - x, view.height - y) if is_turned else (x, y)


def expected_row(view, entity):
    """From the public view alone. The target's row is checked apart."""
    turn, row = turner(view), {"present": 1, "type": TYPE_NAMES.index(entity.type)}
    target = view.entity(entity.target_id)
    places = {
        "": (entity.x / 256, entity.y / 256),
        "target_": target and (target.x / 256, target.y / 256),
        "goal_": entity.goal and np.add(entity.goal, 0.5).tolist(),
        "destination_": entity.destination and np.add(entity.destination, 0.5).tolist(),
    }
    for prefix, place in places.items():
        row[f"{prefix}x"], row[f"{prefix}y"] = turn(*place) if place else (-1, -1)
    for name, value, names in (
        ("order", entity.order, ORDER_NAMES),
        ("phase", entity.phase, PHASE_NAMES),
        ("gathering", entity.gathering, TYPE_NAMES),
        ("training", next(iter(entity.queue), None), TYPE_NAMES),
    ):
        row[name] = -1 if value is None else names.index(value)
    row["gold"], row["wood"] = entity.carrying or (0, 0)
    row |= {f"queued_{name}": entity.queue.count(name) for name in TYPE_NAMES[:5]}
    row["target"] = 0
    return tuple(float(row[name] if name in row else getattr(entity, name)) for name in COLUMNS)


def test_every_row_is_what_the_view_shows():
    seen = np.zeros(len(COLUMNS), bool)
    for match in positions():
        view = match.view(match.tick // 388 % 2)
        table = observe(view)["entities"]
        seen |= (table > 0).any(axis=0)
        targets = table[:, COLUMNS.index("target")].astype(int)
        aiming = (targets >= 0) & (table[:, 0] > 0)
        assert (table[targets[aiming], 2:4] == table[aiming, 11:13]).all()
        table[:, COLUMNS.index("target")] = 0
        parts = np.split(table, [ROWS, 2 * ROWS])
        for part, entities in zip(parts, (view.own(), view.enemies(), view.mines()), strict=True):
            rows = sorted(map(tuple, part[part.any(axis=1)].tolist()))
            assert rows == sorted(expected_row(view, entity) for entity in entities)
    assert seen.sum() >= len(COLUMNS) - 2


def test_the_planes_and_the_players_are_what_the_view_shows():
    match = Match("random-forest-48", 3, bots=["economy", "rush"]).step(2000)
    for slot in (0, 1):
        view, observation = match.view(slot), observe(match.view(slot))
        way = -1 if turner(view)(0, 0) != (0, 0) else 1
        planes = dict(zip(PLANES, observation["planes"][:, ::way, ::way], strict=True))
        assert (planes["passable"] == view.passable_grid()).all()
        assert (planes["buildable"] == match.arrays().buildable).all()
        assert planes["wood"].sum() == sum(tree.amount for tree in view.trees())
        assert planes["gold"].sum() == 9 * sum(mine.amount for mine in view.mines())
        assert planes["own"][view.home[::-1]] == TYPE_NAMES.index("castle") + 1
        assert planes["enemy"][view.enemy_homes[0][::-1]] == TYPE_NAMES.index("castle") + 1
        game, other = dict(zip(GAME, observation["game"], strict=True)), match.view(1 - slot)
        assert (game["tick"], game["gold"], game["pop_cap"]) == (2000, view.gold, view.pop_cap)
        assert (game["enemy_wood"], game["enemy_pop"]) == (other.wood, other.pop)


def test_nothing_hidden_shows():
    """A fork holds only what the protocol carries, so it must look the same."""
    for match in positions():
        match = match.clone()
        before = observe(match.view(0))
        match.view(1).stop(match.view(1).own("unit"))  # a waiting command is hidden too
        real, fork = observe(match.view(0)), observe(Match.from_view(match.view(0)).view(0))
        assert data_equivalence(before, real, exact=True)
        assert data_equivalence(real, fork, exact=True)


def random_actions(observation, random):
    actions = random.integers([len(ORDERS), len(observation["entities"]), 24, 24], size=(40, 4))
    actions[:, 0] = (random.random((40, len(ORDERS))) * observation["order_mask"]).argmax(1)
    for order, mask in zip(TARGETING, observation["target_mask"], strict=True):
        target = (random.random(len(mask)) * mask).argmax()
        actions[actions[:, 0] == ORDERS.index(order), 1] = target
    actions[random.random(40) < 0.9, 0] = 0
    return actions


@pytest.mark.parametrize("seed", range(4))
def test_both_sides_see_the_same_while_they_act_alike(seed):
    env, random = UnitsParallelEnv(map="random-forest-64", rows=40, planes=True), rng(seed)
    observations, _ = env.reset(seed=seed)
    for _ in range(40):
        first, second = observations.values()
        assert data_equivalence(first, second, exact=True)
        observations, rewards, *_ = env.step(
            dict.fromkeys(env.agents, random_actions(first, random))
        )
        assert rewards["player_0"] == rewards["player_1"]
    assert env.match.engine.record(0)


def rng(seed):
    return np.random.default_rng(seed)


@pytest.fixture(params=[0, 1])
def stage(request):
    """A side with one of everything, and a function that gives one order and takes a turn."""
    match, slot = Match("random-open-48", 1), request.param
    view = match.view(slot)
    match.set_resources(slot, 5000, 5000)
    near = view.own("pawn")[0].tile
    for kind, owner in (("monk", slot), ("archer", slot), ("monk", 1 - slot)):
        match.place(kind, owner, near, hp=20)
    match.place("farm", slot, view.find_site("farm", view.home), hp=100)
    rows = Rows(view, ROWS)

    def give(kind, order, target=None, tile=(20, 20)):
        table = observe(view, rows)["entities"]

        def row_of(name):
            first = ROWS if name.startswith("enemy ") else 0
            is_it = table[first:, :2] == (1, TYPE_NAMES.index(name.split()[-1]))
            return first + is_it.all(axis=1).argmax()

        actions = np.zeros((1, ROWS, 4), np.int64)
        actions[0, row_of(kind)] = ORDERS.index(order), row_of(target or kind), *tile
        give_orders([rows], actions)
        commands = match.engine.clone().take_commands(slot)
        match.step(4)
        return [command["kind"] for command in commands]

    return view, give


def test_each_order_becomes_its_command(stage):
    view, give = stage
    for order in ("stop", "hold", "move", "attack-move"):
        assert give("archer", order) == [order]
    assert turner(view)(*np.add(view.own("archer")[0].goal, 0.5)) == (20.5, 20.5)
    assert give("archer", "attack", "enemy monk") == ["attack"]
    assert give("archer", "follow", "enemy monk") == ["follow"]
    assert give("monk", "heal", "archer") == ["heal"]
    assert give("pawn", "repair", "farm") == ["repair"]
    for order, target, deposit in (("gather", "goldmine", "goldmine"), ("cut", None, "tree")):
        assert give("pawn", order, target) == ["gather"]
        assert [pawn.gathering for pawn in view.own("pawn") if pawn.gathering] == [deposit]
    assert give("pawn", "build-tower") == ["build"]
    assert give("pawn", "repair", "tower") == ["build"]
    assert view.count("tower") == 1
    assert give("castle", "train-pawn") == ["train"]
    assert give("castle", "cancel-train") == ["cancel-train"]
    assert give("castle", "rally") == ["rally"]
    assert give("castle", "clear-rally") == ["rally-clear"]


def test_what_the_masks_rule_out_is_not_sent(stage):
    _, give = stage
    for order in (
        ("monk", "attack", "enemy monk"),
        ("archer", "attack", "monk"),
        ("monk", "heal", "enemy monk"),
        ("archer", "build-farm"),
        ("pawn", "return"),
        ("pawn", "repair", "castle"),
        ("pawn", "gather", "farm"),
        ("castle", "train-archer"),
        ("castle", "move"),
        ("farm", "rally"),
    ):
        assert give(*order) == []


def test_an_actor_keeps_its_row_and_those_without_one_are_counted():
    match = Match("blank")
    view = match.view(0)
    rows = Rows(view, 3)
    first, *_ = [match.place("archer", 0, (10 + n, 10), hp=10 + n) for n in range(3)]
    seen = observe(view, rows, 3)
    assert seen["entities"][1:3, 4].tolist() == [10, 11]
    assert seen["game"][GAME.index("omitted")] == 1
    match.remove(first)
    seen = observe(view, rows, 3)
    assert seen["entities"][1:3, 4].tolist() == [12, 11]
    assert seen["game"][GAME.index("omitted")] == 0


@pytest.mark.parametrize("online", [False, True])
def test_a_policy_plays_the_same_game_as_a_bot(online):
    class Player(UnitsBot):
        rows, random = 40, rng(0)

        def act(self, observation):
            return random_actions(observation, self.random)

    options = {"map": "random-open-32", "max_ticks": 1600, "online": online}
    env = gymnasium.make("TinyHold/Units-v0", opponent="rush", rows=40, side=1, **options)
    (observation, info), random = env.reset(options={"game_seed": 4}), rng(0)
    while not info:
        observation, *_, info = env.step(random_actions(observation, random))
    match = Match(seed=4, bots=["rush", Player()], **options).play()
    assert match.state_hash == env.unwrapped.match.state_hash
    assert match.engine.totals(1)["rejected_commands"] == 0


@pytest.mark.parametrize("rows", [1, 30])
@pytest.mark.parametrize(
    "options", [{"map": ["random-open-32", "random-forest-40"]}, {"drill": "fight"}]
)
def test_wild_actions_keep_every_observation_in_its_space(rows, options):
    env, random = UnitsParallelEnv(rows=rows, planes=True, **options), rng(rows)
    tiles = [-(2**63), -(2**32), -1, 0, 9, 31, 32, 2**31, 2**32 + 5, 2**63 - 1]
    for step in range(600):
        if step % 150 == 0 or not env.agents:
            env.reset(seed=step)
        actions = random.integers([len(ORDERS), 2 * rows + 32, 1, 1], size=(2, rows, 4))
        actions[..., 2:] = random.choice(tiles, (2, rows, 2))
        observations, *_ = env.step(dict(zip(env.agents, actions, strict=True)))
        assert all(env.observation_space(agent).contains(o) for agent, o in observations.items())

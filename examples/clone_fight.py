"""Clones `master`'s fighting from its stored drills. It needs torch to learn, but not to play.

`python examples/clone_fight.py` writes clone.npz, after which this file is an ordinary bot. Every
soldier looks at its nearest enemies through one small network, and attacks, holds or steps away.
"""

from functools import partial

import numpy as np

from orchestrator.tinyhold.env import COLUMNS, ORDER_NAMES, ORDERS, TYPE_NAMES, UnitsBot

WEIGHTS = "clone.npz"
ROWS, FOES, WIDTH = 48, 8, 48  # for each side; that a soldier looks at; of a hidden layer
GAMES, EPOCHS = 200, 3
SOLDIERS = [TYPE_NAMES.index(name) for name in ("warrior", "spearman", "archer")]
ATTACK, HOLD, MOVE = CHOICES = [ORDERS.index(name) for name in ("attack", "hold", "move")]
REACH = 4.6  # tiles, within which an archer can shoot


def column(entities, name):
    return entities[..., COLUMNS.index(name)]


def look(entities):
    """For each own soldier of each step: its place, its foes' rows and directions, and features."""
    is_soldier = (column(entities, "present") > 0) & np.isin(column(entities, "type"), SOLDIERS)
    step, row = is_soldier[:, :ROWS].nonzero()
    places = column(entities, "x") + 1j * column(entities, "y")
    ways = places[step, ROWS : 2 * ROWS] - places[step, row, None]
    tiles = np.where(is_soldier[step, ROWS : 2 * ROWS], abs(ways), 20).clip(0.01, 20)
    could_shoot = np.zeros((len(entities), ROWS), np.float32)
    np.add.at(could_shoot, step, tiles < REACH)
    nearest = tiles.argsort(axis=1)[:, :FOES]
    ways, tiles = (np.take_along_axis(array, nearest, axis=1) for array in (ways, tiles))
    me, foes = entities[step, row, None], entities[step[:, None], ROWS + nearest]
    is_after_me = column(foes, "target") == row[:, None]
    features = [tiles / 8, (tiles - REACH).clip(-0.5, 0.5) * 2, (tiles - 1).clip(0, 1), is_after_me]
    features += [column(me, "target") == ROWS + nearest, is_after_me.sum(axis=1, keepdims=True) / 2]
    features += [could_shoot[step[:, None], nearest] / 4, tiles - tiles[:, :1] < 0.01]
    for unit in (me, foes):
        wait, aim = column(unit, "cooldown"), column(unit, "aim_left")
        features += [column(unit, "type") == kind for kind in SOLDIERS]
        features += [column(unit, "hp") / 40, column(unit, "walking"), wait / 20, aim / 10]
        features += [np.maximum(wait, aim) <= 4, wait - aim >= 3]
    features = np.stack(np.broadcast_arrays(*features), axis=-1, dtype=np.float32)
    return (step, row), ROWS + nearest, ways / (abs(ways) + 0.01), features


def think(weights, features):
    """The merit of each choice and of each target, and how strongly each foe draws the soldier."""
    first, first_bias, second, second_bias, about_foes, third, third_bias, about_choices = weights
    hidden = (features @ first + first_bias).clip(0)
    hidden = (hidden @ second + second_bias).clip(0)
    merits, pulls = (hidden @ about_foes[:, 0], hidden @ about_foes[:, 1])
    choices = (hidden.mean(1) @ third + third_bias).clip(0) @ about_choices
    return choices, merits, pulls


class Clone(UnitsBot):
    rows = ROWS
    data = (WEIGHTS,)

    def on_start(self, view):
        super().on_start(view)
        self.weights = list(np.load(WEIGHTS).values())

    def act(self, observation):
        entities = observation["entities"]
        (_, row), foes, directions, features = look(entities[None])
        choices, merits, pulls = think(self.weights, features)
        own, way = entities[row], (pulls * directions).sum(axis=1)
        goal = column(own, "x") + 1j * column(own, "y") + 2.3 * way / (abs(way) + 1e-6)
        order = np.take(CHOICES, choices.argmax(axis=1))
        target = foes[np.arange(len(row)), merits.argmax(axis=1)]
        is_attacking = column(own, "order") == ORDER_NAMES.index("attack")
        is_at_it = (order == ATTACK) & is_attacking & (column(own, "target") == target)
        is_at_it |= (order == HOLD) & (column(own, "walking") == 0)
        actions = np.zeros((ROWS, 4), int)
        actions[row] = np.column_stack([order * ~is_at_it, target, goal.real, goal.imag])
        return actions


def lessons(observations, actions):
    """The features of one fight, and for each the order that the soldier is then carrying out."""
    steps = np.arange(len(actions))[:, None]
    last_order = np.maximum.accumulate(np.where(actions[..., 0] > 0, steps, 0))
    soldiers, foes, directions, features = look(entities := observations["entities"])
    order, target, x, y = actions[last_order, np.arange(ROWS)][soldiers].T
    own = entities[soldiers]
    way = x + 0.5 - column(own, "x") + 1j * (y + 0.5 - column(own, "y"))
    is_target = foes == target[:, None]
    known = np.isin(order, (HOLD, MOVE)) | ((order == ATTACK) & is_target.any(axis=1))
    choice = (order[:, None] == CHOICES).argmax(axis=1)
    lesson = features, directions, choice, is_target.argmax(axis=1), way / (abs(way) + 0.01)
    return [array[known] for array in lesson]


def learn(run):
    import torch
    from torch.nn.functional import cross_entropy

    from orchestrator.tinyhold.env import demonstrations

    shown = demonstrations(run, "master", rows=ROWS)
    fights = [lessons(*batch) for batch in shown]
    data = [torch.from_numpy(np.concatenate(parts)) for parts in zip(*fights, strict=True)]
    print(f"{len(data[0]):,} lessons; {shown.inexpressible:.1%} of the orders had no action")
    torch.manual_seed(1)
    torch.set_num_threads(1)
    layer = (WIDTH, WIDTH), (WIDTH,)
    shapes = (data[0].shape[-1], WIDTH), (WIDTH,), *layer, (WIDTH, 2), *layer, (WIDTH, 3)
    weights = [(torch.randn(shape) / shape[0] ** 0.5).requires_grad_() for shape in shapes]
    optimizer = torch.optim.Adam(weights)
    batches = [batch for _ in range(EPOCHS) for batch in torch.randperm(len(data[0])).split(256)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, len(batches))
    for batch in batches:
        features, directions, choice, target, way = (array[batch] for array in data)
        choices, merits, pulls = think(weights, features)
        loss = cross_entropy(choices, choice, reduction="none")
        loss = loss + (choice == 0) * cross_entropy(merits, target, reduction="none")
        loss = loss + (choice == 2) * ((pulls * directions).sum(1) - way).abs() ** 2
        optimizer.zero_grad()
        loss.mean().backward()
        optimizer.step()
        schedule.step()
    np.savez(WEIGHTS, *(array.detach().numpy() for array in weights))


def main(games=GAMES, test_games=100, **options):
    """Returns the clone's mean score against `expert`, on seeds that it has not learned from."""
    import orchestrator

    play = partial(orchestrator.run, drill="fight", **options)
    learn(play("master,expert", seeds=games // 2))
    test = play([__file__, "expert"], seeds=test_games // 2, seed=10**6)
    scores = test.games["score_a"].where(test.games["bot_b"] == "expert", 1 - test.games["score_a"])
    return scores.mean()


if __name__ == "__main__":
    print(f"Against expert, the clone scores {main():.0%} in the drill `fight`.")

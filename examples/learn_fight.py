"""Learns the drill `fight` through the Units environment, with CMA-ES and no torch.

Run it with `python examples/learn_fight.py`. Every soldier follows one small policy, which scores
each enemy as a target, and decides whether to attack the best one or to step away from the nearest.
"""

import gymnasium
import numpy as np
from cmaes import CMA

from orchestrator.tinyhold.env import COLUMNS, ORDERS, TYPE_NAMES

ROWS = 36  # for each side
PRESENT, TYPE, X, Y, HP, COOLDOWN = map(
    COLUMNS.index, ("present", "type", "x", "y", "hp", "cooldown")
)
PAWN, ARCHER, MONK = map(TYPE_NAMES.index, ("pawn", "archer", "monk"))
ATTACK, MOVE = ORDERS.index("attack"), ORDERS.index("move")
WEIGHTS = 13
CANDIDATES, GAMES_EACH, GENERATIONS = 16, 8, 16


def act(observation, weights):
    """The actions for many games, each of which has its own row of `weights`."""
    own, enemy = np.split(observation["entities"][:, : 2 * ROWS], 2, axis=1)
    own_soldiers, enemy_soldiers = (
        (side[..., PRESENT] > 0) & (side[..., TYPE] > PAWN) & (side[..., TYPE] < MONK)
        for side in (own, enemy)
    )
    game, row = own_soldiers.nonzero()
    unit, foes, is_foe = own[game, row], enemy[..., : HP + 1][game], enemy_soldiers[game]
    w = weights[game].T
    dx, dy = foes[..., X] - unit[:, X, None], foes[..., Y] - unit[:, Y, None]
    tiles = np.where(is_foe, np.sqrt(dx * dx + dy * dy), 99)
    is_archer, is_foe_archer = unit[:, TYPE] == ARCHER, foes[..., TYPE] == ARCHER

    about_foes = tiles / 4, tiles > 4.6, foes[..., HP] / 40, is_foe_archer
    merit = sum(weight[:, None] * feature for weight, feature in zip(w, about_foes, strict=False))
    target = np.where(is_foe, merit - tiles / 4, -np.inf).argmax(axis=1)

    nearest = np.arange(len(unit)), tiles.argmin(axis=1)
    gap, is_chased = tiles[nearest], ~is_foe_archer[nearest]
    wait, health = unit[:, COOLDOWN] / 30, unit[:, HP] / 40
    about_itself = 1, gap / 4, wait, health, is_archer, is_chased, is_archer * is_chased
    about_itself += is_archer * wait, is_chased * wait
    urge = sum(weight * feature for weight, feature in zip(w[4:], about_itself, strict=True))

    actions = np.zeros((*own.shape[:2], 4), np.int64)
    actions[game, row, 0] = np.where(urge > 0, MOVE, ATTACK)
    actions[game, row, 1] = ROWS + target
    actions[game, row, 2] = unit[:, X] - 2 * dx[nearest] / (gap + 0.01)
    actions[game, row, 3] = unit[:, Y] - 2 * dy[nearest] / (gap + 0.01)
    return actions


def play(weights, seeds):
    """The score of one game for each row of weights, against the drill's plain attack-move."""
    options = {"drill": "fight", "opponent": "idle", "rows": ROWS, "copy": False}
    env = gymnasium.make_vec("TinyHold/Units-v0", len(seeds), **options)
    observation, _ = env.reset(seed=list(seeds))
    scores, is_playing = np.zeros(len(seeds)), np.ones(len(seeds), bool)
    while is_playing.any():
        observation, rewards, terminated, *_ = env.step(act(observation, weights))
        scores += rewards * is_playing
        is_playing &= ~terminated
    return scores


def learn(generations=GENERATIONS):
    search = CMA(np.zeros(WEIGHTS), 1.0, population_size=CANDIDATES, seed=1)
    for generation in range(generations):
        candidates = np.array([search.ask() for _ in range(CANDIDATES)])
        seeds = [generation * GAMES_EACH + game for game in range(GAMES_EACH)] * CANDIDATES
        scores = play(candidates.repeat(GAMES_EACH, axis=0), seeds).reshape(CANDIDATES, -1)
        search.tell(list(zip(candidates, -scores.mean(axis=1), strict=True)))
        print(f"generation {generation + 1}: {scores.mean():.0%}")
    return search.mean


def rate(weights, games=200):
    return play(np.tile(weights, (games, 1)), range(10**6, 10**6 + games))


if __name__ == "__main__":
    scores = rate(learn())
    print(
        f"Against attack-move, it scores {scores.mean():.0%} in {len(scores)} new fights, "
        f"and leads in {(scores > 0.5).mean():.0%} of them."
    )

"""Fit TinyHold's chance to win, in about five minutes: `python -m benchmarks.fit_chance`."""

import random
from collections.abc import Iterable
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.lineup import SERIOUS_BOTS
from benchmarks.planted import PLANTS, Recorded, play
from core_ext.tinyhold.survey import survey
from orchestrator.tinyhold.explaining.chance import WEIGHTS, Network, features_of
from orchestrator.tinyhold.explaining.ledger import Floats, Ledger
from orchestrator.tinyhold.setups import engine_for
from orchestrator.tournament.bots.in_process import new_bot

GAMES = 10_000
# `master` and the starter bot are left out, so that the benchmark has bots to test on.
ODD_BOTS = ("tower-rush", "tower-rush", "worker-rush", "random")
MAPS = ("random-forest-96",) * 4 + ("random-open-96", "random-forest-64", "random-open-48")
EVERY = 10  # counts, since neighbouring moments say the same
MAX_MOMENTS = 60  # of one game, so that a long stalemate does not outweigh the others
HIDDEN, EPOCHS, BATCH, DECAY = 24, 14, 512, 2e-4


def training_game(seed: int) -> Recorded:
    """Half have the six bots as they are. The rest have other bots, parameters or faults."""
    chance = random.Random(seed)

    def varied(name: str) -> str:
        settings = [
            f"{key}={type(p.default)(chance.triangular(p.low, p.high, p.default))}"
            for key, p in new_bot("tinyhold", name).parameters().items()
        ]
        return f"{name}:{','.join(settings)}" if settings and chance.random() < 0.5 else name

    a, b = chance.choices(SERIOUS_BOTS, k=2)
    plant = None
    if (kind := chance.random()) < 0.12:
        a, b = varied(chance.choice(ODD_BOTS)), varied(b)
    elif kind < 0.5:
        a, b = varied(a), varied(b)
        plant = chance.choice(chance.choice(list(PLANTS.values())))
        plant = plant if chance.random() < 0.2 else None
    return play((a, b), seed, plant, chance.choice(MAPS), teams=chance.random() < 0.04)


def ledger_of(game: Recorded) -> Ledger:
    conditions = game.setup.conditions
    counted = survey(engine_for(game.setup, game.commands), game.ticks)
    return Ledger(*counted, conditions.rules, 1 + conditions.teams)


def examples(games: Iterable[tuple[Ledger, float]]) -> tuple[Floats, Floats]:
    features, scores = [], []
    for number, (ledger, score) in enumerate(games):
        every = max(EVERY, len(ledger.ticks) // MAX_MOMENTS)
        features.append(features_of(ledger)[number % every :: every].astype(np.float32))
        scores.append(np.full(len(features[-1]), score, np.float32))
    return np.concatenate(features), np.concatenate(scores)


def fit(features: Floats, scores: Floats) -> Network:
    """Minimise the cross-entropy with Adam."""
    chance, size = np.random.default_rng(0), features.shape[-1]
    shapes = (size, HIDDEN), (size, HIDDEN), HIDDEN, HIDDEN, size
    network = Network(*(chance.normal(0, 0.05, shape) for shape in shapes))
    means, squares = ([np.zeros_like(part) for part in network] for _ in range(2))
    steps = EPOCHS * len(scores) // BATCH
    for step in range(steps):
        batch = chance.integers(len(scores), size=BATCH)
        rate = 0.01 * min(step / 200, 1 - step / steps)
        slopes = _slopes(network, features[batch], scores[batch])
        for part, slope, mean, square in zip(network, slopes, means, squares, strict=True):
            slope += DECAY * part
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            part -= rate * mean / (np.sqrt(square) + 1e-8)
    return network


def _slopes(network: Network, features: Floats, scores: Floats) -> Network:
    hidden = network.hidden(features)
    error = (network.chance(features, hidden) - scores) / len(scores)
    signed = np.stack([error, -error], 1)[..., None]
    inner = signed * network.out * (1 - hidden**2)
    flat = features.reshape(-1, features.shape[-1]).T
    return Network(
        own=flat @ inner.reshape(-1, HIDDEN),
        other=flat @ inner[:, ::-1].reshape(-1, HIDDEN),
        bias=inner.sum((0, 1)),
        out=(signed * hidden).sum((0, 1)),
        direct=flat @ signed.ravel(),
    )


def save(network: Network) -> None:
    parts = {name: part.astype(float).round(4).tolist() for name, part in network._asdict().items()}
    Path(str(WEIGHTS)).write_bytes(msgspec.json.encode(parts) + b"\n")


if __name__ == "__main__":
    played = map(training_game, range(GAMES))
    save(fit(*examples((ledger_of(game), game.score_a) for game in played)))

"""Finds bots that beat each other in a circle, for which a single rating is misleading."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components
from scipy.special import expit, logsumexp, ndtri, softmax

from orchestrator.analysis.logistic import ELO_PER_LOGIT
from orchestrator.analysis.results import Floats

MAX_CYCLES = 5


@dataclass(frozen=True)
class Circle:
    cycles: list[tuple[str, ...]]  # each bot beats the next, and the last beats the first
    mixture: dict[str, float]  # the Nash mixture of the pool, largest share first


def find_circles(
    table: pd.DataFrame, scores: pd.DataFrame, observations: pd.DataFrame
) -> list[Circle]:
    circles = []
    for _, pool in table.groupby("pool"):
        bots, elo = list(pool["bot"]), pool["elo"].to_numpy()
        edge = scores.loc[bots, bots].to_numpy() - 0.5
        certainty = np.nan_to_num(2 * edge * np.sqrt(observations.loc[bots, bots].to_numpy()))
        if cycles := _cycles(certainty):
            predicted = expit((elo[:, None] - elo) / ELO_PER_LOGIT) - 0.5
            shares = nash_mixture(np.where(np.isnan(edge), predicted, edge))
            circles.append(
                Circle(
                    [tuple(bots[bot] for bot in cycle) for cycle in cycles],
                    {bots[bot]: float(shares[bot]) for bot in np.argsort(-shares.round(4))},
                )
            )
    return circles


def nash_mixture(payoff: Floats) -> Floats:
    """The maximum-entropy Nash equilibrium, which gives identical strategies equal shares."""
    from scipy.optimize import minimize

    def dual(prices: Floats) -> tuple[float, Floats]:
        gains = payoff @ prices
        return float(logsumexp(gains)), softmax(gains) @ payoff

    prices = minimize(
        dual,
        np.zeros(len(payoff)),
        jac=True,
        method="L-BFGS-B",
        bounds=[(0, None)] * len(payoff),
        options={"ftol": 0, "gtol": 1e-7, "maxiter": 2000},
    ).x
    return np.asarray(softmax(payoff @ prices))


def _cycles(certainty: Floats) -> list[list[int]]:
    """The shortest cycles through the most significant upsets. Bots are numbered by rank."""
    # With more bots, more cycles arise by chance, so each win must be more significant.
    beats = certainty > -ndtri(min(0.025, 0.25 / len(certainty)))
    graph = sparse.csr_array(beats.astype(float))
    circle = connected_components(graph, connection="strong")[1]
    upsets = np.argwhere(np.tril(beats) & (circle[:, None] == circle))
    cycles: dict[frozenset[int], list[int]] = {}
    for winner, loser in sorted(upsets, key=lambda upset: -certainty[upset[0], upset[1]]):
        beaten_by = breadth_first_order(graph, loser)[1]
        cycle = [int(winner)]
        while cycle[0] != loser:
            cycle.insert(0, int(beaten_by[cycle[0]]))
        cycles.setdefault(frozenset(cycle), cycle)
        if len(cycles) == MAX_CYCLES:
            break
    return list(cycles.values())

"""Which parameters matter: an additive model of the candidates' scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from orchestrator.analysis.results import Floats

DEGREE = 3  # enough for a peak, or a slope that levels off
SIGNIFICANCE = 0.01
MIN_FREEDOM = 10
CURVE_POINTS = 50


class Influence(NamedTuple):
    """Scores are shares of the points, measured from the candidates' mean."""

    swing: float  # between the best and worst of the values that were commonly tried
    clear: bool  # the effect is statistically significant
    curve: tuple[Floats, Floats]  # values, and the model's scores for them
    partial: Floats  # each candidate's score, less what the other parameters explain


def influences(trials: pd.DataFrame, settings: pd.DataFrame) -> dict[str, Influence]:
    """Empty if there are too few candidates. Each is compared only within its generation."""
    generation = trials["generation"].to_numpy()
    weight = np.sqrt(trials["games"].to_numpy(float))

    def within(columns: Floats) -> Floats:
        frame = pd.DataFrame(columns)
        return (frame - frame.groupby(generation).transform("mean")).to_numpy(float)

    tried = {str(name): settings[name].to_numpy(float) for name in settings}
    terms = {name: within(_terms(x, x)) * weight[:, None] for name, x in tried.items()}
    score = within(trials[["score"]].to_numpy(float))[:, 0] * weight
    coefficients, residuals, rank = _fit(list(terms.values()), score)
    freedom = len(score) - len(set(generation)) - rank
    if freedom < MIN_FREEDOM:
        return {}

    found, unexplained = {}, float(residuals @ residuals)
    for (name, x), own in zip(tried.items(), np.split(coefficients, len(tried)), strict=True):
        _, without, lesser = _fit([t for other, t in terms.items() if other != name], score)
        explained, clear = float(without @ without) - unexplained, False
        if rank > lesser and explained > 1e-9:
            ratio = explained / (rank - lesser) / max(unexplained / freedom, 1e-12)
            clear = bool(fdtrc(rank - lesser, freedom, ratio) < SIGNIFICANCE)
        common = np.unique(np.quantile(x, np.linspace(0.02, 0.98, CURVE_POINTS), method="nearest"))
        effect, curve = _terms(x, x) @ own, _terms(common, x) @ own
        found[name] = Influence(
            float(np.ptp(curve)),
            clear,
            (common, curve - effect.mean()),
            effect - effect.mean() + residuals / weight,
        )
    return found


def _terms(values: Floats, tried: Floats) -> Floats:
    scaled = (values - tried.mean()) / (tried.std() or 1)
    return np.asarray(scaled[:, None] ** np.arange(1, DEGREE + 1))


def _fit(terms: Sequence[Floats], score: Floats) -> tuple[Floats, Floats, int]:
    design = np.hstack([np.empty((len(score), 0)), *terms])
    coefficients, _, rank, _ = np.linalg.lstsq(design, score, rcond=1e-9)
    return np.asarray(coefficients, float), score - design @ coefficients, int(rank)

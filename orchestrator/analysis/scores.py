"""Who won, from a results file's one score column or its two."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from orchestrator.analysis.cells import each
from orchestrator.analysis.results import Flags, Floats
from orchestrator.errors import ArenaError

UNFINISHED = "*"  # as in PGN
GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
SPELLED = {
    **dict.fromkeys(("1-0", "true"), 1.0),
    **dict.fromkeys(("1/2-1/2", "½-½", "1/2", "½"), 0.5),
    **dict.fromkeys(("0-1", "false"), 0.0),
}


def unfinished(games: pd.DataFrame) -> Flags:
    marks = [games[name] == UNFINISHED for name in ("score_a", "score_b") if name in games]
    return np.asarray(np.any(marks, axis=0), bool)


def read_scores(games: pd.DataFrame) -> Floats:
    """1, 0.5 or 0 for `bot_a`, from the cells of finished games."""
    if "score_b" in games:
        sides = games["score_a"], games["score_b"]
        lead = _points(sides[0]) - _points(sides[1])
        _refuse_thousands(sides)
        return np.asarray((np.sign(lead) + 1) / 2, float)
    scores = each(games["score_a"], _number).to_numpy(float)
    _refuse(
        games["score_a"][~np.isin(scores, (0, 0.5, 1))],
        "it must be 1, 0.5 or 0, or * for an unfinished game. If each side has a score and the "
        "higher wins, name both with --columns score_a=HEADING,score_b=HEADING.",
    )
    return scores


def _points(cells: pd.Series) -> Floats:
    points = each(cells, _number).to_numpy(float)
    _refuse(cells[~np.isfinite(points)], "it must be a number, or * for an unfinished game.")
    return points


def _refuse_thousands(sides: Sequence[pd.Series]) -> None:
    """Refuse a score such as 1,250, whose comma may separate thousands or decimals.

    1.250 is refused too, if the other scores have no decimal point.
    """
    texts = {text for cells in sides for text in cells.unique()}
    doubtful = set(filter(GROUPED.fullmatch, texts))
    others = texts - doubtful
    if not others or any("." in text for text in others):
        doubtful = {text for text in doubtful if "," in text}
    for cells in sides:
        _refuse(
            cells[cells.isin(doubtful)],
            "that may be thousands or decimals. Write it like 1250, or like 1.2500.",
        )


def _refuse(wrong: pd.Series, why: str) -> None:
    if len(wrong):
        place = f"{wrong.index.name} {wrong.index[0]}"
        raise ArenaError(f"{place} has the {wrong.name} {wrong.iloc[0]!r}; {why}")


def _number(text: str) -> float:
    number = text.replace(",", ".").replace(" ", "")
    try:
        return float(number[:-1]) / 100 if number.endswith("%") else float(number)
    except ValueError:
        return SPELLED.get(number.lower(), math.nan)

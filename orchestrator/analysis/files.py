"""Reads results from a CSV or Parquet file, and writes ratings as CSV."""

from __future__ import annotations

import csv
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from orchestrator.analysis.cells import each, read_cells
from orchestrator.analysis.headings import Headings, plain
from orchestrator.analysis.results import OPTIONAL, OUTCOMES, REQUIRED
from orchestrator.analysis.scores import read_scores, unfinished
from orchestrator.errors import ArenaError
from orchestrator.text import counted, printable

OUR_HEADINGS = Headings()

Tell = Callable[[str], None]


def read_games(
    path: Path, headings: Headings = OUR_HEADINGS, tell: Tell = warnings.warn
) -> pd.DataFrame:
    """The columns that ratings use, from a CSV file, a Parquet file or a folder of those parts.

    `tell` is called with a warning about any data that is skipped.
    """
    try:
        return _games(read_cells(path, headings), lambda note: tell(printable(f"{path}: {note}")))
    except ArenaError as error:
        raise ArenaError(printable(f"{path}: {error}")) from None


def check_names(games: pd.DataFrame) -> None:
    """Refuse names that differ only by a likely typo, which would split one bot or map in two."""
    _check_spellings([*games["bot_a"].unique(), *games["bot_b"].unique()], "bot")
    if "map" in games:
        _check_spellings(games["map"].dropna().unique(), "map")


def write_csv(table: pd.DataFrame, path: Path, headings: Headings = OUR_HEADINGS) -> None:
    if path.is_file() and any(_holds_games(path, known) for known in {headings, OUR_HEADINGS}):
        raise ArenaError(f"--csv saves ratings, and would overwrite the games in {path}.")
    # A spreadsheet would run a name that starts like a formula, even in quotes.
    names = [re.sub(r"^(?=\s*[=+\-@])", "'", printable(bot)) for bot in table["bot"]]
    try:
        table.assign(bot=names).to_csv(
            path, index=False, quoting=csv.QUOTE_NONNUMERIC, encoding="utf-8-sig"
        )
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error}") from None


def _holds_games(path: Path, headings: Headings) -> bool:
    with suppress(ArenaError):
        return not read_cells(path, headings).empty
    return False


def _games(cells: pd.DataFrame, tell: Tell) -> pd.DataFrame:
    filled = np.any([cells[name] != "" for name in REQUIRED], axis=0)
    games = cells.loc[pd.Series(filled, cells.index, bool)]
    if len(skipped := games.index[unfinished(games)]):
        first = f"{skipped.name} {skipped[0]}".lower()
        tell(f"Skipped {counted(len(skipped), 'unfinished game')} (*), starting at {first}.")
        games = games.drop(skipped)
    for side in ("bot_a", "bot_b"):
        if len(nameless := games.index[games[side] == ""]):
            raise ArenaError(f"{nameless.name} {nameless[0]} has no {side}.")
    check_names(games)
    optional = {name: games[name].where(games[name] != "") for name in OPTIONAL if name in games}
    # An empty cell means an ordinary game, but a wholly empty column means that outcomes are
    # unknown.
    if "outcome" in games and optional["outcome"].notna().any():
        optional["outcome"] = _outcomes(games["outcome"], tell)
    if "seed" in games:
        seeds = each(games["seed"], _seed)
        optional["seed"] = seeds.astype("Int64" if seeds.cat.categories.dtype == int else object)
    return games[["bot_a", "bot_b"]].assign(score_a=read_scores(games), **optional)


def _outcomes(cells: pd.Series, tell: Tell) -> pd.Series:
    known = {plain(outcome): outcome for outcome in OUTCOMES}
    outcomes = each(cells, lambda text: known.get(plain(text), text))
    if len(unknown := outcomes[~outcomes.isin([*OUTCOMES, ""])]):
        tell(
            f"{unknown.index.name} {unknown.index[0]} has the outcome {unknown.iloc[0]!r}, "
            f"which is none of {', '.join(OUTCOMES)}."
        )
    return outcomes


def _seed(text: str) -> int | str | None:
    # pandas saves whole numbers as 7.0 if the column has a gap.
    whole = re.fullmatch(r"(-?\d{1,18})(\.0+)?", text)
    return int(whole[1]) if whole else text or None


def _check_spellings(names: Iterable[str], noun: str) -> None:
    spellings: dict[str, str] = {}
    for name in names:
        if any(unicodedata.category(character) == "Cc" for character in name):
            raise ArenaError(f"The name {name!r} holds a control character.")
        folded = " ".join(unicodedata.normalize("NFKC", name).casefold().rstrip(".").split())
        if (first := spellings.setdefault(folded, name)) != name:
            raise ArenaError(
                f"{first!r} and {name!r} look like one name. "
                f"Spell them alike if they are one {noun}, or rename one."
            )

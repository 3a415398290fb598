"""Results that come as a CSV or Parquet file, and ratings that leave as CSV."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from orchestrator.analysis.cells import each, read_cells
from orchestrator.analysis.headings import Headings
from orchestrator.analysis.results import OPTIONAL, REQUIRED
from orchestrator.analysis.scores import read_scores
from orchestrator.analysis.wording import printable
from orchestrator.errors import ArenaError

OUR_HEADINGS = Headings()


def read_games(path: Path, headings: Headings = OUR_HEADINGS) -> pd.DataFrame:
    """The columns that ratings use, from a CSV file, a Parquet file or a folder of those parts."""
    try:
        return _games(read_cells(path, headings))
    except ArenaError as error:
        raise ArenaError(printable(f"{path}: {error}")) from None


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


def _games(cells: pd.DataFrame) -> pd.DataFrame:
    filled = np.any([cells[name] != "" for name in REQUIRED], axis=0)
    games = cells.loc[pd.Series(filled, cells.index, bool)]
    for side in ("bot_a", "bot_b"):
        if len(nameless := games.index[games[side] == ""]):
            raise ArenaError(f"{nameless.name} {nameless[0]} has no {side}.")
    _check_names([*games["bot_a"].unique(), *games["bot_b"].unique()])
    optional = {name: games[name].where(games[name] != "") for name in OPTIONAL if name in games}
    if "outcome" in games:
        optional["outcome"] = each(games["outcome"], str.lower)
    if "seed" in games:
        seeds = each(games["seed"], _seed)
        optional["seed"] = seeds.astype("Int64" if seeds.cat.categories.dtype == int else object)
    return games[["bot_a", "bot_b"]].assign(score_a=read_scores(games), **optional)


def _seed(text: str) -> int | str | None:
    return int(text) if re.fullmatch(r"-?[0-9]{1,18}", text) else text or None


def _check_names(names: Sequence[str]) -> None:
    """A slip of the hand must not quietly make two bots of one."""
    spellings: dict[str, str] = {}
    for name in names:
        if any(unicodedata.category(character) == "Cc" for character in name):
            raise ArenaError(f"The name {name!r} holds a control character.")
        plain = " ".join(unicodedata.normalize("NFKC", name).casefold().rstrip(".").split())
        if (first := spellings.setdefault(plain, name)) != name:
            raise ArenaError(
                f"{first!r} and {name!r} look like one name. "
                "Spell them alike if they are one bot, or rename one."
            )

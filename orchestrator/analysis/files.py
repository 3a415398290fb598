"""Results that come as a CSV or Parquet file, and ratings that leave as CSV."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from orchestrator.analysis.results import OPTIONAL, REQUIRED
from orchestrator.analysis.wording import printable
from orchestrator.errors import ArenaError

MAX_TITLE_LINES = 100
SEPARATORS = ",;\t|"
REPETITIVE = [name for name in (*REQUIRED, *OPTIONAL) if name != "game_id"]
SPELLED_SCORES = {
    **dict.fromkeys(("1-0", "true"), 1.0),
    **dict.fromkeys(("1/2-1/2", "½-½", "1/2", "½"), 0.5),
    **dict.fromkeys(("0-1", "false"), 0.0),
}


def read_games(path: Path) -> pd.DataFrame:
    """The columns that ratings use, from a CSV file, a Parquet file or a folder of those parts."""
    try:
        if path.is_dir() or path.suffix.lower() in (".parquet", ".pq"):
            return _games(_parquet_cells(path), "Row")
        return _games(_csv_cells(path.read_text(encoding="utf-8-sig")), "Line")
    except UnicodeDecodeError:
        cause = 'It is not UTF-8 text. Save it as "CSV UTF-8", or as a .parquet file.'
    except (ArenaError, OSError, pa.ArrowException, csv.Error, pd.errors.ParserError) as error:
        cause = str(error).strip().removeprefix("Error tokenizing data. C error: ")
    raise ArenaError(printable(f"{path}: {cause}"))


def write_csv(table: pd.DataFrame, path: Path) -> None:
    if path.is_file() and _holds_games(path):
        raise ArenaError(f"--csv saves ratings, and would overwrite the games in {path}.")
    # A spreadsheet would run a name that starts like a formula, even in quotes.
    names = [re.sub(r"^(?=\s*[=+\-@])", "'", printable(bot)) for bot in table["bot"]]
    try:
        table.assign(bot=names).to_csv(
            path, index=False, quoting=csv.QUOTE_NONNUMERIC, encoding="utf-8-sig"
        )
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error}") from None


def _holds_games(path: Path) -> bool:
    try:
        return not read_games(path).empty
    except ArenaError:
        return False


def _find_columns(headings: Sequence[str]) -> dict[str, int]:
    """The place of each known column, however its heading is cased or spaced."""
    known = {name.replace("_", ""): name for name in (*REQUIRED, *OPTIONAL)}
    places: dict[str, int] = {}
    for place, heading in enumerate(headings):
        name = known.get(re.sub(r"[\W_]", "", heading.lower()))
        if name and places.setdefault(name, place) != place:
            raise ArenaError(f"There are two columns named {name}.")
    return places


def _require(columns: dict[str, int]) -> None:
    if missing := [name for name in REQUIRED if name not in columns]:
        raise ArenaError(
            f"There is no column {' or '.join(missing)}. "
            "Results need the columns bot_a, bot_b and score_a."
        )


def _games(cells: pd.DataFrame, row: str) -> pd.DataFrame:
    """From tidy text, whose index numbers what messages call a `row`."""
    filled = np.any([cells[name] != "" for name in REQUIRED], axis=0)
    games = cells.loc[pd.Series(filled, cells.index, bool)]
    for side in ("bot_a", "bot_b"):
        if len(nameless := games.index[games[side] == ""]):
            raise ArenaError(f"{row} {nameless[0]} has no {side}.")
    _check_names([*games["bot_a"].unique(), *games["bot_b"].unique()])
    scores = _each(games["score_a"], _score).astype(float)
    if len(wrong := games["score_a"][~scores.isin([0, 0.5, 1])]):
        raise ArenaError(
            f"{row} {wrong.index[0]} has the score_a {wrong.iloc[0]!r}; it must be 1, 0.5 or 0."
        )
    optional = {name: games[name].where(games[name] != "") for name in OPTIONAL if name in games}
    if "outcome" in games:
        optional["outcome"] = _each(games["outcome"], str.lower)
    if "seed" in games:
        seeds = _each(games["seed"], _seed)
        optional["seed"] = seeds.astype("Int64" if seeds.cat.categories.dtype == int else object)
    return games.assign(score_a=scores, **optional)


def _parquet_cells(path: Path) -> pd.DataFrame:
    dataset = pq.ParquetDataset(path)
    headings = dataset.schema.names
    columns = _find_columns(headings)
    _require(columns)
    table = dataset.read([headings[place] for place in columns.values()])
    texts = [column.cast(pa.string()).fill_null("") for column in table.columns]
    cells = pa.table(texts, list(columns)).to_pandas(categories=REPETITIVE)
    cells.index += 1
    return _tidied(cells)


def _csv_cells(text: str) -> pd.DataFrame:
    *top, rest = text.split("\n", MAX_TITLE_LINES)
    headers = [
        (number, separator, _find_columns(cells))
        for number, line in enumerate([*top, rest.partition("\n")[0]])
        for separator in SEPARATORS
        for cells in csv.reader([line], delimiter=separator, skipinitialspace=True)
    ]
    skipped, separator, columns = max(headers, key=lambda found: len(found[2].keys() & REQUIRED))
    _require(columns)
    # Blank lines stand in for the title and the header is read as a row, so that the parser counts
    # lines as an editor does and refuses a row with more cells than the header.
    body = "\n".join([""] * skipped + [*top[skipped:], rest])
    repetitive = {place: "category" for name, place in columns.items() if name in REPETITIVE}
    cells = pd.read_csv(
        io.BytesIO(body.encode()),
        sep=separator,
        header=None,
        skiprows=skipped,
        skip_blank_lines=False,
        skipinitialspace=True,
        na_filter=False,
        dtype=defaultdict(lambda: "object", repetitive),
    )
    cells.index += skipped + 1
    cells = _tidied(pd.DataFrame({name: cells[place] for name, place in columns.items()}))
    # Files that were joined end to end repeat their header.
    is_header = np.all([cells[name] == cells[name].iloc[0] for name in REQUIRED], axis=0)
    return cells.loc[pd.Series(~is_header, cells.index, bool)]


def _tidied(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.assign(**{name: _each(cells[name], _tidy) for name in REPETITIVE if name in cells})


def _each(cells: pd.Series, read: Callable[[str], object]) -> pd.Series:
    """Read each different text once."""
    numbers, texts = pd.factorize(cells)
    renumbered, values = pd.factorize(np.array([read(text) for text in texts.tolist()], object))
    read_cells = pd.Categorical.from_codes(renumbered[numbers], pd.Index(list(values)))
    return pd.Series(read_cells, cells.index)


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def _score(text: str) -> float:
    number = text.replace(",", ".").replace(" ", "")
    try:
        return float(number[:-1]) / 100 if number.endswith("%") else float(number)
    except ValueError:
        return SPELLED_SCORES.get(number.lower(), -1)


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

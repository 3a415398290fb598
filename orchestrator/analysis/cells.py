"""Reads a CSV or Parquet file of results as trimmed text, under the arena's column names."""

from __future__ import annotations

import codecs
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

from orchestrator.analysis.headings import COLUMNS, Headings
from orchestrator.analysis.results import REQUIRED
from orchestrator.errors import ArenaError

MAX_TITLE_LINES = 100
SEPARATORS = ",;\t|"
START_BYTES = 8192
OTHER_FORMATS = {  # by how their files start
    "JSON": rb'\s*(\[\s*[\[{]|\{\s*")',
    "PGN": rb'(?ms).*^\[(Event|White) "',
    "a SQLite database": rb"SQLite format 3\0",
    "a DuckDB database": rb"(?s).{8}DUCK\W",
    "a spreadsheet": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "Arrow or Feather": rb"ARROW1\0",
    "Parquet under another name than .parquet": rb"PAR1\x15",
    "HTML or XML": rb"(?i)\s*<(\?xml|!doctype|html)",
}
REPETITIVE = [name for name in COLUMNS if name != "game_id"]


def read_cells(path: Path, headings: Headings) -> pd.DataFrame:
    """The frame's index holds line or row numbers, and is named "Line" or "Row" for messages."""
    try:
        if path.is_dir() or path.suffix.lower() in (".parquet", ".pq"):
            return _parquet_cells(path, headings).rename_axis("Row")
        content = path.read_bytes()
        for name, pattern in OTHER_FORMATS.items():
            if re.match(pattern, content[:START_BYTES].removeprefix(codecs.BOM_UTF8)):
                raise ArenaError(
                    f"Results cannot be read from {name}. Name a run, or a CSV or Parquet file "
                    "with a row for each game."
                )
        return _csv_cells(
            io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read(), headings
        ).rename_axis("Line")
    except UnicodeDecodeError:
        cause = 'It is not UTF-8 text. Save it as "CSV UTF-8", or as a .parquet file.'
    except (OSError, pa.ArrowException, csv.Error, pd.errors.ParserError) as error:
        cause = str(error).strip().removeprefix("Error tokenizing data. C error: ")
    raise ArenaError(cause)


def each(cells: pd.Series, read: Callable[[str], object]) -> pd.Series:
    """Apply `read` to the cells, calling it only once for each distinct text."""
    numbers, texts = pd.factorize(cells)
    renumbered, values = pd.factorize(np.array([read(text) for text in texts.tolist()], object))
    read_cells = pd.Categorical.from_codes(renumbered[numbers], pd.Index(list(values)))
    return pd.Series(read_cells, cells.index)


def _parquet_cells(path: Path, headings: Headings) -> pd.DataFrame:
    dataset = pq.ParquetDataset(path)
    header = dataset.schema.names
    columns = headings.places(header)
    table = dataset.read([header[place] for place in columns.values()])
    texts = [column.cast(pa.string()).fill_null("") for column in table.columns]
    cells = pa.table(texts, list(columns)).to_pandas(categories=REPETITIVE)
    cells.index += 1
    return _tidied(cells)


def _csv_cells(text: str, headings: Headings) -> pd.DataFrame:
    *top, rest = text.split("\n", MAX_TITLE_LINES)
    skipped, separator, header = _find_header([*top, rest.partition("\n")[0]], headings)
    columns = headings.places(header)
    # Lines above the header are blanked rather than removed, so that the parser's line numbers
    # match an editor's. The header is read as a data row, so that the parser refuses any row that
    # has more cells.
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


def _find_header(lines: Sequence[str], headings: Headings) -> tuple[int, str, list[str]]:
    """Return the number of lines above the header, its separator and its cells."""
    readings = [
        (number, separator, cells)
        for number, line in enumerate(lines)
        for separator in SEPARATORS
        for cells in csv.reader([line], delimiter=separator, skipinitialspace=True)
    ]
    for reading in readings:
        if not headings.missing(reading[2]):
            return reading
    # No line has all the columns. Return the likeliest header, for the error message to show.
    return min(readings, key=lambda found: (len(headings.missing(found[2])), -_words(found[2])))


def _words(cells: Sequence[str]) -> int:
    return sum(any(map(str.isalpha, cell)) for cell in cells)


def _tidied(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.assign(**{name: each(cells[name], _tidy) for name in REPETITIVE if name in cells})


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())

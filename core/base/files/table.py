"""Delimited text (CSV, TSV and the like), as spreadsheets and agents write it.

Such a file may have a title above its header, units below it, and comments or totals
among its rows. All of those are left out.
"""

import csv
import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ..errors import FileError
from ..values import as_number

_SEPARATORS = "\t,;|"
# The header must be among this many lines at the top.
_HEADER_SEARCH_LINES = 20
_MAX_CELL_CHARACTERS = 2**24
_CAMEL_CASE_JOINT = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_TOTAL = re.compile(r"(grand |sub)?totals?:?", re.IGNORECASE)
_UNIT = re.compile(r"\D{0,4}|\(\D*\)")  # "GB", "(seconds)" or nothing

_THOUSANDS_AND_POINT = re.compile(r"[-+]?\d{1,3}(,\d{3})+\.\d+")  # 1,234.5
_THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")  # 1,234
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+(e[-+]?\d+)?", re.IGNORECASE)  # 0,25
_STARTS_LIKE_A_NUMBER = re.compile(r"[-+($€£~]*\s?\.?\d")  # ~0.25, or 25%


@dataclass(frozen=True)
class DelimitedTable:
    """The header and the data rows of a delimited file. Lines count from 1."""

    # Each as `column_name` gives it.
    columns: list[str]
    # The line on which each row starts, and its cells: not always one for each column.
    rows: list[tuple[int, list[str]]]
    separator: str
    header_line: int


@lru_cache(maxsize=4096)
def column_name(cell: str) -> str:
    """Normalise a header cell: "Val Loss", "val-loss" and "valLoss" are `val_loss`."""
    name = cell.strip().strip('"#').strip()
    name = _CAMEL_CASE_JOINT.sub("_", name)
    return re.sub(r"[\s-]+", "_", name).lower()


def _header_rank(line: str, separator: str, known: Collection[str]) -> tuple[int, int]:
    """Rank a line as the header: higher is likelier, and (0, 0) is impossible.

    The number of known names counts. Only where there are none does the width.
    """
    names = [column_name(cell) for cell in line.split(separator)]
    names = [name for name in names if name]
    if len(names) < 2 or any(as_number(name) is not None for name in names):
        return 0, 0
    known_count = sum(name in known for name in names)
    if known_count:
        return known_count, 0
    return 0, len(names)


def _find_header(lines: list[str], known: Collection[str]) -> tuple[int, str] | None:
    """The index and separator of the likeliest header. Of equals, the first wins."""
    best = None
    best_rank = (0, 0)
    for index, line in enumerate(lines):
        for separator in _SEPARATORS:
            rank = _header_rank(line, separator, known)
            if rank > best_rank:
                best = (index, separator)
                best_rank = rank
    return best


def _holds_data(cells: list[str], columns: list[str], prose: bool) -> bool:
    """Whether a row is data, and not one of the other things found among rows."""
    if not any(cell.strip().strip(" -:") for cell in cells):
        return False  # a blank line, or the rule under the header of a Markdown table
    first_text = next(cell for cell in cells if cell.strip())
    if len(cells) == 1 and first_text.startswith("```"):
        return False  # a code fence
    if not prose and _TOTAL.fullmatch(first_text.strip()):
        return False
    is_full = len(cells) == len(columns)
    if cells[0].startswith("# ") and not (prose and is_full):
        return False  # a comment
    # Where files were joined, the header comes again.
    repeats_header = is_full and all(
        column_name(cell) == name for cell, name in zip(cells, columns, strict=True)
    )
    return not repeats_header


def _holds_units(cells: list[str]) -> bool:
    """Whether the row under the header gives the columns' units."""
    return not cells[0].strip() and all(_UNIT.fullmatch(cell) for cell in cells)


def _dialect(header: str, separator: str, quoted: bool, prose: bool) -> csv.Dialect:
    """Choose how the csv module is to split the rows that come under `header`."""
    dialect = csv.excel()
    dialect.delimiter = separator
    dialect.strict = prose
    if separator == "\t":
        if not quoted and not header.startswith('"'):
            dialect.quoting = csv.QUOTE_NONE
    else:
        # In prose, a space after a separator is text, unless the header has one too.
        dialect.skipinitialspace = not prose or f"{separator} " in header
    return dialect


def parse_table(
    text: str,
    path: Path,
    known: Collection[str],
    *,
    quoted: bool = True,
    prose: bool = False,
) -> DelimitedTable:
    """Split a table into columns and rows. `path` is for the errors.

    `known` has the column names to expect, by which the header and separator are found.
    With `quoted` off, quotes in a TSV are ordinary text, unless its header is quoted.
    `prose` is for cells of free text: a full row is then never taken for a comment, a
    total or units, and a stray quote is an error.
    """
    # The last of these is the rest of the file, unsplit.
    lines = text.split("\n", _HEADER_SEARCH_LINES)
    header = _find_header(lines[:_HEADER_SEARCH_LINES], known)
    if header is None:
        cure = "start it with column names separated by tabs or commas"
        raise FileError(path, f"has no header; {cure}", line=1)
    header_index, separator = header
    header_line = header_index + 1

    csv.field_size_limit(_MAX_CELL_CHARACTERS)
    dialect = _dialect(lines[header_index], separator, quoted, prose)
    reader = csv.reader(io.StringIO("\n".join(lines[header_index:])), dialect)
    rows: list[tuple[int, list[str]]] = []
    line = header_line  # where the row that is being read starts
    try:
        columns = [column_name(cell) for cell in next(reader)]
        line += 1
        for cells in reader:
            if _holds_data(cells, columns, prose):
                rows.append((line, cells))
            line = header_line + reader.line_num  # a quoted cell may span lines
    except csv.Error as error:
        cure = "put a cell that holds a quote in quotes, and double the quote"
        message = f"cannot be split into cells ({error}); {cure}"
        raise FileError(path, message, line) from error

    if rows and not prose:
        _line, first_row = rows[0]
        if _holds_units(first_row):
            del rows[0]
    repeated = {name for name in columns if name and columns.count(name) > 1}
    if repeated:
        message = f"has two columns called {min(repeated)}; rename one"
        raise FileError(path, message, header_line)
    return DelimitedTable(columns, rows, separator, header_line)


def cell_number(cell: str) -> float | None:
    """Read a number, which may have a decimal comma. None if the cell holds none.

    Raises ValueError for digits that cannot be read, or could be read in two ways.
    """
    text = cell.strip().strip("\"'").replace("\N{MINUS SIGN}", "-")
    if _THOUSANDS_AND_POINT.fullmatch(text):
        text = text.replace(",", "")
    elif _DECIMAL_COMMA.fullmatch(text):
        if _THOUSANDS_OR_DECIMAL.fullmatch(text):
            cure = "write it with a decimal point"
            raise ValueError(f"{text!r} could be a decimal or thousands; {cure}")
        text = text.replace(",", ".")
    value = as_number(text)
    if value is None and _STARTS_LIKE_A_NUMBER.match(text):
        raise ValueError(f"{text!r} is not a plain number; write it like 0.25")
    return value

"""Delimited text as spreadsheets and agents write it."""

import csv
import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from ..errors import FileError
from ..values import as_number

_SEPARATORS = "\t,;|"
_TOTAL = re.compile(r"(grand |sub)?totals?:?", re.IGNORECASE)
_UNIT = re.compile(r"\D{0,4}|\(\D*\)")
_HEADER_SEARCH = 20  # title lines that may come before the header


@dataclass(frozen=True)
class DelimitedTable:
    columns: list[str]
    rows: list[tuple[int, list[str]]]
    separator: str
    header_line: int


def column_name(cell: str) -> str:
    spaced = re.sub(
        r"(?<=[a-z]{2})(?=[A-Z][a-z])", "_", cell.strip().strip('"#').strip()
    )
    return re.sub(r"[\s-]+", "_", spaced).lower()


def _find_header(lines: list[str], known: Collection[str]) -> tuple[int, str] | None:
    """The line and separator that give the most known names; failing that, the most columns."""
    best, found = (0, 1), None
    for index, line in enumerate(lines):
        for separator in _SEPARATORS:
            names = [
                name for cell in line.split(separator) if (name := column_name(cell))
            ]
            if len(names) < 2 or any(as_number(name) is not None for name in names):
                continue
            score = (sum(name in known for name in names), len(names))
            if score[0] > best[0] or (
                score[0] == best[0] and score > best and not (found and best[0])
            ):
                best, found = score, (index, separator)
    return found


def _is_aside(cells: list[str], columns: list[str], prose: bool) -> bool:
    """A comment, a code fence, a total, or the header again where files were joined."""
    full, first = (
        len(cells) == len(columns),
        next(cell for cell in cells if cell.strip()),
    )
    if (first.startswith("```") and len(cells) == 1) or (
        not prose and _TOTAL.fullmatch(first.strip())
    ):
        return True
    if cells[0].startswith("# ") and not (prose and full):
        return True
    return full and all(
        column_name(cell) == name for cell, name in zip(cells, columns, strict=True)
    )


def parse_table(
    text: str,
    path: Path,
    known: Collection[str],
    *,
    quoted: bool = True,
    prose: bool = False,
) -> DelimitedTable:
    """Find the header below any title lines. With `quoted` off, quotes in a TSV are ordinary text.

    `prose` is for cells of free text: a full row is never taken for a comment, and a stray quote is an error.
    """
    lines = text.split("\n", _HEADER_SEARCH)
    header = _find_header(lines[:_HEADER_SEARCH], known)
    if header is None:
        raise FileError(
            path,
            "has no header; start it with column names separated by tabs or commas",
            1,
        )
    start, separator = header
    literal = not quoted and separator == "\t" and not lines[start].startswith('"')
    csv.field_size_limit(2**24)
    reader = csv.reader(
        io.StringIO("\n".join(lines[start:])),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
        skipinitialspace=separator != "\t"
        and (not prose or f"{separator} " in lines[start]),
        strict=prose,
    )
    rows: list[tuple[int, list[str]]] = []
    line = start + 1
    try:
        columns = [column_name(cell) for cell in next(reader)]
        line += 1
        for cells in reader:
            if any(cell.strip(" -:") for cell in cells) and not _is_aside(
                cells, columns, prose
            ):
                rows.append((line, cells))
            line = start + reader.line_num + 1
    except csv.Error as error:
        cure = "put a cell that holds a quote in quotes, and double the quote"
        raise FileError(
            path, f"cannot be split into cells ({error}); {cure}", line
        ) from error
    if (
        rows
        and not prose
        and not rows[0][1][0].strip()
        and all(map(_UNIT.fullmatch, rows[0][1]))
    ):
        del rows[0]  # units, under the names
    if repeated := {name for name in columns if name and columns.count(name) > 1}:
        raise FileError(
            path, f"has two columns called {min(repeated)}; rename one", start + 1
        )
    return DelimitedTable(columns, rows, separator, start + 1)


def cell_number(cell: str) -> float | None:
    """A number, with a decimal comma too. Raises ValueError for digits that could be read two ways."""
    text = cell.strip().strip("\"'").replace("−", "-")
    if re.fullmatch(r"[-+]?\d{1,3}(,\d{3})+\.\d+", text):
        text = text.replace(",", "")
    elif re.fullmatch(r"[-+]?\d+,\d+(e[-+]?\d+)?", text, re.IGNORECASE):
        if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
            raise ValueError(
                f"{text!r} could be a decimal or thousands; write it with a decimal point"
            )
        text = text.replace(",", ".")
    value = as_number(text)
    if value is None and re.match(r"[-+($€£~]*\s?\.?\d", text):
        raise ValueError(f"{text!r} is not a plain number; write it like 0.25")
    return value

"""results.tsv and its like: a header, and under it a line for each try.

Nothing is quoted in a TSV, and comments such as `# direction: higher` may stand above
the header.
"""

import re
from collections import Counter
from pathlib import Path

from ....base.errors import FileError
from ....base.files.lines import OnError
from ....base.files.table import DelimitedTable, column_name, parse_table
from ....base.values import as_number
from ....config.loops import Polarity
from ...models import HIGHER, LOWER
from .. import names
from ..models import LogRow, LogSegment
from ..verdicts import outcome_of

_STATED_METRIC = re.compile(r"\b(?:metric|objective)(?:[_ ]name)?\s*[:=]\s*([\w@.-]+)")
_STATED_DIRECTION = re.compile(
    r"(?P<phrase>(?:direction|polarity|goal|objective)\s*[:=]\s*\w+"
    r"|(?:high|low)er[\W_]+is[\W_]+better)(?P<denied>\s*[:=]\s*(?:false|no|0)\b)?"
)
_ESCAPED_TABS = re.compile(r"[^\t,;\\]*\\t[^\t\\]*\\t[^\t]*")
# A line of words with this many names of known columns is a new header.
_KNOWN_NAMES_IN_HEADER = 2


def recognises(path: Path, start: str) -> bool:
    return not start.lstrip().startswith("{") and path.suffix.lower() != ".jsonl"


def _is_try(line: str) -> bool:
    """Whether a line can only be a try, since it has a number and a verdict."""
    cells = line.split("\t")
    has_number = any(as_number(cell) is not None for cell in cells)
    return has_number and any(outcome_of(cell) for cell in cells)


def _without_header(lines: list[str]) -> LogSegment:
    segment = LogSegment(has_header=False, doubt="the header is missing")
    for line, text in enumerate(lines, start=1):
        if "\t" not in text.strip():
            continue
        cells = {
            f"column_{position}": cell.strip()
            for position, cell in enumerate(text.split("\t"), start=1)
        }
        segment.add_columns(list(cells))
        segment.rows.append(LogRow(line, cells))
    return segment


def _is_header(cells: list[str]) -> bool:
    known = sum(column_name(cell) in names.KNOWN_COLUMNS for cell in cells)
    if known < _KNOWN_NAMES_IN_HEADER:
        return False
    return all(as_number(cell) is None for cell in cells)


def _row(columns: list[str], separator: str, line: int, cells: list[str]) -> LogRow:
    """Name a row's cells. Raises ValueError if it has too many to line up."""
    last = len(columns) - 1
    if any(cell.strip() for cell in cells[last + 1 :]):
        # Only free text in the last column can hold a separator.
        if columns[last] not in names.DESCRIPTION_COLUMNS:
            raise ValueError(
                f"has {len(cells)} cells for {len(columns)} columns; "
                "check for an extra separator"
            )
        cells = [*cells[:last], separator.join(cells[last:])]
    named = {name: cell.strip() for name, cell in zip(columns, cells, strict=False)}
    if len(cells) >= len(columns):
        return LogRow(line, named)
    cure = "separate them like the header"
    return LogRow(line, named, f"has {len(cells)} of {len(columns)} cells; {cure}")


def _unnamed_columns(table: DelimitedTable) -> int:
    """How many more cells most rows have before their status than the header has."""
    if "status" not in table.columns:
        return 0
    position = table.columns.index("status")
    shifts: Counter[int] = Counter()
    for _line, cells in table.rows:
        surplus = len(cells) - len(table.columns)
        if surplus > 0 and outcome_of(cells[position + surplus]):
            shifts[surplus] += not outcome_of(cells[position])
    for shift, rows in shifts.most_common(1):
        if rows > max(1, len(table.rows) / 2):
            return shift
    return 0


def _segment(table: DelimitedTable, path: Path, on_error: OnError) -> LogSegment:
    columns = table.columns
    segment = LogSegment()
    unnamed = _unnamed_columns(table)
    if unnamed:
        position = columns.index("status")
        added = [f"column_{position + 1 + each}" for each in range(unnamed)]
        columns = [*columns[:position], *added, *columns[position:]]
        segment.doubt = "the rows have more cells than the header has names"
    segment.add_columns([name for name in columns if name])
    for line, cells in table.rows:
        if _is_header(cells):
            # The loop has changed its columns, and said so.
            columns = [column_name(cell) for cell in cells]
            segment.add_columns([name for name in columns if name])
            continue
        try:
            segment.rows.append(_row(columns, table.separator, line, cells))
        except ValueError as error:
            on_error(FileError(path, str(error), line))
    return segment


def _read_comments(segment: LogSegment, lines: list[str]) -> None:
    text = "\n".join(lines).lower()
    for name in _STATED_METRIC.findall(text):
        if column_name(name) in segment.columns:
            segment.metric = column_name(name)
    directions: list[Polarity] = []
    for match in _STATED_DIRECTION.finditer(text):
        polarity = names.stated_direction(match["phrase"])
        if polarity and match["denied"]:
            directions.append(LOWER if polarity == HIGHER else HIGHER)
        elif polarity:
            directions.append(polarity)
    # Comments that give both directions speak of several columns.
    if len(set(directions)) == 1:
        segment.polarity = directions[0]


def parse(text: str, path: Path, on_error: OnError) -> list[LogSegment]:
    # `echo "a\tb"` writes a backslash and a t in most shells.
    lines = [
        line.replace("\\t", "\t") if _ESCAPED_TABS.fullmatch(line) else line
        for line in text.split("\n")
    ]
    text = "\n".join(lines)
    first_line = next(line for line in lines if line.strip())
    if _is_try(first_line) and not any(_is_header(each.split("\t")) for each in lines):
        return [_without_header(lines)]
    table = parse_table(text, path, names.KNOWN_COLUMNS, quoted=False)
    segment = _segment(table, path, on_error)
    _read_comments(segment, lines[: table.header_line - 1])
    return [segment]

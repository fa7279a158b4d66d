"""The cost ledger: the record of spend that people read, and may add rows to."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from ..base.errors import FileError
from ..base.files.lines import OnError
from ..base.files.read import read_text
from ..base.files.table import DelimitedTable, cell_number, parse_table
from ..base.values import as_number

LEDGER = "evals/cost_ledger.csv"
COLUMNS = (
    "timestamp",
    "target",
    "est_cost_usd",
    "actual_cost_usd",
    "gpu_hours",
    "api_calls",
    "notes",
)
# The note of a row that gatedeck wrote is this, followed by the approval's id.
OWN_NOTE_PREFIX = "gatedeck approval "
_COST_COLUMNS = ("est_cost_usd", "actual_cost_usd")
_SPLIT_AMOUNT = re.compile(r"\$?[1-9]\d{0,2},\d{3}(\.\d+)?")


@dataclass(frozen=True)
class CostRow:
    """A row of the cost ledger. An amount is None where its cell holds no number."""

    # 0 for spend that is not in the file yet.
    line: int
    timestamp: str
    # What the money was spent on, such as a scorer.
    target: str
    # These two are in US dollars.
    estimate: float | None
    actual: float | None
    gpu_hours: float | None
    api_calls: float | None
    notes: str

    @property
    def cost(self) -> float | None:
        """The actual cost, or failing that the estimate."""
        return self.estimate if self.actual is None else self.actual


@dataclass(frozen=True)
class CostLedger:
    """The ledger's rows, and the layout that a row added to it must have."""

    entries: tuple[CostRow, ...] = ()
    columns: tuple[str, ...] = COLUMNS
    separator: str = ","


def _is_split_amount(cell: str, next_cell: str) -> bool:
    """Whether two cells look like one amount that was split at a thousands comma."""
    return bool(_SPLIT_AMOUNT.fullmatch(f"{cell.strip()},{next_cell}"))


def _by_column(table: DelimitedTable, cells: list[str]) -> dict[str, str]:
    """Name the cells of a row. Raises ValueError if they do not fit the header."""
    columns = table.columns
    if len(cells) <= columns.index("actual_cost_usd"):
        raise ValueError("the row ends before its cost; complete it")
    row = dict(zip(columns, cells, strict=False))
    has_extra_cells = len(cells) > len(columns)
    is_shifted = any(cell.strip() for cell in cells[len(columns) :])
    if has_extra_cells and columns[-1] == "notes":
        # People write commas in a note without putting it in quotes. But if the note
        # starts with a blank or a number, that may have been pushed in from the left.
        first, *others = cells[len(columns) - 1 :]
        starts_as_text = bool(first.strip()) and as_number(first) is None
        is_shifted = not starts_as_text and bool(first.strip() or is_shifted)
        row["notes"] = table.separator.join([first, *others]).rstrip(table.separator)

    if table.separator == "," and not is_shifted:
        # With too few cells or blank ones, a split amount leaves no other trace.
        for index, (cell, next_cell) in enumerate(pairwise(cells)):
            is_cost = index < len(columns) and columns[index] in _COST_COLUMNS
            has_sign = "$" in cell and "$" not in next_cell
            if is_cost and (has_extra_cells or has_sign):
                is_shifted = is_shifted or _is_split_amount(cell, next_cell)
    if is_shifted:
        raise ValueError(
            f"the row's {len(cells)} cells do not line up with its {len(columns)} "
            "columns; write amounts like 1250.75, and put text in quotes"
        )
    return row


def _parse_row(line: int, row: dict[str, str]) -> CostRow:
    """Raises ValueError for an amount that cannot be read."""

    def amount(column: str) -> float | None:
        return cell_number(row.get(column, "").strip().removeprefix("$"))

    def text(column: str) -> str:
        # An apostrophe is what `csv_cell` puts before text that looks like a formula.
        return row.get(column, "").strip().removeprefix("'")

    entry = CostRow(
        line=line,
        timestamp=text("timestamp"),
        target=text("target"),
        estimate=amount("est_cost_usd"),
        actual=amount("actual_cost_usd"),
        gpu_hours=amount("gpu_hours"),
        api_calls=amount("api_calls"),
        notes=text("notes"),
    )
    # "TBD" is a cost that is unknown, but "about 40" is money that must not be missed.
    costs = {"est_cost_usd": entry.estimate, "actual_cost_usd": entry.actual}
    for column, cost in costs.items():
        cell = row.get(column, "")
        if cost is None and any(character.isdigit() for character in cell):
            raise ValueError(f"{column} is {cell!r}; write a plain number of dollars")
    if entry.api_calls is not None and not entry.api_calls.is_integer():
        cure = "write a whole number, and check the row for a stray comma"
        raise ValueError(f"api_calls is {entry.api_calls:g}; {cure}")
    return entry


def read_cost_ledger(path: Path, on_error: OnError) -> CostLedger:
    """Read the ledger, which is empty if there is none.

    A bad row goes to `on_error`. A file that is no ledger at all raises FileError.
    """
    text = read_text(path) if path.exists() else ""
    if not text.strip():
        return CostLedger()
    table = parse_table(text, path, COLUMNS)
    if "actual_cost_usd" not in table.columns:
        message = f"has no actual_cost_usd column; use {', '.join(COLUMNS)}"
        raise FileError(path, message, table.header_line)
    entries: list[CostRow] = []
    for line, cells in table.rows:
        try:
            entries.append(_parse_row(line, _by_column(table, cells)))
        except ValueError as error:
            on_error(FileError(path, str(error), line))
    return CostLedger(tuple(entries), tuple(table.columns), table.separator)

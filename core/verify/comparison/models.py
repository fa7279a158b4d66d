"""The comparison of a claim's variants with its main experiment."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ...base.values import as_number
from ..models import Variant

# The keys and list positions that lead to a value. A key may itself hold dots.
ValuePath = tuple[str, ...]

# What a value is. The first three are shown, in this order, and the rest folded away.
#
#   named    the criterion or the main experiment's sentence names it
#   paired   the main experiment has it too
#   summary  any other result
#   main     the main experiment's own number, which is shown beside the variant's
#   spread   a deviation or a bound, which is shown with its value
#   repeat   the same number under the same name as one that is shown
#   detail   one item of a long list
#   size     how many items were used
#   setting  a parameter, an id, a seed or a time taken
#   sanity   from a trial before the real run
#   text     a word, a sentence, true or false
MetricGroup = Literal[
    "named",
    "paired",
    "summary",
    "main",
    "spread",
    "repeat",
    "detail",
    "size",
    "setting",
    "sanity",
    "text",
]
NUMBER_IN_TEXT = re.compile(r"([-+]?[\d.]+) ?%?(?: ?(?:±|\+/-) ?([\d.]+) ?%?)?")
SHOWN_GROUPS: tuple[MetricGroup, ...] = ("named", "paired", "summary")


def number_in(value: object) -> float | None:
    """Read a finite number, also from text such as "71.2%" or "0.12 ± 0.03"."""
    match = NUMBER_IN_TEXT.fullmatch(value) if isinstance(value, str) else None
    return as_number(match[1] if match else value)


@dataclass(frozen=True)
class TablePlace:
    """Where a value stands in a table of like records."""

    # The dotted path of the records. Empty if they make up the whole file.
    table: str
    row: str
    column: str
    # The field whose values name the rows. Empty if keys or positions do.
    row_field: str = ""


@dataclass
class RawMetric:
    """One value in a variant's files. Each step of `compare` fills in some fields."""

    # Relative to the variant's folder; an audit's is relative to the claim's.
    file: str
    path: ValuePath
    value: Any
    # Whether the file is a judgment or an audit, and not a result.
    is_in_judgment: bool = False
    group: MetricGroup = "summary"
    # How much of its name the criterion or the main sentence has, from 0 to 2.
    relevance: float = 0
    main: Any = None
    # Where `main` is from: a field of the same file, or another file.
    main_source: str = ""
    deviation: float | None = None
    interval: tuple[float, float] | None = None
    place: TablePlace | None = None
    # Its path with a record's name in place of its position, if it has one.
    named_path: ValuePath | None = None
    # What a careful reader would circle. A flag is no verdict.
    flags: list[str] = field(default_factory=list[str])

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @property
    def number(self) -> float | None:
        return number_in(self.value)

    @property
    def difference(self) -> float | None:
        main = number_in(self.main)
        if self.number is None or main is None:
            return None
        return self.number - main

    @property
    def is_result(self) -> bool:
        return self.group in SHOWN_GROUPS

    @property
    def is_shown(self) -> bool:
        """A flag brings back what would be folded away, unless that is a repeat."""
        return self.is_result or (bool(self.flags) and self.group != "repeat")


@dataclass(frozen=True)
class MetricTable:
    """Like records side by side, such as one for each dose or layer."""

    file: str
    name: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    # By row and column.
    cells: dict[tuple[str, str], RawMetric]

    @property
    def row_field(self) -> str:
        """What the names of the rows are values of, such as "dose". May be empty."""
        place = next(iter(self.cells.values())).place
        return place.row_field if place else ""

    @property
    def is_sweep(self) -> bool:
        """Whether the rows are points on an axis, so that it can be charted."""
        return all(as_number(row) is not None for row in self.rows)


@dataclass(frozen=True)
class VariantNumbers:
    """All the values of one variant, the most telling first."""

    variant: Variant
    metrics: tuple[RawMetric, ...]
    tables: tuple[MetricTable, ...]
    # Sentences about the whole variant, such as that it has no result.
    flags: tuple[str, ...]
    # Its own numbers in prose, as its judgment gives them.
    sentence: str = ""
    claim_folder: Path | None = None
    # The control whose numbers stand for the main experiment's, if one does.
    control: str = ""

    @property
    def main_note(self) -> str:
        return f"main is the rerun {self.control}" if self.control else ""

    def path_of(self, metric: RawMetric) -> Path:
        """The file that a value is in, which may be one of the claim's audits."""
        path = self.variant.folder / metric.file
        if path in self.variant.data_files or self.claim_folder is None:
            return path
        return self.claim_folder / metric.file


@dataclass(frozen=True)
class MetricComparison:
    """A claim's variants, under what their numbers are to be read against."""

    claim_id: str
    statement: str
    criterion: str
    # The main experiment's numbers, in prose.
    main_sentence: str
    variants: tuple[VariantNumbers, ...]

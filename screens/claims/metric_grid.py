"""A claim's raw metrics as a grid: a row for each name, a column for each variant."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rich.text import Text

from ...core.base.text import number, one_line
from ...core.base.values import as_text, grouped
from ...core.operations.summaries import hours_text
from ...core.verify.comparison.arrange import (
    ComparedRow,
    VariantTable,
    blocks_of,
    entry_text,
    folded_metrics,
    value_text,
)
from ...core.verify.comparison.models import MetricComparison, RawMetric, VariantNumbers
from ...core.verify.explain import shortened
from ...core.workspace.roots import Workspace
from .. import theme
from ..links import FileLink, FoldLink, linked
from ..text import Shown, cell_text, facts, joined, muted, paragraphs, plain, strong
from ..widgets.rows import Row

FLAG = "⚑"
_LONGEST_VALUE = 40
_LONGEST_SENTENCE = 300
_MOST_UNFOLDED_ROWS = 5000
# The files of a variant that the heading links to, besides its results.
_OTHER_FILES = ("*.log", "DIFF.md")


@dataclass(frozen=True)
class MetricGrid:
    """The grid's columns and rows, and by a row's key what stands behind it."""

    columns: list[str]
    rows: list[Row]
    values: dict[str, ComparedRow]
    # The tables that several variants have under one name share a row.
    tables: dict[str, list[VariantTable]]


def flags_text(flags: Collection[str]) -> Text:
    return plain(
        one_line(f"{FLAG} {', '.join(flags)}") if flags else "", theme.NEEDS_YOU
    )


def metric_cell(metric: RawMetric | None, *, is_brief: bool = False) -> Shown | None:
    """A value, its difference from main and its flags. A brief one only marks those."""
    if metric is None:
        return None
    difference = None
    if metric.difference and not is_brief:
        difference = muted(
            f" {'+' * (metric.difference > 0)}{number(metric.difference, 3)}"
        )
    flags = flags_text(metric.flags)
    value = one_line(entry_text(metric), _LONGEST_VALUE)
    text = joined(value, difference, flags[:1] if is_brief else flags, separator=" ")
    return Shown(metric.value, text)


def _name_cell(name: str, indent: str = "") -> Shown:
    return Shown(name, plain(indent + one_line(name)))


def link_to(
    workspace: Workspace, numbers: VariantNumbers, metric: RawMetric
) -> FileLink:
    return FileLink(workspace.relative(numbers.path_of(metric)), metric.name)


def _table_cell(table: VariantTable | None) -> Text | None:
    if table is None:
        return None
    cells = [cell for cell in table.table.cells.values() if cell.is_shown]
    counts = Counter(flag for cell in cells for flag in cell.flags)
    flags = [f"{times} of {len(cells)} {flag}" for flag, times in counts.items()]
    shape = muted(f"{len(table.table.rows)} × {len(table.table.columns)}")
    return joined(shape, flags_text(flags), separator=" ")


class _GridBuilder:
    """Adds the rows of a grid one by one."""

    def __init__(self, workspace: Workspace, comparison: MetricComparison) -> None:
        self._workspace = workspace
        # A variant that left no numbers would be an empty column.
        variants = [each for each in comparison.variants if each.metrics]
        self._variants = {each.variant.tag: each for each in variants}
        has_main = any(
            each.main_source and not each.place
            for numbers in variants
            for each in numbers.metrics
        )
        self._main_columns = ["main"] if has_main else []
        self.grid = MetricGrid(["", *self._main_columns, *self._variants], [], {}, {})

    def add_values(self, key: str, compared: ComparedRow, *, is_child: bool) -> None:
        main = compared.main
        main_cell = None if main is None else Shown(main, cell_text(value_text(main)))
        cells = [
            _name_cell(compared.name, "  " if is_child else ""),
            *(main_cell for _ in self._main_columns),
            *(metric_cell(compared.values.get(tag)) for tag in self._variants),
        ]
        tag, metric = next(iter(compared.values.items()))
        link = link_to(self._workspace, self._variants[tag], metric)
        self.grid.rows.append(Row(key, cells, link.path, link=link, is_child=is_child))
        self.grid.values[key] = compared

    def add_tables(self, name: str, tables: Sequence[VariantTable]) -> None:
        key = f"table {name}"
        if key in self.grid.tables:
            return
        by_tag = {table.tag: table for table in tables}
        cells = [
            _name_cell(name, "▦ "),
            *("" for _ in self._main_columns),
            *(_table_cell(by_tag.get(tag)) for tag in self._variants),
        ]
        self.grid.rows.append(Row(key, cells))
        self.grid.tables[key] = list(by_tag.values())

    def add_fold(
        self, kind: str, rows: Sequence[ComparedRow], *, is_open: bool
    ) -> None:
        label = muted(f"{'▾' if is_open else '▸'} {kind} ({len(rows):,})")
        blanks = [""] * (len(self.grid.columns) - 1)
        self.grid.rows.append(
            Row(f"fold {kind}", [label, *blanks], link=FoldLink(kind))
        )
        for position, row in enumerate(rows[:_MOST_UNFOLDED_ROWS] if is_open else ()):
            self.add_values(f"{kind} {position}", row, is_child=True)


def _table_names(tables: Sequence[VariantTable]) -> list[str]:
    """Each table's name, with its file where one variant has two of that name."""
    uses = grouped(tables, lambda each: (each.tag, each.table.name))
    return [
        each.table.name
        if each.table.name and len(uses[each.tag, each.table.name]) == 1
        else f"{each.table.file} {each.table.name}".strip()
        for each in tables
    ]


def metric_grid(
    workspace: Workspace, comparison: MetricComparison, unfolded: Collection[str] | None
) -> MetricGrid:
    """With None for `unfolded`, everything is."""
    builder = _GridBuilder(workspace, comparison)
    blocks = blocks_of(comparison)
    tables = [block for block in blocks if isinstance(block, VariantTable)]
    name_of = dict(zip(map(id, tables), _table_names(tables), strict=True))
    namesakes = grouped(tables, lambda table: name_of[id(table)])
    for block in blocks:
        if isinstance(block, VariantTable):
            builder.add_tables(name_of[id(block)], namesakes[name_of[id(block)]])
            continue
        for row in block:
            builder.add_values(f"value {row.name}", row, is_child=False)
    for kind, rows in folded_metrics(comparison).items():
        builder.add_fold(kind, rows, is_open=unfolded is None or kind in unfolded)
    return builder.grid


def _main_place(
    workspace: Workspace, numbers: VariantNumbers, metric: RawMetric
) -> Text:
    """Where main's value is from: a copy among the variant's, or main's own file."""
    source = metric.main_source
    for other in numbers.metrics if source else ():
        is_neighbour = other.file == metric.file and other.name == source
        if is_neighbour or source == f"{other.file} · {other.name}":
            return linked(source, link_to(workspace, numbers, other))
    return linked(source, FileLink(source, metric.name))


def values_text(
    workspace: Workspace, comparison: MetricComparison, values: dict[str, RawMetric]
) -> Text:
    """Each variant's value at full precision, with where it is from."""
    parts: list[Text] = []
    for numbers in comparison.variants:
        metric = values.get(numbers.variant.tag)
        if metric is None:
            continue
        link = link_to(workspace, numbers, metric)
        place = linked(f"{metric.file} · {metric.name}", link)
        main = joined(as_text(metric.main), _main_place(workspace, numbers, metric))
        about = facts(
            ("Value", joined(as_text(metric.value) or "null", place)),
            ("Spread", as_text(metric.deviation) or as_text(metric.interval)),
            ("Main", main),
            ("Odd", flags_text(metric.flags)),
        )
        parts.append(joined(strong(numbers.variant.tag), about))
    return paragraphs(*parts)


def _variant_line(workspace: Workspace, numbers: VariantNumbers) -> Text:
    variant = numbers.variant
    hours = variant.gpu_hours
    paths = list(variant.results[:1])
    for pattern in _OTHER_FILES:
        paths += sorted(variant.folder.glob(pattern))[:1]
    folder = workspace.relative(variant.folder)
    return joined(
        linked(variant.tag, FileLink(folder)),
        muted(f"{hours_text(hours.value)} GPU-h") if hours else None,
        *(linked(path.name, FileLink(workspace.relative(path))) for path in paths),
        muted(numbers.main_note),
        flags_text(numbers.flags),
        separator="  ",
    )


def heading(workspace: Workspace, comparison: MetricComparison) -> Text:
    """What the numbers are to be read against, and each variant's files."""
    main_sentence = shortened(comparison.main_sentence)
    variants = [_variant_line(workspace, numbers) for numbers in comparison.variants]
    return facts(
        ("Claim", one_line(comparison.statement, _LONGEST_SENTENCE)),
        ("Criterion", one_line(comparison.criterion, _LONGEST_SENTENCE)),
        ("Main", one_line(main_sentence, _LONGEST_SENTENCE)),
        ("Variants", joined(*variants) or "none"),
    )

"""Printing a claim's comparison, for `gatedeck claims --metrics`."""

import shutil
import textwrap
from collections.abc import Sequence

from ..core.base.text import count, number, one_line
from ..core.base.values import as_text, grouped
from ..core.verify.comparison.arrange import (
    ComparedRow,
    VariantTable,
    blocks_of,
    entry_text,
    folded_text,
    value_text,
)
from ..core.verify.comparison.models import MetricComparison, RawMetric
from ..core.verify.explain import shortened
from .output import show, show_table

_FLAG = "⚑"
_INDENT = "  "
_LABEL_WIDTH = 12
# More than this is left to --all.
_MOST_ROWS = 40
_MOST_TABLES = 8
_MOST_TABLE_ROWS = 16
_LONGEST_VALUE = 70


def _width() -> int:
    return shutil.get_terminal_size((120, 24)).columns


def _show_labelled(label: str, text: str) -> None:
    if text:
        first = f"{_INDENT}{label:<{_LABEL_WIDTH}}"
        lines = textwrap.wrap(
            one_line(text),
            max(_width(), 40),
            initial_indent=first,
            subsequent_indent=" " * len(first),
        )
        show("\n".join(lines))


def _cell(metric: RawMetric | None) -> str:
    if metric is None:
        return "–"
    text = one_line(entry_text(metric), _LONGEST_VALUE)
    if metric.difference:
        text += f" ({metric.difference:+.3g})"
    if metric.flags:
        text += f" {_FLAG} {', '.join(metric.flags)}"
    return text


def _show_rows(rows: Sequence[ComparedRow], tags: Sequence[str]) -> None:
    has_main = any(row.main is not None for row in rows)
    lines: list[list[str]] = []
    for row in rows:
        main = ["–" if row.main is None else value_text(row.main)] if has_main else []
        lines.append([row.name, *main, *(_cell(row.values.get(tag)) for tag in tags)])
    header = ["", "main", *tags] if has_main else ["", *tags]
    show_table(header, lines, _INDENT)


def _table_cell(metric: RawMetric | None) -> str:
    if metric is None:
        return "–"
    text = one_line(entry_text(metric), _LONGEST_VALUE)
    if metric.main_source:
        text += f" (main {value_text(metric.main)})"
    return f"{text} {_FLAG}" if metric.flags else text


def _show_in_parts(header: list[str], lines: list[list[str]]) -> None:
    """Print a table in as many parts as its width needs, each with the first column."""
    widths = [max(map(len, column)) + 2 for column in zip(header, *lines, strict=True)]
    parts: list[list[int]] = [[0]]
    for index in range(1, len(header)):
        used = len(_INDENT) + sum(widths[each] for each in parts[-1])
        if len(parts[-1]) > 1 and used + widths[index] > _width() + 2:
            parts.append([0])
        parts[-1].append(index)
    for part in parts:
        if part is not parts[0]:
            show("")
        rows = [[line[index] for index in part] for line in lines]
        show_table([header[index] for index in part], rows, _INDENT)


def _show_table(block: VariantTable, *, with_tag: bool) -> None:
    table = block.table
    place = f"{block.tag}, {table.file}" if with_tag else table.file
    shape = f"{len(table.rows)} × {len(table.columns)}"
    kind = "sweep" if table.is_sweep else "table"
    title = f"{table.name or table.file}: {kind} of {shape} ({place})"
    show(_INDENT + one_line(title))
    lines = [
        [row, *(_table_cell(table.cells.get((row, name))) for name in table.columns)]
        for row in table.rows[:_MOST_TABLE_ROWS]
    ]
    _show_in_parts(["", *table.columns], lines)
    if len(table.rows) > _MOST_TABLE_ROWS:
        show(f"{_INDENT}… and {count(len(table.rows) - _MOST_TABLE_ROWS, 'more row')}")
    flagged = [
        (flag, column, row)
        for (row, column), cell in table.cells.items()
        for flag in cell.flags
        if cell.is_shown
    ]
    for flag, cells in grouped(flagged, lambda each: each[0]).items():
        by_column = grouped(cells, lambda each: each[1])
        places = [
            f"{column} at {same[0][2]}"
            if len(same) == 1
            else f"{column} in {len(same)} rows"
            for column, same in by_column.items()
        ]
        show(_INDENT + one_line(f"{_FLAG} {flag}: {', '.join(places)}", 2 * _width()))


def _show_heading(comparison: MetricComparison) -> None:
    show(f"{comparison.claim_id}: raw metrics. Nothing here is judged.")
    _show_labelled("Claim", comparison.statement)
    _show_labelled("Criterion", comparison.criterion)
    _show_labelled("Main", shortened(comparison.main_sentence))
    for numbers in comparison.variants:
        hours = numbers.variant.gpu_hours
        parts = [numbers.variant.tag]
        if hours:
            parts.append(f"{number(hours.value)} GPU-hours")
        if numbers.main_note:
            parts.append(numbers.main_note)
        parts += [f"{_FLAG} {flag}" for flag in numbers.flags]
        _show_labelled("Variant", ", ".join(parts))
        _show_labelled("", shortened(numbers.sentence))


def show_comparison(comparison: MetricComparison) -> None:
    _show_heading(comparison)
    tags = [
        numbers.variant.tag
        for numbers in comparison.variants
        if any(metric.is_shown for metric in numbers.metrics)
    ]
    rows_left = _MOST_ROWS
    tables_left = _MOST_TABLES
    for block in blocks_of(comparison):
        if isinstance(block, VariantTable):
            if tables_left > 0:
                show("")
                _show_table(block, with_tag=len(tags) > 1)
            tables_left -= 1
        else:
            if rows_left > 0:
                show("")
                _show_rows(block[:rows_left], tags)
            rows_left -= len(block)

    hidden = [folded_text(comparison)]
    if tables_left < 0:
        hidden.insert(0, f"further tables ({-tables_left})")
    if rows_left < 0:
        hidden.insert(0, f"further results ({-rows_left})")
    if any(hidden):
        show("")
        _show_labelled("Not shown", f"{', '.join(filter(None, hidden))}; see --all")


def show_all_values(comparisons: Sequence[MetricComparison]) -> None:
    """Print every value on a line of its own, at full precision."""
    rows = [
        (
            comparison.claim_id,
            numbers.variant.tag,
            metric.file,
            metric.name,
            # As text, so that the table does not round them.
            as_text(metric.value),
            as_text(metric.main),
            metric.group,
            ", ".join(metric.flags),
        )
        for comparison in comparisons
        for numbers in comparison.variants
        for metric in numbers.metrics
    ]
    header = ("Claim", "Variant", "File", "Name", "Value", "Main", "Group", "Flags")
    show_table(header, rows)

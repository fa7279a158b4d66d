"""A comparison arranged for reading: variants as columns, and then their tables."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ...base.text import number
from ...base.values import as_number, as_text
from .models import (
    MetricComparison,
    MetricGroup,
    MetricTable,
    RawMetric,
    VariantNumbers,
)

_MOST_CELLS_UNROLLED = 30
_FOLDED_NAMES: dict[MetricGroup, str] = {
    "detail": "in long lists",
    "size": "sample sizes",
    "setting": "settings and ids",
    "sanity": "from sanity runs",
    "repeat": "repeats",
    "text": "texts",
}


@dataclass(frozen=True)
class ComparedRow:
    """One name, with its value in each variant that has it."""

    name: str
    # By tag.
    values: dict[str, RawMetric]

    @property
    def main(self) -> object:
        paired = [each.main for each in self.values.values() if each.main_source]
        return paired[0] if paired else None


@dataclass(frozen=True)
class VariantTable:
    tag: str
    table: MetricTable


# Either several rows that belong under one heading, or one table.
ComparedBlock = list[ComparedRow] | VariantTable


def value_text(value: object) -> str:
    """A value to about four significant digits."""
    if value is None:
        return "null"
    if isinstance(value, float) and as_number(value) is None:
        return str(value)
    return number(value) if isinstance(value, float) else as_text(value)


def entry_text(metric: RawMetric) -> str:
    """A value with its deviation or interval: `0.5 ± 0.01`, or `0.5 [0.4, 0.6]`."""
    text = value_text(metric.value)
    if metric.deviation is not None and not re.search(r"±|\+/-", text):
        text += f" ± {number(metric.deviation, 2)}"
    if metric.interval:
        low, high = metric.interval
        text += f" [{number(low)}, {number(high)}]"
    return text


def _tables_to_unroll(comparison: MetricComparison) -> set[tuple[str, str]]:
    """The small tables that several variants have, which read better side by side."""
    small = Counter(
        (table.file, table.name)
        for numbers in comparison.variants
        for table in numbers.tables
        if not table.is_sweep
        and len(table.rows) * len(table.columns) <= _MOST_CELLS_UNROLLED
    )
    return {table for table, variants in small.items() if variants > 1}


def _row_name(metric: RawMetric) -> str:
    place = metric.place
    if place is None:
        return metric.name
    return ".".join(filter(None, (place.table, place.row, place.column)))


def _items_of(
    numbers: VariantNumbers, unrolled: set[tuple[str, str]]
) -> Iterator[tuple[str, RawMetric] | MetricTable]:
    """Yield a variant's tables, and its other values with their names, in order."""
    shown = [metric for metric in numbers.metrics if metric.is_shown]
    uses = Counter(map(_row_name, shown))
    tables = {(table.file, table.name): table for table in numbers.tables}
    for metric in shown:
        table = (metric.file, metric.place.table) if metric.place else None
        if table is None or table in unrolled:
            name = _row_name(metric)
            yield name if uses[name] == 1 else f"{metric.file}: {name}", metric
        elif table in tables:
            yield tables.pop(table)


def blocks_of(comparison: MetricComparison) -> list[ComparedBlock]:
    """All that is shown, in order. A row comes as early as any variant ranks it."""
    rows: dict[str, ComparedRow] = {}
    ordered: list[tuple[int, ComparedRow | VariantTable]] = []
    unrolled = _tables_to_unroll(comparison)
    for numbers in comparison.variants:
        tag = numbers.variant.tag
        position = 0
        for item in _items_of(numbers, unrolled):
            if isinstance(item, MetricTable):
                ordered.append((position, VariantTable(tag, item)))
                continue
            name, metric = item
            position += 1
            if name not in rows:
                rows[name] = ComparedRow(name, {})
                ordered.append((position, rows[name]))
            rows[name].values[tag] = metric

    blocks: list[ComparedBlock] = []
    ordered.sort(key=lambda each: (each[0], isinstance(each[1], VariantTable)))
    for _position, item in ordered:
        if isinstance(item, VariantTable):
            blocks.append(item)
        elif blocks and isinstance(blocks[-1], list):
            blocks[-1].append(item)
        else:
            blocks.append([item])
    return blocks


def folded_metrics(comparison: MetricComparison) -> dict[str, list[ComparedRow]]:
    """The values that are not shown, as rows, under the name of their kind."""
    by_kind: dict[str, dict[str, ComparedRow]] = {}
    for numbers in comparison.variants:
        for metric in numbers.metrics:
            if metric.is_shown or metric.group not in _FOLDED_NAMES:
                continue
            rows = by_kind.setdefault(_FOLDED_NAMES[metric.group], {})
            new_row = ComparedRow(metric.name, {})
            row = rows.setdefault(f"{metric.file} {metric.name}", new_row)
            row.values[numbers.variant.tag] = metric
    return {
        kind: list(by_kind[kind].values())
        for kind in _FOLDED_NAMES.values()
        if kind in by_kind
    }


def folded_text(comparison: MetricComparison) -> str:
    """How many values of each kind are not shown, or "" if there are none."""
    groups = Counter(
        metric.group
        for numbers in comparison.variants
        for metric in numbers.metrics
        if not metric.is_shown
    )
    return ", ".join(
        f"{name} ({groups[group]:,})"
        for group, name in _FOLDED_NAMES.items()
        if groups[group]
    )

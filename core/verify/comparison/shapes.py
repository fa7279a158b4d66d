"""Recognising tables, long lists, and values that come with a deviation or interval."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...base.values import as_list, as_number, as_object, as_text, grouped
from ...base.vocabulary import spaced
from ..evidence.keys import is_about_main
from .files import CUT, values_in
from .kinds import is_setting_name
from .models import NUMBER_IN_TEXT, MetricTable, RawMetric, TablePlace, ValuePath

# Records are alike if each has this share of the keys that any of them has.
_SHARED_KEYS = 0.6
# With more rows than this, a table lists raw items and is no summary.
_MOST_ROWS = 130
_FEWEST_POINTS = 3
_MOST_LIST_ITEMS_SHOWN = 4

_DEVIATION = re.compile(r"\b(std|stdev|stddev|sd|se|sem|stderr)\b")
_CENTRE = re.compile(r"\b(mean|avg|average|value|estimate|point)\b")
_INTERVAL = re.compile(r"\b(ci\d*|interval|bounds?|wilson|bootstrap|\d\d)\b")
_LOW = re.compile(r"\b(lo|low|lower)\b")
_HIGH = re.compile(r"\b(hi|high|upper)\b")


@dataclass(frozen=True)
class _Records:
    """Like records, and the name of each by its key or position."""

    path: ValuePath
    rows: dict[str, str]
    # The field that gives those names, in a list.
    name_field: str | None = None


def _leaf_names(record: object) -> set[str]:
    return {
        path[-1] for path, _ in values_in(record) if path and not path[-1].isdecimal()
    }


def _are_alike(records: Sequence[object]) -> bool:
    if len(records) < 2 or not all(as_object(record) for record in records):
        return False
    names = [_leaf_names(record) for record in records]
    every_name = set[str]().union(*names)
    alike = sum(len(each) >= _SHARED_KEYS * len(every_name) for each in names)
    return alike >= max(2, 0.75 * len(records))


def _name_field(records: Sequence[object]) -> str | None:
    """The first field that tells a list's records apart, and is no result."""
    for position, key in enumerate(as_object(records[0])):
        values = [as_object(record).get(key) for record in records]
        if not all(isinstance(value, str | int | float) for value in values):
            continue
        if len(set(map(as_text, values))) < len(values):
            continue
        numbers = [number for number in map(as_number, values) if number is not None]
        is_axis = position == 0 and numbers == sorted(numbers)
        is_axis = is_axis and len(as_object(records[0])) > 1
        if not numbers or is_axis or is_setting_name(spaced(key)):
            return key
    return None


def _as_records(content: object, path: ValuePath) -> _Records | None:
    items = as_list(content)
    records = [item for item in items if CUT not in as_object(item)]
    if _are_alike(records):
        key = _name_field(records)
        rows = {
            str(index): as_text(as_object(record)[key]) if key else str(index)
            for index, record in enumerate(records)
        }
        return _Records(path, rows, key)

    fields = as_object(content)
    objects = {key: child for key, child in fields.items() if as_object(child)}
    if any(map(is_about_main, objects)):
        return None  # these are to be paired
    is_mostly_records = len(objects) >= min(_FEWEST_POINTS, 0.75 * len(fields))
    if is_mostly_records and _are_alike(list(objects.values())):
        return _Records(path, {key: key for key in objects})
    is_curve = all(as_number(key) is not None for key in fields) and not objects
    if is_curve and len(fields) >= _FEWEST_POINTS:
        return _Records(path, {key: key for key in fields})
    return None


def _all_records(content: object, path: ValuePath = ()) -> Iterator[_Records]:
    """Yield the outermost sets of like records."""
    records = _as_records(content, path)
    if records:
        yield records
        return
    for key, child in as_object(content).items():
        yield from _all_records(child, (*path, key))
    for index, child in enumerate(as_list(content)):
        yield from _all_records(child, (*path, str(index)))


def _list_paths(content: object, path: ValuePath = ()) -> Iterator[ValuePath]:
    """Yield the paths of the lists that are too long, or too deep, to be summaries."""
    items = as_list(content)
    is_nested = any(isinstance(item, list) for item in items)
    if len(items) > _MOST_LIST_ITEMS_SHOWN or is_nested:
        yield path
    for key, child in as_object(content).items():
        yield from _list_paths(child, (*path, key))
    for index, child in enumerate(items[:_MOST_ROWS]):
        yield from _list_paths(child, (*path, str(index)))


def mark_tables(content: object, metrics: Sequence[RawMetric]) -> None:
    """Place one file's values in their tables, and mark the items of long lists."""
    tables = {records.path: records for records in _all_records(content)}
    long_lists = set(_list_paths(content))
    for metric in metrics:
        for depth in range(len(metric.path)):
            prefix = metric.path[:depth]
            key, *rest = metric.path[depth:]
            records = tables.get(prefix)
            if records and key in records.rows:
                metric.named_path = (*prefix, records.rows[key], *rest)
            if records and key in records.rows and len(records.rows) <= _MOST_ROWS:
                column = ".".join(rest) or (prefix[-1] if prefix else "value")
                metric.place = TablePlace(
                    ".".join(prefix),
                    records.rows[key],
                    column,
                    records.name_field or "",
                )
                if column == records.name_field:
                    metric.group = "setting"
            elif prefix in long_lists or (records and key in records.rows):
                metric.group = "detail"


def _subject(metric: RawMetric, *patterns: re.Pattern[str]) -> str:
    """What a value's key is about, without the words that the patterns match."""
    words = spaced(metric.path[-1])
    for pattern in (*patterns, _CENTRE):
        words = pattern.sub("", words)
    return " ".join(words.split())


def _mark_deviations(siblings: Sequence[RawMetric]) -> None:
    for metric in siblings:
        in_text = NUMBER_IN_TEXT.fullmatch(as_text(metric.value))
        if in_text and in_text[2]:
            metric.deviation = as_number(in_text[2])
        if not _DEVIATION.search(spaced(metric.path[-1])):
            continue
        subject = _subject(metric, _DEVIATION)
        for centre in siblings:
            if centre is not metric and _subject(centre) == subject:
                centre.deviation = metric.number
                metric.group = "spread"
                break


def _attach_interval(
    low: RawMetric, high: RawMetric, subject: str, siblings: Sequence[RawMetric]
) -> None:
    """Give an interval to the value that it is named after, or alone encloses."""
    if low.number is None or high.number is None:
        return
    others = [each for each in siblings if each is not low and each is not high]
    centres = [each for each in others if _subject(each) == subject]
    if not centres:
        centres = [
            each
            for each in others
            if each.number is not None and low.number <= each.number <= high.number
        ]
    if len(centres) == 1:
        centres[0].interval = (low.number, high.number)
        low.group = "spread"
        high.group = "spread"


def mark_spreads(metrics: Sequence[RawMetric]) -> None:
    """Make one entry of a value and its deviation or interval, within one file."""
    numbers = [each for each in metrics if each.number is not None and each.path]
    numbers = [each for each in numbers if each.group != "detail"]
    by_parent = grouped(numbers, lambda metric: metric.path[:-1])
    for parent, siblings in by_parent.items():
        _mark_deviations(siblings)
        highs = {
            _subject(each, _HIGH, _INTERVAL): each
            for each in siblings
            if _HIGH.search(spaced(each.path[-1]))
        }
        for low in siblings:
            subject = _subject(low, _LOW, _INTERVAL)
            if _LOW.search(spaced(low.path[-1])) and subject in highs:
                _attach_interval(low, highs[subject], subject, siblings)

        # An interval may also be a pair of its own, as in "ci_95": [0.1, 0.2].
        words = spaced(parent[-1]) if parent else ""
        is_pair = len(siblings) == 2 and siblings[0].group != "spread"
        if is_pair and re.search(r"\b(ci\d*|interval)\b", words):
            subject = " ".join(_CENTRE.sub("", _INTERVAL.sub("", words)).split())
            low, high = siblings
            _attach_interval(low, high, subject, by_parent.get(parent[:-1], []))


def tables_of(metrics: Sequence[RawMetric]) -> list[MetricTable]:
    """The tables that have something to show, in the order of `metrics`."""
    cells = [metric for metric in metrics if metric.place]
    by_table = grouped(cells, lambda each: (each.file, each.place and each.place.table))
    tables: list[MetricTable] = []
    for (file, name), members in by_table.items():
        places = {(m.place.row, m.place.column): m for m in members if m.place}
        shown = {column for (_row, column), cell in places.items() if cell.is_shown}
        if not shown:
            continue
        rows = dict.fromkeys(row for row, _column in places)
        columns = dict.fromkeys(column for _row, column in places if column in shown)
        tables.append(
            MetricTable(file, name or "", tuple(rows), tuple(columns), places)
        )
    return tables

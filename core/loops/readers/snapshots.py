"""Reading an oracle's dated snapshots and its last.json.

An oracle that could not measure often writes a file all the same, with an old value or
a null. Such a placeholder must never pass for a measurement: it could hide a loss.
"""

import re
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...base import clock
from ...base.errors import FileError
from ...base.files.source import Source, modified_ns_of
from ...base.values import (
    Object,
    as_flag,
    as_number,
    as_object,
    as_text,
    dig,
    exact,
    leaves,
    lower_keys,
)
from ...config.loops import LoopSettings
from ..layout import SNAPSHOT_NAME, DomainLayout
from ..models import Baseline, Measurement, Snapshot
from .fields import as_word, excerpt, metric_paths, oracle_status

METRIC_NOT_FOUND = "metric not found"
_NO_VALUE = "no value"
# Stands for a key that is not there, as opposed to one whose value is null.
_ABSENT = object()
_TIME_KEYS = ("timestamp", "emitted_at", "snapshot_at", "generated_at", "ts")
# Patterns of the keys that may explain a gap, the most specific first.
_REASON_KEYS = ("reason", "^error", "^(message|summary|notes?|diagnostic)$")
_MOST_PATHS_OFFERED = 50
_DATE_LENGTH = len("YYYY-MM-DD")
_PERCENT_SCALE = 0.01
# Ways to write that there is no value. Any other text in a number's place is an error.
_NO_VALUE_WORDS = (
    "",
    "nan",
    "inf",
    "-inf",
    "infinity",
    "-infinity",
    "null",
    "none",
    "n/a",
)


@dataclass(frozen=True)
class SnapshotSeries:
    """A domain's snapshots, oldest first."""

    snapshots: tuple[Snapshot, ...]
    # What every value in the files was multiplied by.
    scale: float
    # Whether that is because they look like percentages, and not because of a setting.
    inferred_percent: bool


class _ValueOrGap(NamedTuple):
    """A snapshot's value, or else the reason why it has none."""

    value: float | None = None
    gap: str = ""


def _placeholder_reason(fields: Object) -> str:
    """What a file says to mark itself as no real measurement, if anything."""
    if as_flag(fields.get("carried_forward")):
        return "carried forward"
    if as_flag(fields.get("degraded")):
        return "degraded"
    return ""


def _find_by_name(fields: Object, name: str) -> object:
    """The value of the key `name`, or of nested keys that spell it. Else `_ABSENT`.

    Both "leak_test_accuracy" and "leak_test.accuracy" find the 1 in
    {"leak_test": {"accuracy": 1}}.
    """
    if name in fields:
        return fields[name]
    for key, child in fields.items():
        if name.startswith((f"{key}_", f"{key}.")):
            rest = name[len(key) + 1 :]
            value = _find_by_name(lower_keys(as_object(child)), rest)
            if value is not _ABSENT:
                return value
    return _ABSENT


def _as_value(written: object) -> float | None:
    """Read a number. A check that passes or fails is a metric of 1 or 0."""
    if isinstance(written, bool):
        return float(written)
    return as_number(written)


def _add_up(path: Path, parts: list[object]) -> _ValueOrGap:
    """The sum of the metric's parts, of which there is usually one. All must be set."""
    numbers: list[float] = []
    for part in parts:
        number = _as_value(part)
        if number is not None:
            numbers.append(number)
        elif as_word(part) not in _NO_VALUE_WORDS:
            problem = f"the metric is {excerpt(part)}; write a plain number"
            raise FileError(path, problem)
    if len(numbers) < len(parts):
        return _ValueOrGap(gap=_NO_VALUE)
    total = float(sum(exact(number) for number in numbers))
    # The sum may have overflowed to infinity.
    return _ValueOrGap(as_number(total))


def _find_metric(
    path: Path, document: Object, baseline: Baseline, settings: LoopSettings
) -> _ValueOrGap:
    """Find the metric in a snapshot. Raises FileError if it is not a number.

    It is where the settings say; else under the name that the baseline gives it; else
    in `metric_value`, unless that belongs to another metric.
    """
    fields = lower_keys(document)
    placeholder = _placeholder_reason(fields)
    if placeholder:
        return _ValueOrGap(gap=placeholder)
    if settings.metric:
        parts = [dig(document, dotted) for dotted in metric_paths(settings)]
        return _add_up(path, parts)
    if baseline.metric:
        name = baseline.metric.lower()
        value = _find_by_name(fields, name)
        if value is not _ABSENT:
            return _add_up(path, [value])
        if as_word(fields.get("metric_name")) != name:
            return _ValueOrGap(gap=METRIC_NOT_FOUND)
    if "metric_value" not in fields:
        return _ValueOrGap(gap=METRIC_NOT_FOUND)
    status = oracle_status(fields)
    if status != "ok":
        return _ValueOrGap(gap=f"oracle status {status}")
    return _add_up(path, [fields["metric_value"]])


def _stated_reason(fields: Object, gap: str) -> str:
    """What a file gives as the reason why it measured nothing."""
    if not gap:
        return ""
    # A file whose metric is only not found has a summary of what it did measure.
    patterns = _REASON_KEYS[:-1] if gap == METRIC_NOT_FOUND else _REASON_KEYS
    for pattern in patterns:
        for key, value in fields.items():
            if re.search(pattern, key) and isinstance(value, str) and value.strip():
                return value.strip()
    return ""


def _written_time(fields: Object) -> str:
    """The text of the first field that holds a valid time, or an empty string."""
    for key in _TIME_KEYS:
        if clock.parse_time(fields.get(key)):
            return as_text(fields[key])
    return ""


def _read_snapshot(
    source: Source, path: Path, baseline: Baseline, settings: LoopSettings
) -> Snapshot | None:
    """Read one snapshot. An unreadable one is a gap; one with no real date is None."""
    try:
        day = date.fromisoformat(path.name[:_DATE_LENGTH])
    except ValueError:
        problem = "is named after no real date; rename it to YYYY-MM-DD.json"
        source.report(FileError(path, problem))
        return None
    document = source.object(path)
    modified_ns = modified_ns_of(path) or 0
    metric = _ValueOrGap(gap="unreadable")
    if document is not None:
        try:
            metric = _find_metric(path, document, baseline, settings)
        except FileError as error:
            source.report(error)
    fields = lower_keys(document or {})
    written_time = _written_time(fields)
    return Snapshot(
        path=path,
        day=day,
        at=clock.parse_time(written_time) or datetime.combine(day, time(), UTC),
        nanoseconds=clock.spare_nanoseconds(written_time),
        modified_ns=modified_ns,
        value=metric.value,
        gap=metric.gap,
        metric_name=as_text(fields.get("metric_name")),
        reason=_stated_reason(fields, metric.gap),
    )


def _looks_like_percent(baseline: Baseline, value: float | None) -> bool:
    """Whether a value seems to be a percentage, while its baseline is a fraction."""
    if value is None or baseline.value is None or baseline.metric is None:
        return False
    return baseline.metric.lower().endswith("_pct") and baseline.value <= 1 < value


def _scale(settings: LoopSettings, is_percent: bool) -> float:
    """What to multiply an oracle's values by, to put them in the baseline's units."""
    if settings.scale:
        return settings.scale
    if is_percent:
        return _PERCENT_SCALE
    return 1


def _scaled(value: float, scale: float) -> float:
    if scale == 1:
        return value
    return float(exact(value) * exact(scale))


def _scaled_snapshot(snapshot: Snapshot, scale: float) -> Snapshot:
    if snapshot.value is None or scale == 1:
        return snapshot
    return replace(snapshot, value=_scaled(snapshot.value, scale))


def read_series(
    source: Source, layout: DomainLayout, baseline: Baseline, settings: LoopSettings
) -> SnapshotSeries:
    """Read a domain's snapshots, with their values in the baseline's units."""
    # Besides its file, a snapshot depends only on these. So scaling comes afterwards.
    inputs = (baseline.metric, settings.metric)
    snapshots: list[Snapshot] = []
    for path in source.files(layout.folder):
        if not SNAPSHOT_NAME.fullmatch(path.name):
            continue
        read = partial(_read_snapshot, source, path, baseline, settings)
        snapshot = source.memo(("snapshot", path), read, inputs)
        if snapshot:
            snapshots.append(snapshot)
    snapshots.sort(
        key=lambda each: (each.day, each.at, each.nanoseconds, each.path.stem)
    )
    # One percentage settles it for them all, since 0.5 may well be half a per cent.
    inferred_percent = settings.scale is None and any(
        _looks_like_percent(baseline, snapshot.value) for snapshot in snapshots
    )
    scale = _scale(settings, inferred_percent)
    scaled = tuple(_scaled_snapshot(snapshot, scale) for snapshot in snapshots)
    return SnapshotSeries(scaled, scale, inferred_percent)


def numeric_paths(source: Source, series: SnapshotSeries) -> tuple[str, ...]:
    """The paths of the numbers in the latest snapshot, if no rule finds the metric."""
    if any(snapshot.value is not None for snapshot in series.snapshots):
        return ()
    for snapshot in reversed(series.snapshots):
        if snapshot.gap in (METRIC_NOT_FOUND, _NO_VALUE):
            values = leaves(source.object(snapshot.path) or {})
            paths = [path for path, value in values if isinstance(value, int | float)]
            paths.sort(key=lambda path: path.count("."))
            return tuple(paths[:_MOST_PATHS_OFFERED])
    return ()


@dataclass(frozen=True)
class OracleReading:
    """What one run of an oracle reported."""

    # None when nothing was measured, and then `misfire` says why.
    value: float | None
    misfire: str
    # The case that scored worst, and what the oracle says is wrong with it.
    worst_item: str = ""
    diagnostic: str = ""
    # The other numbers that it reported, by name.
    numbers: dict[str, float] = field(default_factory=dict[str, float])
    # The end of what it printed, if it failed.
    output: str = ""
    # Whether it exited 0, and failed only in what it reported.
    ran_to_its_end: bool = False


def parse_reading(
    document: Object, baseline: Baseline, settings: LoopSettings
) -> OracleReading:
    """Interpret the contents of a last.json, with its value in the baseline's units."""
    fields = lower_keys(document)
    status = oracle_status(fields)
    if status != "ok":
        return OracleReading(None, f"its status is {status}")
    placeholder = _placeholder_reason(fields)
    if placeholder:
        return OracleReading(None, f"it is marked {placeholder}")
    value = _as_value(fields.get("metric_value"))
    if value is None:
        return OracleReading(None, "its metric_value is not a number")
    # With a metric in the settings, the baseline's name for it may be only a path.
    if baseline.metric and not settings.metric:
        name = as_word(fields.get("metric_name"))
        if name and name != baseline.metric.lower():
            return OracleReading(None, f"it measured {name}, not {baseline.metric}")
    scale = _scale(settings, _looks_like_percent(baseline, value))
    return OracleReading(
        value=_scaled(value, scale),
        misfire="",
        worst_item=as_text(fields.get("worst_item")),
        diagnostic=as_text(fields.get("worst_item_diagnostic")),
    )


def read_last(
    source: Source, layout: DomainLayout, baseline: Baseline, settings: LoopSettings
) -> Measurement | None:
    """The measurement in a domain's last.json, if it holds one."""
    document = source.object(layout.last)
    if document is None:
        return None
    value = parse_reading(document, baseline, settings).value
    if value is None:
        return None
    at = clock.parse_time(_written_time(lower_keys(document)))
    return Measurement(at.date() if at else None, value, at)

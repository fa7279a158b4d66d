"""Reading dated snapshots and last.json, and telling a measurement from a placeholder."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from functools import partial
from pathlib import Path
from typing import Any

from ...base import clock
from ...base.errors import FileError
from ...base.files.source import Source, stamp_of
from ...base.values import (
    Object,
    as_flag,
    as_number,
    as_object,
    as_text,
    dig,
    exact,
    lower_keys,
)
from ...config.loops import LoopSettings
from ..layout import SNAPSHOT_NAME, DomainLayout
from ..models import Baseline, Snapshot

METRIC_NOT_FOUND = "metric not found"
_ABSENT = object()
_TIME_KEYS = ("timestamp", "emitted_at", "snapshot_at", "generated_at", "ts")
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
    """Oldest first. `scale` is what every raw value was multiplied by."""

    snapshots: tuple[Snapshot, ...]
    scale: float
    inferred_percent: bool


def _spelled(data: Object, name: str) -> Any:
    """The key `name`, or the nested path that spells it when joined with underscores or dots."""
    if name in data:
        return data[name]
    for key, child in data.items():
        if name.startswith((f"{key}_", f"{key}.")):
            found = _spelled(lower_keys(as_object(child)), name[len(key) + 1 :])
            if found is not _ABSENT:
                return found
    return _ABSENT


def _raw_values(
    data: Object, baseline: Baseline, settings: LoopSettings
) -> list[Any] | str:
    """The values to add up, or the reason why there are none."""
    fields = lower_keys(data)
    if settings.metric:
        return [
            dig(data, p)
            for p in (
                [settings.metric]
                if isinstance(settings.metric, str)
                else settings.metric
            )
        ]
    if (
        baseline.metric
        and (found := _spelled(fields, baseline.metric.lower())) is not _ABSENT
    ):
        return [found]
    name = as_text(fields.get("metric_name")).strip().lower()
    if "metric_value" in fields and (
        not baseline.metric or name == baseline.metric.lower()
    ):
        status = oracle_status(fields)
        return [fields["metric_value"]] if status == "ok" else f"oracle status {status}"
    return METRIC_NOT_FOUND


def oracle_status(data: Object) -> str:
    return as_text(data.get("oracle_status")).strip().lower() or "ok"


def placeholder_reason(data: Object) -> str:
    for flag in ("carried_forward", "degraded"):
        if as_flag(data.get(flag)):
            return flag.replace("_", " ")
    return ""


def _measure(
    path: Path, data: Object, baseline: Baseline, settings: LoopSettings
) -> tuple[float | None, str]:
    if reason := placeholder_reason(lower_keys(data)):
        return None, reason
    values = _raw_values(data, baseline, settings)
    if isinstance(values, str):
        return None, values
    numbers = [number for value in values if (number := as_number(value)) is not None]
    if len(numbers) == len(values):
        return as_number(float(sum(map(exact, numbers)))), ""
    for value in values:
        if (
            as_number(value) is None
            and as_text(value).strip().lower() not in _NO_VALUE_WORDS
        ):
            raise FileError(
                path, f"the metric is {as_text(value)[:40]}; write a plain number"
            )
    return None, "no value"


def _read_snapshot(
    source: Source, path: Path, baseline: Baseline, settings: LoopSettings
) -> Snapshot | None:
    try:
        day = date.fromisoformat(path.name[:10])
    except ValueError:
        source.report(
            FileError(path, "is named after no real date; rename it to YYYY-MM-DD.json")
        )
        return None
    data, stamp = source.object(path), stamp_of(path)
    fields = lower_keys(data or {})
    written = next(
        (
            as_text(fields[key])
            for key in _TIME_KEYS
            if clock.parse_time(fields.get(key))
        ),
        "",
    )
    try:
        value, gap = (
            (None, "unreadable")
            if data is None
            else _measure(path, data, baseline, settings)
        )
    except FileError as error:
        source.report(error)
        value, gap = None, "unreadable"
    at = clock.parse_time(written) or datetime.combine(day, time(), UTC)
    name = as_text(fields.get("metric_name"))
    return Snapshot(
        path,
        day,
        at,
        clock.spare_nanoseconds(written),
        stamp[2] if stamp else 0,
        value,
        gap,
        name,
    )


def looks_like_percent(baseline: Baseline, value: float) -> bool:
    named = (baseline.metric or "").lower().endswith("_pct")
    return named and baseline.value is not None and baseline.value <= 1 < value


def scaled(value: float, scale: float) -> float:
    return value if scale == 1 else float(exact(value) * exact(scale))


def read_series(
    source: Source, layout: DomainLayout, baseline: Baseline, settings: LoopSettings
) -> SnapshotSeries:
    inputs = (baseline.metric, settings.metric)
    found = [
        source.memo(
            ("snapshot", path),
            partial(_read_snapshot, source, path, baseline, settings),
            inputs,
        )
        for path in source.files(layout.folder)
        if SNAPSHOT_NAME.fullmatch(path.name)
    ]
    snapshots = sorted(
        filter(None, found), key=lambda s: (s.day, s.at, s.nanoseconds, s.path.stem)
    )
    percent = settings.scale is None and any(
        looks_like_percent(baseline, s.value or 0) for s in snapshots
    )
    scale = settings.scale or (0.01 if percent else 1)
    if scale != 1:
        snapshots = [
            s if s.value is None else replace(s, value=scaled(s.value, scale))
            for s in snapshots
        ]
    return SnapshotSeries(tuple(snapshots), scale, percent)


@dataclass(frozen=True)
class Reading:
    """What an oracle left in last.json. `misfire` says why it is no measurement."""

    value: float | None
    misfire: str
    worst_item: str = ""
    diagnostic: str = ""


def parse_reading(found: Object, baseline: Baseline, settings: LoopSettings) -> Reading:
    data = lower_keys(found)
    value, status = as_number(data.get("metric_value")), oracle_status(data)
    name = as_text(data.get("metric_name")).strip().lower()
    if status != "ok":
        return Reading(None, f"its status is {status}")
    if reason := placeholder_reason(data):
        return Reading(None, f"it is marked {reason}")
    if value is None:
        return Reading(None, "its metric_value is not a number")
    if (
        name
        and baseline.metric
        and not settings.metric
        and name != baseline.metric.lower()
    ):
        return Reading(None, f"it measured {name}, not {baseline.metric}")
    scale = settings.scale or (0.01 if looks_like_percent(baseline, value) else 1)
    worst, diagnostic = (
        as_text(data.get("worst_item")),
        as_text(data.get("worst_item_diagnostic")),
    )
    return Reading(scaled(value, scale), "", worst, diagnostic)

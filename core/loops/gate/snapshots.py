"""The checks on what else the oracle wrote: required fields, partitions and latency."""

from datetime import timedelta

from ...base import clock
from ...base.errors import FileError
from ...base.files.encoding import decode
from ...base.files.read import parse_object, read_object
from ...base.text import count, number
from ...base.values import Object, as_list, as_number, as_object, as_text, dig
from ...config.loops import PartitionSettings, Polarity
from .. import rules
from ..models import Snapshot
from .edit import Edit
from .models import NOT_CONFIGURED, CheckResult, failed, passed

# How long after it was written a snapshot dated yesterday may stand for today's.
_MIDNIGHT_GRACE = timedelta(hours=6)


def _todays_snapshot(edit: Edit) -> Snapshot | None:
    """The latest snapshot of today (UTC), or of a run that crossed midnight."""
    now = clock.now()
    today = now.date()
    yesterday = today - timedelta(days=1)
    for snapshot in reversed(edit.snapshots):
        age = now - clock.from_ns(snapshot.modified_ns)
        is_from_last_night = snapshot.day == yesterday and age < _MIDNIGHT_GRACE
        if snapshot.day == today:
            return snapshot
        if is_from_last_night and edit.freshness.is_fresh(snapshot.path):
            return snapshot
    return None


def check_required_fields(edit: Edit) -> CheckResult:
    """Fail unless today's snapshot has a value for every required field."""
    required = edit.contract.settings.required_fields
    if not required:
        return NOT_CONFIGURED
    snapshot = _todays_snapshot(edit)
    if snapshot is None:
        return failed(
            f"there is no snapshot for {clock.now().date()} (UTC)",
            detail={"missing_fields": required},
        )
    path = edit.contract.workspace.relative_to_work_tree(snapshot.path)
    try:
        fields = read_object(snapshot.path)
    except FileError as error:
        return failed(
            f"{path} {error.message}",
            detail={"path": path, "missing_fields": required},
        )
    missing = [name for name in required if dig(fields, name) is None]
    if missing:
        return failed(
            f"{path} lacks {', '.join(missing)}",
            detail={"path": path, "missing_fields": missing},
        )
    return passed(f"{path} has its {count(len(required), 'required field')}")


def _read_earlier_snapshot(edit: Edit, fresh: Snapshot) -> Object:
    """Read the last snapshot from before the edit. Empty if there is none."""
    if edit.earlier_snapshot is not None:
        return edit.earlier_snapshot
    # A second measurement on one day overwrites the first, which git may still have.
    contract = edit.contract
    name = contract.workspace.relative_to_work_tree(fresh.path)
    committed = contract.read_committed(name)
    if committed:
        return parse_object(decode(committed, fresh.path), fresh.path)
    older = edit.measured_snapshots[:-1]
    return read_object(older[-1].path) if older else {}


def _values_by_part(snapshot: Object, settings: PartitionSettings) -> dict[str, float]:
    """Each part's number, by the part's name. A part without one is left out."""
    map_or_list = dig(snapshot, settings.path)
    parts = dict(as_object(map_or_list))
    for index, part in enumerate(as_list(map_or_list)):
        name = as_text(dig(part, settings.name)) or str(index)
        parts[name] = part
    values: dict[str, float] = {}
    for name, part in parts.items():
        value = as_number(dig(part, settings.value) if settings.value else part)
        if value is not None:
            values[name] = value
    return values


def _worsened_parts(
    before: dict[str, float],
    after: dict[str, float],
    settings: PartitionSettings,
    polarity: Polarity,
) -> list[Object]:
    """The parts that lost more than their threshold, or are gone."""
    worsened: list[Object] = []
    for name, old in before.items():
        new = after.get(name)
        threshold = settings.thresholds.get(name, settings.threshold)
        if new is None or rules.exceeds(old, new, polarity, threshold):
            worsened.append(
                {"part": name, "before": old, "after": new, "threshold": threshold}
            )
    return worsened


def check_partitions(edit: Edit) -> CheckResult:
    """Fail if one part of the data, such as a category, got too much worse.

    The overall metric can hide that behind gains in the other parts.
    """
    partitions = edit.contract.settings.partitions
    if not partitions:
        return NOT_CONFIGURED
    edit.require_readable_snapshots()
    fresh = edit.fresh_snapshot
    if fresh is None:
        return failed("no snapshot is newer than the edit, so no part was compared")
    earlier = _read_earlier_snapshot(edit, fresh)
    later = read_object(fresh.path)
    polarity = edit.contract.baseline.polarity

    regressions: list[Object] = []
    compared = 0
    for settings in partitions:
        before = _values_by_part(earlier, settings)
        if not before:
            return failed(
                f"no earlier snapshot has numbers at {settings.path}, "
                "so no part was compared"
            )
        after = _values_by_part(later, settings)
        regressions += _worsened_parts(before, after, settings, polarity)
        compared += len(before)
    if not regressions:
        return passed(f"none of {count(compared, 'part')} worsened beyond its limit")

    first = regressions[0]
    new_value = "missing" if first["after"] is None else number(first["after"])
    return failed(
        f"part {first['part']} went {number(first['before'])} → {new_value}, "
        f"over its limit of {first['threshold']:g}",
        detail={"regressions": regressions},
        offenders=regressions,
    )


def _first_number_at(path: str, files: list[Object]) -> float | None:
    for fields in files:
        value = as_number(dig(fields, path))
        if value is not None:
            return value
    return None


def check_latency(edit: Edit) -> CheckResult:
    """Fail if a second metric, usually a latency, is outside its allowed band."""
    bands = edit.contract.settings.latency
    if not bands:
        return NOT_CONFIGURED
    fresh_files = edit.read_fresh_files()
    for band in bands:
        value = _first_number_at(band.path, fresh_files)
        if value is None:
            return failed(
                f"no measurement newer than the edit has {band.path}",
                detail={"missing_fields": [band.path]},
            )
        too_low = band.min is not None and value < band.min
        too_high = band.max is not None and value > band.max
        if too_low or too_high:
            allowed = f"{number(band.min)} to {number(band.max)}"
            return failed(
                f"{band.path} is {value:g}, outside {allowed}", detail={"value": value}
            )
    return passed(f"{count(len(bands), 'metric')} within band")

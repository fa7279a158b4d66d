"""The checks that a domain opts into."""

import math
from pathlib import Path

from ...base.errors import FileError
from ...base.files.encoding import decode
from ...base.files.read import parse_object, read_object
from ...base.text import count, number
from ...base.values import Object, as_list, as_number, as_object, as_text, dig
from ...config.loops import PartitionSettings
from .. import rules
from .edit import NOT_CONFIGURED, CheckResult, Edit, command_failed, failed, passed


def cosine_distance(first: object, second: object) -> float | None:
    """None for anything but two finite, non-zero vectors of one length."""
    a, b = (
        [n for item in as_list(vector) if (n := as_number(item)) is not None]
        for vector in (first, second)
    )
    norms = math.hypot(*a), math.hypot(*b)
    if not (len(a) == len(b) == len(as_list(first)) == len(as_list(second))) or not all(
        0 < n < math.inf for n in norms
    ):
        return None
    return (
        math.dist([x / norms[0] for x in a], [y / norms[1] for y in b]) ** 2 / 2
    )  # exactly 0 for equal vectors


def drift(edit: Edit) -> CheckResult:
    settings = edit.contract.settings.drift
    if settings is None:
        return NOT_CONFIGURED
    if (outcome := edit.run(settings.command)).failure:
        return command_failed(settings.command, outcome)
    try:
        reference = parse_object(
            edit.contract.committed_text(settings.reference) or "{}",
            Path(settings.reference),
        )
        observed = parse_object(outcome.stdout, Path("the drift command's output"))
    except FileError as error:
        return failed(str(error))
    if not reference:
        return failed(
            f"{settings.reference} is missing or empty, so nothing was compared",
            path=settings.reference,
        )
    distances = {
        name: cosine_distance(vector, observed.get(name))
        for name, vector in reference.items()
    }
    if moved := [
        {"item": name, "distance": d}
        for name, d in distances.items()
        if d is None or d > settings.max_distance
    ]:
        name = str(moved[0]["item"])
        how = (
            "is missing or malformed"
            if distances[name] is None
            else f"moved by {number(distances[name])}"
        )
        return failed(
            f"golden item {name} {how}; the limit is {settings.max_distance:g}",
            regressions=moved,
        )
    return passed(
        f"{count(len(distances), 'golden item')} stayed within {settings.max_distance:g}"
    )


def _parts(snapshot: Object, settings: PartitionSettings) -> dict[str, float | None]:
    found = dig(snapshot, settings.path)
    parts = as_object(found) or {
        as_text(dig(part, settings.name)) or str(i): part
        for i, part in enumerate(as_list(found))
    }
    return {
        name: as_number(dig(part, settings.value) if settings.value else part)
        for name, part in parts.items()
    }


def _earlier_snapshot(edit: Edit) -> Object:
    """The latest from before the edit. If the oracle overwrote it, git may still have it."""
    fresh, contract = edit.fresh_snapshot, edit.contract
    if edit.earlier_snapshot is not None or fresh is None:
        return edit.earlier_snapshot or {}
    if committed := contract.git.file_at(
        contract.commit, contract.workspace.relative(fresh.path)
    ):
        return parse_object(decode(committed), fresh.path)
    return read_object(edit.measured[-2].path) if len(edit.measured) > 1 else {}


def partitions(edit: Edit) -> CheckResult:
    configured, polarity = (
        edit.contract.settings.partitions,
        edit.contract.baseline.polarity,
    )
    if not configured:
        return NOT_CONFIGURED
    if edit.fresh_snapshot is None:
        return failed("no snapshot is newer than the edit, so no part was compared")
    earlier, later = _earlier_snapshot(edit), read_object(edit.fresh_snapshot.path)
    worse, compared = list[Object](), 0
    for settings in configured:
        before = {
            name: value
            for name, value in _parts(earlier, settings).items()
            if value is not None
        }
        if not before:
            return failed(
                f"no earlier snapshot has numbers at {settings.path}, so no part was compared"
            )
        after, compared = _parts(later, settings), compared + len(before)
        for name, value in before.items():
            limit, now = (
                settings.thresholds.get(name, settings.threshold),
                after.get(name),
            )
            if now is None or rules.exceeds(value, now, polarity, limit):
                worse.append(
                    {"part": name, "before": value, "after": now, "threshold": limit}
                )
    if worse:
        first = worse[0]
        change = f"{number(first['before'])} → {'missing' if first['after'] is None else number(first['after'])}"
        return failed(
            f"part {first['part']} went {change}, over its limit of {first['threshold']:g}",
            regressions=worse,
        )
    return passed(f"none of {count(compared, 'part')} worsened beyond its limit")


def cumulative(edit: Edit) -> CheckResult:
    limit, baseline = edit.contract.settings.cumulative_drift, edit.contract.baseline
    if limit is None:
        return NOT_CONFIGURED
    best = rules.best_of(
        [baseline.value, edit.ledger.lowest_kept, edit.ledger.highest_kept],
        baseline.polarity,
    )
    best = edit.before if best is None else best
    distance = (
        f"{number(edit.after, 7)} against the best accepted value {number(best, 7)}"
    )
    if rules.exceeds(best, edit.after, baseline.polarity, limit):
        return failed(f"{distance} is a loss over {limit:g}", best=best)
    return passed(f"{distance} is within {limit:g}")


def latency(edit: Edit) -> CheckResult:
    bands = edit.contract.settings.latency
    documents = edit.fresh_documents() if bands else []
    for band in bands:
        value = next(
            (
                found
                for data in documents
                if (found := as_number(dig(data, band.path))) is not None
            ),
            None,
        )
        if value is None:
            return failed(
                f"no measurement newer than the edit has {band.path}",
                missing_fields=[band.path],
            )
        if (band.min is not None and value < band.min) or (
            band.max is not None and value > band.max
        ):
            return failed(
                f"{band.path} is {value:g}, outside {number(band.min)} to {number(band.max)}",
                value=value,
            )
    return (
        passed(f"{count(len(bands), 'metric')} within band")
        if bands
        else NOT_CONFIGURED
    )

"""The six checks that every gate has."""

import re
from datetime import timedelta

from ...base import clock
from ...base.errors import FileError
from ...base.files.read import read_object
from ...base.text import count, number
from ...base.values import dig
from .. import rules
from ..models import Snapshot
from . import traces
from .edit import NOT_CONFIGURED, CheckResult, Edit, command_failed, failed, passed
from .globs import first_match, normal
from .goldens import is_approved_golden

_MIDNIGHT_GRACE = timedelta(hours=6)


def threshold_of(edit: Edit) -> tuple[float, str]:
    """The measurement of the edit itself must not widen the band that judges it."""
    noise, fixed = edit.contract.settings.noise, edit.contract.baseline.threshold
    if noise:
        earlier = [
            s.value
            for s in edit.measured
            if s.value is not None and s != edit.fresh_snapshot
        ]
        if len(earlier) < noise.min_measurements:
            earlier = [
                c.metric_after
                for c in edit.ledger.recent
                if c.kept and c.metric_after is not None
            ]
        if (measured := rules.noise_threshold(earlier, noise)) is not None:
            return measured, f"the noise threshold {number(measured)}"
    return (
        (0, "a threshold of 0, since none is set")
        if fixed is None
        else (fixed, f"the threshold {number(fixed)}")
    )


def metric(edit: Edit) -> CheckResult:
    polarity, (threshold, limit) = edit.contract.baseline.polarity, threshold_of(edit)
    lost = rules.loss(edit.before, edit.after, polarity)
    change = f"{number(edit.before, 7)} → {number(edit.after, 7)} ({polarity})"
    if rules.exceeds(edit.before, edit.after, polarity, threshold):
        return failed(
            f"{change} loses {number(float(lost))}, over {limit}", threshold=threshold
        )
    return passed(
        f"{change} loses {number(float(lost))}, within {limit}"
        if lost > 0
        else f"{change} is no worse"
    )


def _todays_snapshot(edit: Edit) -> Snapshot | None:
    """Yesterday's counts when it was written lately and after the edit: that run crossed midnight."""
    now = clock.now()
    for snapshot in reversed(edit.series.snapshots):
        recent = now - clock.from_ns(
            snapshot.modified_ns
        ) < _MIDNIGHT_GRACE and edit.predates(snapshot.modified_ns)
        if snapshot.day == now.date() or (
            snapshot.day == now.date() - timedelta(days=1) and recent
        ):
            return snapshot
    return None


def snapshot(edit: Edit) -> CheckResult:
    required = edit.contract.settings.required_fields
    if not required:
        return NOT_CONFIGURED
    found = _todays_snapshot(edit)
    if found is None:
        return failed(
            f"there is no snapshot for {clock.now().date()} (UTC)",
            missing_fields=required,
        )
    path = edit.contract.workspace.relative(found.path)
    try:
        data = read_object(found.path)
    except FileError as error:
        return failed(f"{path} {error.message}", path=path, missing_fields=required)
    if missing := [name for name in required if dig(data, name) is None]:
        return failed(
            f"{path} lacks {', '.join(missing)}", path=path, missing_fields=missing
        )
    return passed(f"{path} has its {count(len(required), 'required field')}")


def trace_shapes(edit: Edit) -> CheckResult:
    setting = edit.contract.settings.traces
    if setting is False:
        return NOT_CONFIGURED
    if setting is not True:
        outcome = edit.run(setting)
        return (
            command_failed(setting, outcome)
            if outcome.failure
            else passed("the trace command passed")
        )
    result = traces.sweep(edit)
    if result.regressions:
        first = result.regressions[0]
        where = f"{first['trace']}, step {first['step']} ({first['name']})"
        summary = f"{first['kind']} in {where}: {first['message']} ({count(len(result.regressions), 'finding')})"
        return failed(summary, regressions=result.regressions)
    skipped = f"{count(len(result.not_compared), 'canonical trace')} had no run newer than the edit"
    if not result.compared:
        return failed(
            f"the sweep compared nothing: {skipped}",
            regressions=[],
            not_compared=result.not_compared,
        )
    return passed(
        f"{count(result.compared, 'trace')} matched{f'; {skipped}' if result.not_compared else ''}"
    )


def _markers(edit: Edit) -> set[str]:
    subject = edit.subject.strip().partition("\n")[0]
    return {
        normal(path)
        for path in re.findall(
            r"\[allow-protected:\s*((?:[^\[\]]|\[[^\[\]]*\])+?)\s*\]", subject
        )
    }


def _exempt(edit: Edit, path: str) -> bool:
    overridden = edit.actor.is_operator and normal(path) in _markers(edit)
    return overridden or is_approved_golden(edit.contract, path)


def paths(edit: Edit) -> CheckResult:
    protected = [
        (path, glob) for path in edit.paths if (glob := edit.contract.protection(path))
    ]
    if offending := [
        (path, glob) for path, glob in protected if not _exempt(edit, path)
    ]:
        path, glob = offending[0]
        more = f", and so are {len(offending) - 1} more" if len(offending) > 1 else ""
        ignored = (
            "; the override is for an operator, not a run"
            if normal(path) in _markers(edit)
            else ""
        )
        return failed(
            f"{path} is protected by {glob}{more}{ignored}",
            path=path,
            glob=glob,
            paths=[p for p, _ in offending],
        )
    allowed = (
        f"the operator allowed {', '.join(path for path, _ in protected)}"
        if protected
        else "none protected"
    )
    return passed(f"{count(len(edit.paths), 'changed path')}, {allowed}")


def scope(edit: Edit) -> CheckResult:
    if not (edit.enforce_scope or edit.contract.settings.scope):
        return NOT_CONFIGURED
    allowed = edit.contract.baseline.allow_edit
    outside = [
        p for p in edit.paths if p.startswith("../") or not first_match(p, allowed)
    ]
    if outside := [path for path in outside if not _exempt(edit, path)]:
        return failed(
            f"{outside[0]} is outside allow_edit ({', '.join(allowed) or 'empty'})",
            path=outside[0],
            paths=outside,
        )
    return passed("every changed path is within allow_edit")


def build(edit: Edit) -> CheckResult:
    commands = edit.contract.settings.build
    for command in commands:
        if (outcome := edit.run(command)).failure:
            return command_failed(command, outcome)
    return (
        passed(f"{count(len(commands), 'command')} passed")
        if commands
        else NOT_CONFIGURED
    )

"""The mechanism audit: was a steering coefficient tuned, and with controls?"""

import re
from contextlib import suppress

from ...base.values import Object, as_flag, as_list, as_number, as_object, dig
from . import criterion
from .questions import AuditCheck, Brief, Sample, Undecided

_WIDE_RATIO = 30
_WIDE_POINTS = 5
_CAPABILITY_KEPT = 0.9
_PLATEAU = 0.8


def _is_wide(alphas: list[float]) -> bool:
    sizes = [abs(alpha) for alpha in alphas if alpha]
    return (
        len(set(alphas)) >= _WIDE_POINTS
        and 0 in alphas
        and max(sizes) >= _WIDE_RATIO * min(sizes) * (1 - 1e-9)
    )


def _met(claim: Brief, sample: Sample, sweep: Object) -> bool:
    """The criterion decides where it can; the run's own word counts only otherwise."""
    with suppress(Undecided):
        return criterion.evaluate(claim.criterion, sample.result).met
    return bool(as_flag(sweep.get("met_criteria")))


def _at_locked(
    points: dict[float, Object], locked: float, met: bool
) -> tuple[list[str], list[str]]:
    effects = {
        alpha: as_number(point.get("effect")) or 0 for alpha, point in points.items()
    }
    capability, unsteered = (
        as_number(points.get(alpha, {}).get("capability")) for alpha in (locked, 0)
    )
    faults: list[str] = []
    doubts: list[str] = []
    if (
        capability is not None
        and unsteered
        and capability < _CAPABILITY_KEPT * unsteered
    ):
        faults.append(
            f"capability falls from {unsteered:g} to {capability:g} at the locked coefficient"
        )
    # A run that met its criteria is never asked to go further: the smallest sufficient coefficient is right.
    if not met and abs(effects[locked]) < _PLATEAU * max(map(abs, effects.values())):
        doubts.append("the locked coefficient is off the plateau of the effect")
    if any(
        alpha > 0 and effect * effects.get(-alpha, 0) > 0
        for alpha, effect in effects.items()
    ):
        doubts.append("opposite coefficients move the effect the same way")
    return faults, doubts


def steering_sweep(claim: Brief, sample: Sample) -> AuditCheck:
    if claim.steering is None:
        if re.search(r"\bsteer|activation addition", claim.statement, re.IGNORECASE):
            return AuditCheck(
                status="not_checked",
                details="the claim speaks of steering, but `steering` is not set",
            )
        return AuditCheck(
            status="n/a",
            details="the claim declares no intervention on internal representations",
        )
    sweep = as_object(dig(sample.result, claim.steering))
    rows = [as_object(point) for point in as_list(sweep.get("points"))]
    points = {
        alpha: row for row in rows if (alpha := as_number(row.get("alpha"))) is not None
    }
    locked = as_number(sweep.get("locked_alpha"))
    if locked is None or locked not in points:
        return AuditCheck(
            status="fail",
            details=f"{claim.steering} has no sweep whose points hold its locked_alpha",
        )
    met = _met(claim, sample, sweep)
    faults, doubts = _at_locked(points, locked, met)
    if any(as_number(point.get("capability")) is None for point in points.values()):
        faults.append("no capability metric is logged beside each coefficient")
    if not met and not _is_wide(list(points)):
        faults.append(
            "a shortfall is reported without a sweep of 5 points, 0 included, over a 30-fold range"
        )
    doubts += [] if sweep.get("unit") else ["the coefficient's unit is not stated"]
    if sweep.get("random_control") is None or sweep.get("random_control") is False:
        doubts.append("there is no random-direction control")
    details = (
        "; ".join(faults + doubts)
        or f"{len(points)} coefficients, locked at {locked:g}, with controls"
    )
    return AuditCheck(
        status="fail" if faults else "warn" if doubts else "pass", details=details
    )

"""The mechanism audit: was a steering coefficient tuned, and with controls?

To *steer* a model is to add a direction, times a coefficient (alpha), to its
activations. A *sweep* tries several coefficients, and one of them is then *locked* for
the experiment. Each point of a sweep gives the *effect* that is wanted, and the
*capability* that the model has left.
"""

import re
from dataclasses import dataclass

from ....base.values import Object, as_flag, as_list, as_number, as_object, dig
from ...criteria.rules import outcome_or_none
from ..questions import AuditCheck, AuditSample, ClaimBrief

# A wide sweep has this many points, and its largest is this many times its smallest.
_WIDE_POINTS = 5
_WIDE_RATIO = 30
_FLOAT_TOLERANCE = 1e-9
# The share of the unsteered capability that must remain at the locked coefficient.
_CAPABILITY_KEPT = 0.9
# An effect of at least this share of the largest one is on the plateau.
_PLATEAU = 0.8


@dataclass(frozen=True)
class _SteeringPoint:
    """What was measured at one coefficient."""

    effect: float | None
    capability: float | None


# By coefficient.
_SteeringPoints = dict[float, _SteeringPoint]


def _points_of(sweep: Object) -> _SteeringPoints:
    points: _SteeringPoints = {}
    for entry in as_list(sweep.get("points")):
        fields = as_object(entry)
        alpha = as_number(fields.get("alpha"))
        if alpha is not None:
            points[alpha] = _SteeringPoint(
                effect=as_number(fields.get("effect")),
                capability=as_number(fields.get("capability")),
            )
    return points


def _met_criterion(claim: ClaimBrief, sample: AuditSample, sweep: Object) -> bool:
    """Apply the claim's criterion, and only failing that take the run's own word."""
    outcome = outcome_or_none(claim.criterion, sample.result)
    if outcome:
        return outcome.met
    return bool(as_flag(sweep.get("met_criteria")))


def _is_wide(points: _SteeringPoints) -> bool:
    if len(points) < _WIDE_POINTS or 0 not in points:
        return False
    sizes = [abs(alpha) for alpha in points if alpha != 0]
    return max(sizes) >= _WIDE_RATIO * min(sizes) * (1 - _FLOAT_TOLERANCE)


def _is_off_plateau(effects: dict[float, float], locked: float) -> bool:
    largest_effect = max(map(abs, effects.values()))
    return abs(effects[locked]) < _PLATEAU * largest_effect


def _ignores_sign(effects: dict[float, float]) -> bool:
    """Whether some coefficient and its negative have effects of the same sign."""
    return any(
        alpha > 0 and effect * effects.get(-alpha, 0) > 0
        for alpha, effect in effects.items()
    )


def _has_control(sweep: Object) -> bool:
    control = sweep.get("random_control")
    # A control whose effect is 0 is a control all the same.
    if as_number(control) is not None:
        return True
    is_nan = isinstance(control, float)
    return bool(control) and not is_nan and as_flag(control) is not False


def _faults(points: _SteeringPoints, locked: float, *, met: bool) -> list[str]:
    """List what fails the audit."""
    faults: list[str] = []
    steered = points[locked].capability
    unsteered = points[0].capability if 0 in points else None
    if steered is not None and unsteered and steered < _CAPABILITY_KEPT * unsteered:
        faults.append(
            f"capability falls from {unsteered:g} to {steered:g} "
            "at the locked coefficient"
        )
    if any(point.capability is None for point in points.values()):
        faults.append("no capability metric is logged beside each coefficient")
    if not met and not _is_wide(points):
        faults.append(
            f"a shortfall is reported without a sweep of {_WIDE_POINTS} points, "
            f"0 included, over a {_WIDE_RATIO}-fold range"
        )
    return faults


def _doubts(
    sweep: Object, points: _SteeringPoints, locked: float, *, met: bool
) -> list[str]:
    """List what earns a warning."""
    doubts: list[str] = []
    effects = {
        alpha: point.effect
        for alpha, point in points.items()
        if point.effect is not None
    }
    if locked not in effects:
        doubts.append("no effect is logged at the locked coefficient")
    # A run that met its criterion need not go further: the smallest coefficient that
    # is enough is the right one.
    elif not met and _is_off_plateau(effects, locked):
        doubts.append("the locked coefficient is off the plateau of the effect")
    if _ignores_sign(effects):
        doubts.append("opposite coefficients move the effect the same way")
    if not sweep.get("unit"):
        doubts.append("the coefficient's unit is not stated")
    if not _has_control(sweep):
        doubts.append("there is no random-direction control")
    return doubts


def _without_sweep(claim: ClaimBrief) -> AuditCheck:
    if re.search(r"\bsteer|activation addition", claim.statement, re.IGNORECASE):
        details = "the claim speaks of steering, but `steering` is not set"
        return AuditCheck(status="not_checked", details=details)
    details = "the claim declares no intervention on internal representations"
    return AuditCheck(status="n/a", details=details)


def steering_sweep(claim: ClaimBrief, sample: AuditSample) -> AuditCheck:
    """Check the sweep that the claim's `steering` setting points to in a result."""
    if claim.steering is None:
        return _without_sweep(claim)

    sweep = as_object(dig(sample.result, claim.steering))
    points = _points_of(sweep)
    locked = as_number(sweep.get("locked_alpha"))
    if locked is None or locked not in points:
        details = f"{claim.steering} has no sweep whose points hold its locked_alpha"
        return AuditCheck(status="fail", details=details)

    met = _met_criterion(claim, sample, sweep)
    faults = _faults(points, locked, met=met)
    doubts = _doubts(sweep, points, locked, met=met)
    if faults:
        return AuditCheck(status="fail", details="; ".join(faults + doubts))
    if doubts:
        return AuditCheck(status="warn", details="; ".join(doubts))
    details = f"{len(points)} coefficients, locked at {locked:g}, with controls"
    return AuditCheck(status="pass", details=details)

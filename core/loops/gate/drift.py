"""The check that the edited code still embeds some fixed items where it used to.

Those are the *golden items*. A committed reference file has each one's vector.
"""

import math
from pathlib import Path

from ...base.errors import FileError
from ...base.files.read import parse_object
from ...base.text import count, number
from ...base.values import Object, as_list, as_number
from .edit import Edit
from .models import NOT_CONFIGURED, CheckResult, command_failed, failed, passed


def _unit_vector(vector: object) -> list[float] | None:
    """Scale a vector to length 1. None unless it is finite numbers, not all zero."""
    components: list[float] = []
    for item in as_list(vector):
        component = as_number(item)
        if component is None:
            return None
        components.append(component)
    norm = math.hypot(*components)
    if not 0 < norm < math.inf:
        return None
    return [component / norm for component in components]


def cosine_distance(first: object, second: object) -> float | None:
    """1 minus the cosine of two vectors, or None if they cannot be compared."""
    u = _unit_vector(first)
    v = _unit_vector(second)
    if u is None or v is None or len(u) != len(v):
        return None
    # This equals 1 - u·v, but is exactly 0 for equal vectors despite rounding.
    return math.dist(u, v) ** 2 / 2


def _compare_vectors(reference: Object, observed: Object, limit: float) -> CheckResult:
    """Fail unless every item of `reference` was observed within `limit` of it."""
    regressions: list[Object] = []
    for name, vector in reference.items():
        distance = cosine_distance(vector, observed.get(name))
        if distance is None or distance > limit:
            regressions.append({"item": name, "distance": distance})
    if not regressions:
        return passed(f"{count(len(reference), 'golden item')} stayed within {limit:g}")

    first = regressions[0]
    if first["distance"] is not None:
        problem = f"moved by {number(first['distance'])}"
    elif observed.get(first["item"]) is None:
        problem = "is missing"
    else:
        problem = "is malformed"
    return failed(
        f"golden item {first['item']} {problem}; the limit is {limit:g}",
        detail={"regressions": regressions},
        offenders=regressions,
    )


def check_embedding_drift(edit: Edit) -> CheckResult:
    """Embed the golden items with the edited code, and fail if one moved too far."""
    settings = edit.contract.settings.drift
    if settings is None:
        return NOT_CONFIGURED
    outcome = edit.run_command(settings.command)
    if outcome.failure:
        return command_failed(settings.command, outcome)
    try:
        reference_text = edit.contract.read_rule_text(settings.reference)
        reference = parse_object(reference_text or "{}", Path(settings.reference))
        observed = parse_object(outcome.stdout, Path("the drift command's output"))
    except FileError as error:
        return failed(str(error))
    if not reference:
        problem = "is missing" if reference_text is None else "is empty"
        return failed(
            f"{settings.reference} {problem}, so nothing was compared",
            detail={"path": settings.reference},
        )
    return _compare_vectors(reference, observed, settings.max_distance)

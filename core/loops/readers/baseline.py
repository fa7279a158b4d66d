"""Reading baseline.json."""

from ...base.errors import FileError
from ...base.text import slug
from ...base.values import (
    Object,
    as_list,
    as_number,
    as_object,
    as_text,
    dig,
    lower_keys,
)
from ...config.loops import LoopSettings, Polarity
from ..layout import GLOBAL_HALT, DomainLayout
from ..models import HIGHER, LOWER, Baseline
from .fields import excerpt, metric_paths

_HIGHER_WORDS = (HIGHER, "higher", "max", "maximize", "maximise")
_LOWER_WORDS = (LOWER, "lower", "min", "minimize", "minimise")
# Where baselines keep the threshold. The first that is there counts.
_THRESHOLD_PATHS = (
    "_harness.rollback_metadata.regression_threshold",
    "_harness.regression_threshold",
    "regression_threshold",
)
_CONSTRAINTS = (
    "plateau_window",
    "plateau_threshold",
    "max_commits_per_session",
    "max_wall_clock_minutes",
)


def _table(layout: DomainLayout, value: object, name: str) -> Object:
    """An object of the baseline, with its keys in lower case. Empty if it is absent."""
    written = as_object(value)
    if value and not written:
        problem = f"{name} is {excerpt(value)}; write it as {{...}}"
        raise FileError(layout.baseline, problem)
    fields = lower_keys(written)
    for key, item in written.items():
        if fields[key.strip().lower()] != item:
            problem = f"{key} appears twice, in different letter case; keep one"
            raise FileError(layout.baseline, problem)
    return fields


def _globs(layout: DomainLayout, scope: Object, key: str) -> tuple[str, ...]:
    """A list of globs. Anything else would match nothing, and so protect nothing."""
    written = scope.get(key)
    if not written:
        return ()
    globs = as_list(written) or [written]
    if not all(isinstance(glob, str) for glob in globs):
        cure = 'write a list of globs, like ["tests/**"]'
        raise FileError(layout.baseline, f"{key} is {excerpt(written)}; {cure}")
    return tuple(globs)


def _first_number(layout: DomainLayout, fields: Object, *paths: str) -> float | None:
    """The value at the first of the dotted `paths` that is set. It must be a number."""
    for path in paths:
        written = dig(fields, path)
        if written is None:
            continue
        number = as_number(written)
        if number is None:
            problem = f"{path} is {excerpt(written)}; write a plain number"
            raise FileError(layout.baseline, problem)
        return number
    return None


def _threshold(
    layout: DomainLayout, fields: Object, settings: LoopSettings
) -> float | None:
    # Read even when it is overridden, so that a bad one is still reported.
    threshold = _first_number(layout, fields, *_THRESHOLD_PATHS)
    if threshold is not None and threshold < 0:
        cure = "write the largest loss allowed, as 0 or more"
        problem = f"regression_threshold is {threshold:g}; {cure}"
        raise FileError(layout.baseline, problem)
    if settings.threshold is not None:
        return settings.threshold
    return threshold


def _constraints(layout: DomainLayout, fields: Object) -> dict[str, float]:
    written = _table(layout, fields.get("constraints"), "constraints")
    constraints: dict[str, float] = {}
    for name in _CONSTRAINTS:
        value = _first_number(layout, written, name)
        if value is None:
            continue
        if value <= 0:
            problem = f"{name} is {value:g}; write more than 0, or leave it out"
            raise FileError(layout.baseline, problem)
        constraints[name] = value
    return constraints


def _polarity(layout: DomainLayout, fields: Object) -> Polarity:
    written = as_text(fields.get("metric_polarity") or HIGHER)
    word = slug(written)
    if word in _HIGHER_WORDS:
        return HIGHER
    if word in _LOWER_WORDS:
        return LOWER
    problem = f"metric_polarity is {written}; write {HIGHER} or {LOWER}"
    raise FileError(layout.baseline, problem)


def _metric_name(fields: Object, settings: LoopSettings) -> str | None:
    written = as_text(fields.get("metric")).strip()
    configured = " + ".join(metric_paths(settings))
    return written or configured or None


def parse_baseline(
    layout: DomainLayout, document: Object | None, settings: LoopSettings
) -> Baseline:
    """Combine the contents of a baseline.json with the domain's settings.

    `document` is None when there is no such file. Raises FileError for a value that
    makes no sense, since a guess could let a regression through.
    """
    fields = _table(layout, document, "the baseline")
    harness = _table(layout, fields.get("_harness"), "_harness")
    scope = _table(layout, fields.get("scope_boundary"), "scope_boundary")
    written_switches = harness.get("kill_switches") or fields.get("kill_switches")
    switches = lower_keys(as_object(written_switches))
    threshold = _threshold(layout, fields, settings)
    protected = (
        *_globs(layout, scope, "protected"),
        *_globs(layout, scope, "protected_paths"),
        *settings.protected,
    )
    usual_global_switch = layout.root / GLOBAL_HALT
    usual_lock = layout.folder / ".lock"
    usual_history = layout.folder / "loop-history.jsonl"
    return Baseline(
        exists=document is not None,
        metric=_metric_name(fields, settings),
        value=_first_number(layout, fields, "primary_baseline"),
        polarity=settings.polarity or _polarity(layout, fields),
        threshold=threshold,
        has_scope=bool(scope),
        allow_edit=_globs(layout, scope, "allow_edit"),
        protected=protected,
        constraints=_constraints(layout, fields),
        oracle_command=as_text(harness.get("oracle_command")) or None,
        global_switch=layout.declared(switches.get("global"), usual_global_switch),
        domain_switch=layout.declared(switches.get("per_domain"), layout.stop_marker),
        lock_file=layout.declared(harness.get("lock_file"), usual_lock),
        history_file=layout.declared(harness.get("history_file"), usual_history),
    )

"""Reading baseline.json."""

from ...base.errors import FileError
from ...base.text import slug
from ...base.values import (
    Object,
    as_number,
    as_object,
    as_text,
    as_texts,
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
    if settings.threshold is not None:
        threshold = settings.threshold
    if threshold is None:
        return None
    # It is the size of a loss, with whichever sign it was written.
    return abs(threshold)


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

    `document` is None when there is no such file. Raises FileError for a number or a
    polarity that cannot be understood, since a guess could let a regression through.
    """
    fields = lower_keys(document or {})
    harness = as_object(fields.get("_harness"))
    scope = as_object(fields.get("scope_boundary"))
    switches = as_object(harness.get("kill_switches") or fields.get("kill_switches"))
    threshold = _threshold(layout, fields, settings)
    protected = (
        *as_texts(scope.get("protected")),
        *as_texts(scope.get("protected_paths")),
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
        allow_edit=as_texts(scope.get("allow_edit")),
        protected=protected,
        constraints=as_object(fields.get("constraints")),
        oracle_command=as_text(harness.get("oracle_command")) or None,
        global_switch=layout.declared(switches.get("global"), usual_global_switch),
        domain_switch=layout.declared(switches.get("per_domain"), layout.stop_marker),
        lock_file=layout.declared(harness.get("lock_file"), usual_lock),
        history_file=layout.declared(harness.get("history_file"), usual_history),
    )

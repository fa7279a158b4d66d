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

_POLARITIES: dict[str, Polarity] = {
    **dict.fromkeys((HIGHER, "higher", "max", "maximize", "maximise"), HIGHER),
    **dict.fromkeys((LOWER, "lower", "min", "minimize", "minimise"), LOWER),
}


def _number(layout: DomainLayout, data: Object, *paths: str) -> float | None:
    for path in paths:
        if (raw := dig(data, path)) is not None:
            if (value := as_number(raw)) is None:
                raise FileError(
                    layout.baseline,
                    f"{path} is {as_text(raw)[:40]}; write a plain number",
                )
            return value
    return None


def _polarity(layout: DomainLayout, written: object) -> Polarity:
    polarity = _POLARITIES.get(slug(as_text(written or HIGHER)))
    if polarity is None:
        raise FileError(
            layout.baseline,
            f"metric_polarity is {as_text(written)}; write {HIGHER} or {LOWER}",
        )
    return polarity


def parse_baseline(
    layout: DomainLayout, found: Object | None, settings: LoopSettings
) -> Baseline:
    data = lower_keys(found or {})
    harness, scope = (
        as_object(data.get("_harness")),
        as_object(data.get("scope_boundary")),
    )
    switches = as_object(harness.get("kill_switches") or data.get("kill_switches"))
    threshold = _number(
        layout,
        data,
        "_harness.rollback_metadata.regression_threshold",
        "_harness.regression_threshold",
        "regression_threshold",
    )
    threshold = threshold if settings.threshold is None else settings.threshold
    configured = (
        [settings.metric] if isinstance(settings.metric, str) else settings.metric or []
    )
    protected = (
        *as_texts(scope.get("protected")),
        *as_texts(scope.get("protected_paths")),
        *settings.protected,
    )
    return Baseline(
        exists=found is not None,
        metric=as_text(data.get("metric")).strip() or " + ".join(configured) or None,
        value=_number(layout, data, "primary_baseline"),
        polarity=settings.polarity or _polarity(layout, data.get("metric_polarity")),
        threshold=None if threshold is None else abs(threshold),
        has_scope=bool(scope),
        allow_edit=as_texts(scope.get("allow_edit")),
        protected=protected,
        constraints=as_object(data.get("constraints")),
        oracle_command=as_text(harness.get("oracle_command")) or None,
        global_switch=layout.declared(
            switches.get("global"), layout.root / GLOBAL_HALT
        ),
        domain_switch=layout.declared(
            switches.get("per_domain"), layout.folder / ".STOP"
        ),
        lock_file=layout.declared(harness.get("lock_file"), layout.folder / ".lock"),
        history_file=layout.declared(
            harness.get("history_file"), layout.folder / "loop-history.jsonl"
        ),
    )

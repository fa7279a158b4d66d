"""Conventions that several of a loop's files share."""

from ...base.values import Object, as_text
from ...config.loops import LoopSettings

_LONGEST_EXCERPT = 40


def as_word(value: object) -> str:
    """A status, verdict or name, in the form in which it is compared."""
    return as_text(value).strip().lower()


def excerpt(value: object) -> str:
    """The start of a bad value, to quote in a message."""
    return as_text(value)[:_LONGEST_EXCERPT]


def oracle_status(fields: Object) -> str:
    """How the measurement went. A file that does not say means "ok"."""
    return as_word(fields.get("oracle_status")) or "ok"


def metric_paths(settings: LoopSettings) -> list[str]:
    """The dotted paths whose values add up to the metric, if the settings give any."""
    if not settings.metric:
        return []
    if isinstance(settings.metric, str):
        return [settings.metric]
    return settings.metric

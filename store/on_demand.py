"""The tables that are costly to make, and so are made only for a query on them."""

from collections.abc import Iterable, Sequence

from ..core.base.files.source import Source
from ..core.base.values import as_text, grouped
from ..core.operations.claims import compare_claim
from ..core.operations.status import Status
from ..core.operations.timeline import TimelineEvent, timeline
from ..core.verify.comparison.models import MetricComparison, number_in
from .database import SqlRow
from .tables import Feed


def _raw_metric_rows(claim_id: str, comparison: MetricComparison) -> Iterable[SqlRow]:
    for numbers in comparison.variants:
        for rank, metric in enumerate(numbers.metrics, start=1):
            text = as_text(metric.value) if metric.number is None else ""
            place = (None, None, None)
            if metric.place:
                place = (metric.place.table, metric.place.row, metric.place.column)
            yield (
                claim_id,
                numbers.variant.tag,
                rank,
                metric.file,
                metric.name,
                metric.number,
                text or None,
                number_in(metric.main),
                metric.main_source or None,
                metric.difference,
                metric.group,
                metric.is_shown,
                metric.deviation,
                *(metric.interval or (None, None)),
                *place,
                "; ".join(metric.flags) or None,
            )


def raw_metrics_feed(source: Source, status: Status) -> Feed:
    """The feed of `raw_metrics`, for which the variants' result files are read."""
    comparisons = {
        claim.id: compare_claim(source, status, claim)
        for claim in status.tree.claims
        if claim.evidence.variants
    }
    return Feed(comparisons, _raw_metric_rows)


def _event_rows(subject: str, events: Sequence[TimelineEvent]) -> Iterable[SqlRow]:
    for event in events:
        yield (subject, event.at, event.name, event.text, event.tone, event.target)


def timeline_feed(status: Status) -> Feed:
    return Feed(
        grouped(timeline(status), lambda event: str(event.subject)), _event_rows
    )

"""Putting a variant's values in the order in which an operator would read them."""

from collections.abc import Sequence
from typing import get_args

from ...base.values import grouped
from .models import MetricGroup, RawMetric
from .pairing import leaf_of

_GROUP_ORDER: tuple[MetricGroup, ...] = get_args(MetricGroup)
# After this many single values, the tables come before any more of the same group.
_MOST_BEFORE_TABLES = 8
# Judgments often round to this many places what the results have in full.
_PLACES_OF_A_REPEAT = 4

# Lower comes first.
_Rank = tuple[float, ...]


def _rank_of(metric: RawMetric) -> _Rank:
    group: float = _GROUP_ORDER.index(metric.group)
    if metric.flags and metric.is_shown and metric.group != "named":
        # Right after the paired ones.
        group = min(group, _GROUP_ORDER.index("paired") + 0.5)
    return group, not metric.main_source, -metric.relevance, len(metric.path)


def mark_repeats(metrics: Sequence[RawMetric]) -> None:
    """Fold away a number that another file has too, under the same name."""
    results = [each for each in metrics if each.is_result and each.number is not None]

    def identity(metric: RawMetric) -> tuple[object, ...]:
        row = metric.place.row if metric.place else None
        return row, leaf_of(metric), round(metric.number or 0, _PLACES_OF_A_REPEAT)

    for same in grouped(results, identity).values():
        first = min(same, key=lambda each: (not each.main_source, each.is_in_judgment))
        for metric in same:
            if metric.file != first.file:
                metric.group = "repeat"


def ranked(metrics: Sequence[RawMetric]) -> list[RawMetric]:
    """The named, the paired, the flagged and then the rest. A table stays whole."""
    shown = [metric for metric in metrics if metric.is_shown]
    singles = sorted((each for each in shown if not each.place), key=_rank_of)
    cells = [metric for metric in shown if metric.place]
    tables = grouped(cells, lambda each: (each.file, each.place and each.place.table))

    blocks: list[tuple[_Rank, list[RawMetric]]] = []
    for position, metric in enumerate(singles):
        group = _rank_of(metric)[0]
        blocks.append(((group, 0 if position < _MOST_BEFORE_TABLES else 2), [metric]))
    for members in tables.values():
        blocks.append(((min(map(_rank_of, members))[0], 1), members))
    blocks.sort(key=lambda block: block[0])
    folded = [metric for metric in metrics if not metric.is_shown]
    folded.sort(key=lambda metric: _GROUP_ORDER.index(metric.group))
    return [*(metric for _rank, members in blocks for metric in members), *folded]

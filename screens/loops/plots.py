"""A domain's history as a chart."""

import itertools
from datetime import date, timedelta

from ...core.base.text import number
from ...core.loops.health import LoopHealth
from ...core.loops.models import LOWER
from ...store import loop_queries
from ...store.database import Database
from ...store.loop_queries import Bucket
from ..widgets.chart import Plot, Point, Series

_FEWEST_SHOWN = 8


def _levels(loop: LoopHealth) -> list[Series]:
    domain = loop.domain
    baseline, worse = domain.baseline_value, 1 if domain.polarity == LOWER else -1
    if baseline is None:
        return []
    levels = [
        Series(f"baseline {number(baseline)}", [(0, baseline)], "level", "grey", "─")
    ]
    if threshold := domain.baseline.threshold:
        levels.append(
            Series(
                f"limit {number(baseline + worse * threshold)}",
                [(0, baseline + worse * threshold)],
                "level",
                "red",
                "╌",
            )
        )
    if loop.noise:
        edges = [
            Series(label, [(0, baseline + sign * loop.noise)], "level", "amber", "┈")
            for sign, label in ((1, "noise"), (-1, ""))
        ]
        levels = edges + levels
    return levels


def _title(loop: LoopHealth, what: str) -> str:
    better = {None: "direction unknown", LOWER: "↓ lower is better"}.get(
        loop.domain.polarity, "↑ higher is better"
    )
    return f"{better} · {what} · {loop.domain.metric or 'no metric'}"


def snapshot_plot(database: Database, loop: LoopHealth, zoom: int) -> Plot:
    buckets = loop_queries.snapshot_points(database, loop.domain.name)
    buckets = buckets[-max(_FEWEST_SHOWN, len(buckets) >> zoom) :]
    points: list[Point] = []
    for bucket in buckets:
        if (
            points and bucket.x - points[-1][0] > 7
        ):  # weeks without a snapshot are a gap too
            points.append((bucket.x, None))
        points.append((bucket.x, bucket.low))
    return Plot(
        _title(loop, "snapshots"),
        [*_levels(loop), Series("measured", points, "measured", "blue", "●")],
        gaps=[bucket.x for bucket in buckets if bucket.low is None],
        x_label=lambda day: str(
            date(1970, 1, 1) + timedelta(days=max(-719_000, min(day, 2_932_000)))
        ),
        whole_x=True,
        empty="No snapshot holds a measurement." if buckets else "No dated snapshots.",
    )


def _running_best(buckets: list[Bucket], lower: bool) -> list[Point]:
    kept = [
        (b.x, value)
        for b in buckets
        if (value := b.kept_low if lower else b.kept_high) is not None
    ]
    best = itertools.accumulate((value for _, value in kept), min if lower else max)
    steps: list[Point] = []
    for (x, _), value in zip(kept, best, strict=True):
        steps += [(x, steps[-1][1]), (x, value)] if steps else [(x, value)]
    return [*steps, (buckets[-1].x, steps[-1][1])] if steps else []


def cycle_plot(database: Database, loop: LoopHealth, zoom: int, width: int) -> Plot:
    recent = loop.domain.ledger.recent
    last = recent[-1].line if recent else 0
    first = max(1, last - max(_FEWEST_SHOWN, last >> zoom) + 1)
    buckets = loop_queries.cycle_buckets(
        database, loop.domain.name, first, last, max(10, width - 12)
    )
    kept: list[Point] = [(b.x, y) for b in buckets for y in {b.kept_low, b.kept_high}]
    dropped: list[Point] = [
        (b.x, y) for b in buckets for y in {b.low, b.high} - {b.kept_low, b.kept_high}
    ]
    best = (
        _running_best(buckets, loop.domain.polarity == LOWER)
        if loop.domain.polarity
        else []
    )
    offset = (
        last - loop.domain.ledger.cycles
    )  # header and seed lines come before the first cycle
    return Plot(
        _title(loop, "cycles"),
        [
            *_levels(loop),
            Series("best", best, "line", "green"),
            Series("rejected", dropped, "points", "amber", "×"),
            Series("kept", kept, "points", "blue", "●"),
        ],
        gaps=[bucket.x for bucket in buckets if bucket.low is None],
        x_label=lambda line: f"{line - offset:,.0f}",
        whole_x=True,
        empty="No cycles yet. `gatedeck loop run` and `gatedeck loop record` add them.",
    )

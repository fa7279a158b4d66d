"""A domain's history as a chart: of its dated snapshots, or of its cycles."""

from datetime import date, timedelta
from functools import partial

from ...core.base.text import number
from ...core.config.loops import Polarity
from ...core.loops.health import LoopHealth
from ...core.loops.models import LOWER
from ...store import loop_queries
from ...store.database import Database
from ...store.loop_queries import Bucket
from ..widgets.chart import Plot, Point, Series

_FEWEST_POINTS = 8
# The line is broken across a longer time without a snapshot.
_LONGEST_JOINED_DAYS = 7
# Days since 1970 that stay within the years 1 to 9999, which is all a `date` holds.
_EARLIEST_DAY = -719_000
_LATEST_DAY = 2_932_000
_Y_AXIS_WIDTH = 12


def _latest_count(total: int, zoom: int) -> int:
    """How many of the latest points to show. Each step of zoom halves it."""
    return max(_FEWEST_POINTS, total // 2**zoom)


def _level(label: str, value: float, colour: str, marker: str) -> Series:
    return Series(label, [Point(0, value)], "level", colour, marker)


def _levels(loop: LoopHealth) -> list[Series]:
    """Level lines for the baseline, the noise around it, and the regression limit."""
    domain = loop.domain
    baseline = domain.baseline_value
    if baseline is None:
        return []
    levels: list[Series] = []
    if loop.noise:
        levels.append(_level("noise", baseline + loop.noise, "amber", "┈"))
        levels.append(_level("", baseline - loop.noise, "amber", "┈"))
    levels.append(_level(f"baseline {number(baseline)}", baseline, "grey", "─"))
    threshold = domain.baseline.threshold
    if threshold:
        if domain.polarity == LOWER:
            limit = baseline + threshold
        else:
            limit = baseline - threshold
        levels.append(_level(f"limit {number(limit)}", limit, "red", "╌"))
    return levels


def _title(loop: LoopHealth, what: str) -> str:
    domain = loop.domain
    if domain.polarity is None:
        direction = "direction unknown"
    elif domain.polarity == LOWER:
        direction = "↓ lower is better"
    else:
        direction = "↑ higher is better"
    metric = domain.metric or (domain.log and domain.log.column) or "no metric"
    if domain.guessed:
        metric += " (guessed)"
    return f"{direction} · {what} · {metric}"


def _unmeasured(buckets: list[Bucket]) -> list[float]:
    return [bucket.x for bucket in buckets if bucket.low is None]


def _date_label(days_since_1970: float) -> str:
    days = max(_EARLIEST_DAY, min(days_since_1970, _LATEST_DAY))
    return str(date(1970, 1, 1) + timedelta(days=days))


def snapshot_plot(database: Database, loop: LoopHealth, zoom: int) -> Plot:
    """The metric in each dated snapshot."""
    buckets = loop_queries.snapshot_points(database, loop.domain.name)
    buckets = buckets[-_latest_count(len(buckets), zoom) :]
    points: list[Point] = []
    for bucket in buckets:
        if points and bucket.x - points[-1].x > _LONGEST_JOINED_DAYS:
            points.append(Point(bucket.x, None))
        points.append(Point(bucket.x, bucket.low))
    return Plot(
        _title(loop, "snapshots"),
        [*_levels(loop), Series("measured", points, "measured", "blue", "●")],
        gaps=_unmeasured(buckets),
        x_label=_date_label,
        whole_x=True,
        empty="No snapshot holds a measurement." if buckets else "No dated snapshots.",
    )


def _running_best(buckets: list[Bucket], *, is_lower_better: bool) -> list[Point]:
    """A staircase of the best kept value so far, carried on to the last bucket."""
    better_of = min if is_lower_better else max
    steps: list[Point] = []
    best: float | None = None
    for bucket in buckets:
        kept = bucket.kept_low if is_lower_better else bucket.kept_high
        if kept is None:
            continue
        if best is None:
            best = kept
        else:
            steps.append(Point(bucket.x, best))  # the corner of the step
            best = better_of(best, kept)
        steps.append(Point(bucket.x, best))
    if steps:
        steps.append(Point(buckets[-1].x, best))
    return steps


def _cycle_series(polarity: Polarity | None, buckets: list[Bucket]) -> list[Series]:
    kept: list[Point] = []
    rejected: list[Point] = []
    for bucket in buckets:
        kept_values = {bucket.kept_low, bucket.kept_high}
        # An extreme of the bucket that no kept cycle had is a rejected cycle's.
        rejected_values = {bucket.low, bucket.high} - kept_values
        kept += [Point(bucket.x, value) for value in kept_values]
        rejected += [Point(bucket.x, value) for value in rejected_values]
    best: list[Point] = []
    if polarity:
        best = _running_best(buckets, is_lower_better=polarity == LOWER)
    return [
        Series("best", best, "line", "green"),
        Series("rejected", rejected, "points", "amber", "×"),
        Series("kept", kept, "points", "blue", "●"),
    ]


def last_ledger_line(loop: LoopHealth) -> int:
    """The line of the ledger that holds the newest cycle, or 0 if there is none."""
    recent = loop.domain.ledger.recent
    return recent[-1].line if recent else 0


def _stretch(loop: LoopHealth, zoom: int, width: int) -> tuple[int, int, int]:
    """The first line and the last to chart, and the number of buckets to make."""
    last_line = last_ledger_line(loop)
    log = loop.domain.log
    start = log.tries[0].line if log and log.tries and loop.domain.lists_tries else 1
    shown = _latest_count(last_line - start + 1, zoom)
    return max(start, last_line - shown + 1), last_line, max(10, width - _Y_AXIS_WIDTH)


def _cycle_label(loop: LoopHealth, line: float) -> str:
    """The number of the cycle on a line. A header or a seed line is no cycle."""
    other_lines = last_ledger_line(loop) - loop.domain.ledger.cycles
    return f"{line - other_lines:,.0f}"


def cycle_plot(database: Database, loop: LoopHealth, zoom: int, width: int) -> Plot:
    """The metric after each cycle, thinned to about one bucket a column."""
    stretch = _stretch(loop, zoom, width)
    buckets = loop_queries.cycle_buckets(database, loop.domain.name, *stretch)
    return Plot(
        _title(loop, "cycles"),
        [*_levels(loop), *_cycle_series(loop.domain.polarity, buckets)],
        gaps=_unmeasured(buckets),
        x_label=partial(_cycle_label, loop),
        whole_x=True,
        empty="No cycles yet. `gatedeck loop run` and `gatedeck loop record` add them.",
    )


def other_columns(loop: LoopHealth) -> list[str]:
    """The numeric columns of a loop's log, other than its metric."""
    log = loop.domain.log
    if log is None or not loop.domain.lists_tries:
        return []
    return [name for name in log.numbers if name != log.column]


def column_plot(
    database: Database, loop: LoopHealth, column: str, zoom: int, width: int
) -> Plot:
    """One of `other_columns` in each try."""
    stretch = _stretch(loop, zoom, width)
    buckets = loop_queries.column_buckets(database, loop.domain.name, column, *stretch)
    return Plot(
        f"{column} · not the metric; M makes it so",
        _cycle_series(None, buckets),
        x_label=partial(_cycle_label, loop),
        whole_x=True,
        empty="No try has a number in this column.",
    )

"""A history as a chart: of its dated snapshots, or of its tries."""

import math
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

from ...core.base.text import number
from ...core.config.loops import Polarity
from ...core.loops.domain import Domain
from ...core.loops.health import LoopHealth
from ...core.loops.models import LOWER
from ...store import loop_queries
from ...store.database import Database
from ...store.loop_queries import Bucket
from .. import theme
from ..charts.models import Plot, Point, Series
from .facts import last_ledger_line, metric_text
from .histories import ListedHistory
from .snapshots import day_label, day_number
from .tries import try_number

_FEWEST_POINTS = 8
# A search often gains most in its first tries. Within this share of the tries, those
# that would squeeze the rest into this share of the height become marks at the edge.
_EARLY_SHARE = 0.15
_FLAT_SHARE = 0.25
# In multiples of the range of the kept values.
_FURTHEST_BASELINE = 4
# The line is broken across a longer time without a snapshot.
_LONGEST_JOINED_DAYS = 7
# With more runs than this on a chart, their boundaries would hide the tries.
_MOST_BOUNDARIES = 12
_NO_HISTORY = (
    "No tries and no dated snapshots. `gatedeck loop run` and `gatedeck loop record` "
    "add tries."
)


@dataclass(frozen=True)
class ChartRequest:
    """Which part of a history to chart, and how finely."""

    # Lines of the ledger; or for snapshots, positions among them. Both are included.
    first: int
    last: int
    # One of `other_columns`, or empty for the metric.
    column: str
    buckets: int
    # Whether the y range must hold even the first few kept values.
    whole_range: bool = False


def window(first: int, last: int, zoom: int, cursor: int) -> tuple[int, int]:
    """A part of a range that holds the cursor. Each step of zoom halves it.

    It moves by half its length, so that the chart stays still under most keys.
    """
    size = max(_FEWEST_POINTS, (last - first + 1) // 2**zoom)
    step = size // 2
    steps_back = max(0, math.ceil((last - size + 1 - cursor) / step))
    start = max(first, last - size + 1 - steps_back * step)
    return start, min(last, start + size - 1)


def other_columns(loop: LoopHealth) -> list[str]:
    """The numeric columns of a loop's log, other than its metric."""
    log = loop.domain.log
    if log is None or not loop.domain.lists_tries:
        return []
    return [name for name in log.numbers if name != log.column]


def _level(label: str, value: float, style: str, marker: str) -> Series:
    return Series(label, [Point(0, value)], "level", style, marker, sets_range=False)


def _is_near(baseline: float, values: list[float]) -> bool:
    """Whether a range can be stretched to the baseline, and still show the values."""
    if len(set(values)) < 2:
        return True
    stretched = max(baseline, *values) - min(baseline, *values)
    return stretched <= _FURTHEST_BASELINE * (max(values) - min(values))


def _levels(loop: LoopHealth, measured: Series) -> list[Series]:
    """Level lines for the baseline, the noise around it, and the regression limit."""
    domain = loop.domain
    baseline = domain.baseline_value
    if baseline is None:
        return []
    levels: list[Series] = []
    if loop.noise:
        levels.append(_level("noise", baseline + loop.noise, theme.FAINT, "┈"))
        levels.append(_level("", baseline - loop.noise, theme.FAINT, "┈"))
    threshold = domain.baseline.threshold
    if threshold:
        limit = baseline + (threshold if domain.polarity == LOWER else -threshold)
        levels.append(_level(f"limit {number(limit)}", limit, theme.BAD, "╌"))
    level = _level(f"baseline {number(baseline)}", baseline, theme.MUTED, "┄")
    return [*levels, replace(level, sets_range=_is_near(baseline, measured.values))]


def _gaps(points: list[Point]) -> list[tuple[float, float]]:
    """The first and last x of each run of points that have no value."""
    stretches = groupby(points, key=lambda point: point.y is None)
    gaps = [list(stretch) for is_gap, stretch in stretches if is_gap]
    return [(gap[0].x, gap[-1].x) for gap in gaps]


def snapshot_plot(history: ListedHistory, request: ChartRequest) -> Plot:
    """The metric in each dated snapshot."""
    snapshots = history.domain.series.snapshots[request.first : request.last + 1]
    points = [Point(day_number(each), each.value) for each in snapshots]
    line: list[Point] = []
    for point in points:
        if line and point.x - line[-1].x > _LONGEST_JOINED_DAYS:
            line.append(Point(point.x, None))
        line.append(point)
    measured = Series("measured", line, "measured")
    return Plot(
        f"{history.name} · {metric_text(history.loop)}",
        [*_levels(history.loop, measured), measured],
        gaps=_gaps(points),
        x_label=day_label,
        whole_x=True,
        empty="No snapshot holds a measurement." if snapshots else _NO_HISTORY,
    )


def _running_best(buckets: list[Bucket], polarity: Polarity) -> list[Point]:
    """The best kept value so far, carried on to the last bucket."""
    better_of = min if polarity == LOWER else max
    steps: list[Point] = []
    best: float | None = None
    for bucket in buckets:
        kept = bucket.kept_low if polarity == LOWER else bucket.kept_high
        if kept is not None:
            best = kept if best is None else better_of(best, kept)
            steps.append(Point(bucket.x, best))
    return [*steps, Point(buckets[-1].x, best)] if steps else []


def _try_series(polarity: Polarity | None, buckets: list[Bucket]) -> list[Series]:
    kept: list[Point] = []
    rejected: list[Point] = []
    for bucket in buckets:
        kept_values = {bucket.kept_low, bucket.kept_high}
        # An extreme of the bucket that no kept try had is a rejected try's.
        rejected_values = {bucket.low, bucket.high} - kept_values
        kept += [Point(bucket.x, value) for value in kept_values]
        rejected += [Point(bucket.x, value) for value in rejected_values]
    best = _running_best(buckets, polarity) if polarity else []
    return [
        Series("best", best, "steps", theme.GOOD),
        Series("rejected", rejected, "points", theme.MUTED, "×", sets_range=False),
        Series("kept", kept, "points"),
    ]


def _early_leaps(kept: list[Point], request: ChartRequest) -> int:
    """How many of the first kept points would flatten all the progress after them."""
    values = [point.y or 0 for point in kept]
    early_until = request.first + (request.last - request.first) * _EARLY_SHARE
    for leaps in range(1, len(kept) - _FEWEST_POINTS + 1):
        if kept[leaps - 1].x > early_until:
            break
        rest = values[leaps:]
        if 0 < max(rest) - min(rest) < (max(values) - min(values)) * _FLAT_SHARE:
            return leaps
    return 0


def _progress(
    database: Database, domain: Domain, best: Series, request: ChartRequest
) -> str:
    """Such as " · best 0.67 → 0.93", counted from before the first kept edit."""
    if not best.values:
        return ""
    worst_of = max if domain.polarity == LOWER else min
    first_step = loop_queries.first_kept_step(
        database, domain.name, request.first, request.last
    )
    start = worst_of([*first_step, best.values[0]])
    if start == best.values[-1]:
        return ""
    return f" · best {number(start)} → {number(best.values[-1])}"


def _metric_series(
    database: Database, loop: LoopHealth, buckets: list[Bucket], request: ChartRequest
) -> tuple[list[Series], str]:
    """The levels and the tries, and a remark on the progress for the title."""
    best, rejected, kept = _try_series(loop.domain.polarity, buckets)
    points = [point for point in kept.points if point.y is not None]
    leaps = 0 if request.whole_range else _early_leaps(points, request)
    early = replace(kept, label="", points=points[:leaps], sets_range=False)
    kept = replace(kept, points=points[leaps:])
    series = [
        *_levels(loop, kept),
        replace(best, sets_range=False),
        rejected,
        early,
        kept,
    ]
    progress = _progress(database, loop.domain, best, request)
    return series, f"{progress} · - shows its start" if leaps else progress


def _try_label(domain: Domain, line: float) -> str:
    # The axis of a single try reaches one beyond it on each side.
    recent = domain.ledger.recent
    if len(recent) == 1 and round(line) != recent[0].line:
        return ""
    return f"{try_number(domain, line):,}"


def try_plot(database: Database, history: ListedHistory, request: ChartRequest) -> Plot:
    """The metric or another column in each try, thinned to about one bucket a cell."""
    loop = history.loop
    domain = history.domain
    stretch = (request.first, request.last, request.buckets)
    if request.column:
        title = f"{request.column} · not the metric; M makes it so"
        buckets = loop_queries.column_buckets(
            database, domain.name, request.column, *stretch
        )
        series = _try_series(None, buckets)
    else:
        title = f"{history.name} · {metric_text(loop)}"
        buckets = loop_queries.cycle_buckets(database, domain.name, *stretch)
        series, remark = _metric_series(database, loop, buckets, request)
        title += remark
    starts = [run.first_line for run in history.runs[1:]]
    boundaries = [line - 0.5 for line in starts if request.first < line <= request.last]
    return Plot(
        title,
        series,
        gaps=_gaps([Point(bucket.x, bucket.low) for bucket in buckets]),
        boundaries=boundaries if len(boundaries) <= _MOST_BOUNDARIES else (),
        x_label=partial(_try_label, domain),
        whole_x=True,
        x_origin=last_ledger_line(loop) - domain.ledger.cycles,
        empty="No try has a number here.",
    )


def history_plot(
    database: Database, history: ListedHistory, request: ChartRequest
) -> Plot:
    if history.of_snapshots:
        return snapshot_plot(history, request)
    return try_plot(database, history, request)

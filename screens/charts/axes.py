"""The range that an axis covers, and its round ticks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from .models import Plot

# Differences of larger values could overflow.
_LARGEST_VALUE = 1e300
# How far another value may stretch the range, as a share of it.
_STRETCH = 0.5
# Tukey's fences lie this many interquartile ranges outside the quartiles.
_FENCE = 3
_ROWS_PER_TICK = (2, 3, 4, 5, 6)
# How much wider than its values an axis may get, for the sake of even ticks.
_LOOSEST = 1.3


@dataclass(frozen=True)
class Axis:
    """A range of values, spread over so many cells of the screen."""

    low: float
    high: float
    cells: int

    def position(self, value: float) -> float:
        """From 0 at `low` to the last cell at `high`."""
        share = (bounded(value) - self.low) / (self.high - self.low)
        # Anything outside the range is as good as just outside.
        return max(-1, min(2, share)) * (self.cells - 1)

    def cell(self, value: float) -> int:
        return round(self.position(value))

    def value(self, cell: int) -> float:
        return self.low + (self.high - self.low) * cell / max(1, self.cells - 1)


def bounded(value: float) -> float:
    return max(-_LARGEST_VALUE, min(_LARGEST_VALUE, value))


def range_of(values: Sequence[float]) -> tuple[float, float]:
    """The lowest and the highest, or a range round them if they are about the same."""
    low = bounded(min(values))
    high = bounded(max(values))
    size = max(abs(low), abs(high))
    if high - low > max(size * 1e-12, 1e-300):
        return low, high
    margin = size * 0.05 if size > 1e-200 else 1
    return low - margin, high + margin


def _fences(values: Sequence[float]) -> tuple[float, float]:
    ordered = sorted(values)
    lower = ordered[(len(ordered) - 1) // 4]
    upper = ordered[3 * (len(ordered) - 1) // 4]
    return lower - _FENCE * (upper - lower), upper + _FENCE * (upper - lower)


def y_range(plot: Plot) -> tuple[float, float]:
    """The range of the series that set it, stretched to other values that are near."""
    if plot.y_range:
        return plot.y_range
    firm: list[float] = []
    loose: list[float] = []
    for series in plot.series:
        values = firm if series.sets_range else loose
        values += map(bounded, series.values)
    if len(set(firm)) > 1:
        reach = _STRETCH * (max(firm) - min(firm))
        lowest = min(firm) - reach
        highest = max(firm) + reach
    else:
        # One kept value gives no scale, so the bulk of the others must.
        lowest, highest = _fences(loose or firm)
    return range_of([*firm, *(each for each in loose if lowest <= each <= highest)])


def round_step(least: float) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    steps = (factor * power for factor in (1, 2, 5, 10, 20))
    return next(step for step in steps if step >= least * (1 - 1e-9))


def multiples(step: float, low: float, high: float) -> list[float]:
    first = math.ceil(low / step - 1e-9)
    last = math.floor(high / step + 1e-9)
    return [number * step for number in range(first, last + 1)]


def round_ticks(low: float, high: float, most: int) -> list[float]:
    """Round values in a range: up to about `most`, and at least two."""
    for parts in range(max(1, most), max(1, most) + 10):
        ticks = multiples(round_step((high - low) / parts), low, high)
        if len(ticks) > 1:
            return ticks
    return [low, high]


def tick_labels(ticks: Sequence[float]) -> list[str]:
    """Evenly spaced ticks, each with as many decimals as their step needs."""
    step = ticks[1] - ticks[0]
    size = max(map(abs, ticks))
    exponent = math.floor(math.log10(step) + 1e-3)
    if 1e-4 <= size < 1e7:
        return [f"{tick + 0.0:,.{max(0, -exponent)}f}" for tick in ticks]
    digits = max(0, math.floor(math.log10(size)) - exponent)
    return [f"{tick:.{digits}e}" if tick else "0" for tick in ticks]


def even_axis(low: float, high: float, cells: int) -> tuple[Axis, list[float]]:
    """An upright axis over a range, and its round ticks, which are evenly spaced.

    The range is widened as little as it takes to put every tick exactly on a row.
    """
    spans = cells - 1
    candidates: list[tuple[float, int, Axis, list[float]]] = []
    for rows_per_tick in _ROWS_PER_TICK:
        step = round_step((high - low) / spans * rows_per_tick)
        unit = step / rows_per_tick
        # A value may be half a row beyond either end, and still be drawn on that row.
        first = math.floor(low / unit + 0.49)
        spare = first + spans - math.ceil(high / unit - 0.49)
        first -= spare // 2 if low < 0 else min(spare // 2, first)
        axis = Axis(first * unit, (first + spans) * unit, cells)
        ticks = multiples(step, axis.low, axis.high)
        if spare >= 0 and len(ticks) > 1 and axis.high > axis.low:
            candidates.append((unit, rows_per_tick, axis, ticks))
    tight = [each for each in candidates if each[0] * spans < _LOOSEST * (high - low)]
    if not tight:
        return Axis(low, high, cells), round_ticks(low, high, cells // 2 + 1)
    _unit, _rows, axis, ticks = min(tight, key=lambda each: each[:2])
    return axis, ticks

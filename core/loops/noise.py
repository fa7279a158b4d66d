"""The noise of a metric: how much it scatters when the code stays the same.

A history in which the code was improving scatters too, and would excuse ever larger
losses. So only *repeats* count: values that were measured on one and the same code.
"""

import math
import statistics
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import pairwise

from ..base.values import grouped
from ..config.loops import NoiseSettings
from .measurements import BoundMeasurement
from .models import Cycle, Snapshot

RepeatedValues = list[float]


def measured_repeats(measurements: Iterable[BoundMeasurement]) -> list[RepeatedValues]:
    """gatedeck's own measurements, by the content that they were taken on."""
    bound = [each for each in measurements if each.fingerprint]
    by_content = grouped(bound, lambda each: (each.fingerprint, each.unseen_inputs))
    return [
        [each.value for each in group if each.value is not None]
        for group in by_content.values()
    ]


def _drifts(values: RepeatedValues) -> bool:
    """Whether neighbours are much more alike than the rest, as in a trend or a step.

    For independent values, the mean squared step is about twice the variance.
    """
    squared_steps = [(later - earlier) ** 2 for earlier, later in pairwise(values)]
    return statistics.fmean(squared_steps) <= statistics.variance(values)


def snapshot_repeats(
    snapshots: Iterable[Snapshot], cycles: Iterable[Cycle], commits: Iterable[datetime]
) -> list[RepeatedValues]:
    """The snapshots between one change of the code and the next.

    A snapshot does not say what it measured. So a stretch is left out if its values
    drift, which shows a change that neither the `cycles` nor the `commits` do.
    """
    kept_times = [cycle.ts for cycle in cycles if cycle.kept and cycle.ts]
    changes = sorted([*kept_times, *commits])
    stretches = grouped(snapshots, lambda snapshot: bisect_left(changes, snapshot.at))
    repeats: list[RepeatedValues] = []
    for stretch in stretches.values():
        values = [each.value for each in stretch if each.value is not None]
        # Any two or three values could be a trend.
        if len(values) > 3 and (len(set(values)) == 1 or not _drifts(values)):
            repeats.append(values)
    return repeats


def pooled_deviation(repeats: Iterable[Sequence[float]]) -> float:
    """The standard deviation within each of `repeats`, pooled. 0 if none has two."""
    usable = [values for values in repeats if len(values) > 1]
    squares = sum(statistics.variance(each) * (len(each) - 1) for each in usable)
    degrees_of_freedom = sum(len(each) - 1 for each in usable)
    return math.sqrt(squares / degrees_of_freedom) if usable else 0


def noise_threshold(
    repeats: Sequence[RepeatedValues], settings: NoiseSettings | None
) -> float | None:
    """The largest loss that the pooled scatter of the latest repeats could explain.

    None when it is not configured, and until there are enough measurements.
    """
    usable = [values for values in repeats if len(values) > 1]
    if settings is None or sum(map(len, usable)) < settings.min_measurements:
        return None
    room = settings.window
    in_window: list[RepeatedValues] = []
    for values in reversed(usable):
        if room < 2:
            break
        latest = values[-room:]
        room -= len(latest)
        in_window.append(latest)
    return settings.sigmas * pooled_deviation(in_window)

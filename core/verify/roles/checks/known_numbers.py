"""The numbers that a result holds, and those that follow from them by plain arithmetic.

Only like is set against like. If every two numbers of a large result gave a difference,
any invented number would be among them.
"""

import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from operator import attrgetter
from typing import NamedTuple, cast

from ....base.intervals import half_width
from ....base.values import Object, as_number, grouped, last_key
from ....base.vocabulary import words_of
from ...metric_words import without_arm

# With more numbers than this, each is compared only with those of a like name.
_MOST_COMPARED_FREELY = 12
_MOST_COMPARED = 40
_LONGEST_PAIRED_SERIES = 30
_NORMAL_QUANTILE = 1.96


class KnownNumber(NamedTuple):
    """A number, and the path of the field that it is or sums up."""

    name: str
    value: float


def named_numbers(value: object, name: str = "") -> Iterator[KnownNumber]:
    """Yield the finite numbers of a result, by their path less any position or seed."""
    if isinstance(value, dict):
        for key, child in cast(Object, value).items():
            yield from named_numbers(child, _path_to(name, key))
    elif isinstance(value, list):
        for item in cast(list[object], value):
            yield from named_numbers(item, name)
    else:
        number = as_number(value)
        if number is not None:
            yield KnownNumber(name, number)


@lru_cache(maxsize=4096)
def _path_to(name: str, key: str) -> str:
    """The path of a field within `name`. A key such as `seed_2` adds nothing to it."""
    position = key.lower().removeprefix("seed").removeprefix("fold").strip("_- ")
    return name if position.isdecimal() else f"{name}.{key}".removeprefix(".")


def _summaries(values: Sequence[float]) -> list[float]:
    return [statistics.fmean(values), max(values), min(values), values[-1]]


def _rates(counts: dict[str, float]) -> Iterator[float]:
    """Yield the usual rates of a confusion matrix, or of so many right out of all."""
    tp, fp, fn, tn = (counts.get(name, 0) for name in ("tp", "fp", "fn", "tn"))
    shares = [
        *((tp, tp + fp), (tp, tp + fn), (tn, tn + fp), (fp, fp + tn)),
        *((2 * tp, 2 * tp + fp + fn), (tp + tn, tp + fp + fn + tn)),
        (counts.get("correct", 0), counts.get("total", 0)),
    ]
    yield from (part / whole for part, whole in shares if whole)


def _spreads(values: Sequence[float]) -> Iterator[float]:
    """Yield what a report may put after "±", and the ends of the intervals."""
    mean = statistics.fmean(values)
    deviation = statistics.stdev(values)
    yield from (max(values) - min(values), statistics.median(values))
    reaches = [half_width(deviation, len(values))]
    for each in (deviation, statistics.pstdev(values)):
        error = each / math.sqrt(len(values))
        yield from (each, error)
        reaches.append(_NORMAL_QUANTILE * error)
    for reach in reaches:
        yield from (reach, mean - reach, mean + reach)


@dataclass(frozen=True)
class Derivations:
    """The kinds of arithmetic that a sentence hints at, besides a plain difference."""

    ratios: bool
    spreads: bool
    averages: bool
    # As from an accuracy to an error rate.
    complements: bool


def comparisons(one: float, other: float, wanted: Derivations) -> Iterator[float]:
    """Yield the difference of two numbers, and whatever else is `wanted` of them."""
    difference = one - other
    yield difference
    if wanted.averages:
        yield (one + other) / 2
    if not wanted.ratios:
        return
    wholes = [one, other]
    if wanted.complements:  # for the share of the errors that was removed
        wholes += [top - each for top in (1, 100) for each in (one, other)]
    yield from (difference / whole for whole in wholes if whole > 0)
    if one and other:
        yield from (one / other, other / one)


class KnownNumbers:
    """All that a report may cite from one result."""

    def __init__(self, result: object) -> None:
        self.recorded = list(named_numbers(result))
        self._series = {
            name: [each.value for each in numbers]
            for name, numbers in grouped(self.recorded, attrgetter("name")).items()
        }
        self.means = [
            KnownNumber(name, statistics.fmean(values))
            for name, values in self._series.items()
            if len(values) > 1
        ]

    @property
    def names(self) -> list[str]:
        return list(self._series)

    def _pairs(self) -> Iterator[tuple[list[float], list[float]]]:
        """Yield the series that a report may set against each other."""
        names = self.names
        groups = [names]
        if len(names) > _MOST_COMPARED_FREELY:
            groups = [
                *grouped(names, lambda name: without_arm(words_of(name))[-1:]).values(),
                *grouped(names, lambda name: name.rpartition(".")[0]).values(),
            ]
        for group in groups:
            for one, other in combinations(group[:_MOST_COMPARED], 2):
                yield self._series[one], self._series[other]

    def _of_each_series(self, wanted: Derivations) -> Iterator[float]:
        for values in self._series.values():
            if wanted.complements:
                yield from (
                    top - each for top in (1, 100) for each in _summaries(values)
                )
            if len(values) > 1:
                yield from comparisons(values[-1], values[0], wanted)
                yield from _spreads(values) if wanted.spreads else ()

    def derived(self, wanted: Derivations) -> Iterator[float]:
        """Yield the differences, and whatever else is `wanted`."""
        yield from self._of_each_series(wanted)
        by_record = grouped(self.names, lambda name: name.rpartition(".")[0])
        for names in by_record.values():
            last = {last_key(name).lower(): self._series[name][-1] for name in names}
            yield from _rates(last)
        for ones, others in self._pairs():
            for pair in zip(_summaries(ones), _summaries(others), strict=True):
                yield from comparisons(*pair, wanted)
            if 1 < len(ones) == len(others) <= _LONGEST_PAIRED_SERIES:
                paired = [one - other for one, other in zip(ones, others, strict=True)]
                yield from paired
                yield from _spreads(paired) if wanted.spreads else ()
        if wanted.averages:
            # As over the data sets of `iris.accuracy` and `wine.accuracy`.
            for names in grouped(self.names, last_key).values():
                means = [statistics.fmean(self._series[name]) for name in names]
                yield statistics.fmean(means)

"""Telling a measurement from the number that a loop logs when it has none."""

import re
from collections.abc import Sequence

from ...config.loops import Polarity
from ..models import LOWER
from .models import ColumnValues, TryOutcome

# A placeholder is at least this many times the size of any real value.
_HUGE = 1e6
# A round one, such as 999 or 1000, need only be this many times.
_LARGE = 5
_ROUND = re.compile(r"9{2,}(\.9+|\.0)?|10{2,}(\.0)?|1e\+\d+")


def _is_round(value: float) -> bool:
    return _ROUND.fullmatch(repr(abs(value))) is not None


def _is_marker(value: float, real: Sequence[float]) -> bool:
    """Whether a value is a huge number, or a -1 where none is negative."""
    if not real:
        return False
    if value == -1 and min(real) >= 0:
        return True
    largest = max(map(abs, real))
    if _is_round(value):
        return abs(value) > _LARGE * largest
    return abs(value) > _HUGE * largest


def _kept_zeros_that_are_real(
    kept: dict[int, float], polarity: Polarity | None
) -> set[int]:
    """The rows whose kept 0 is a step in the loop's direction, and so a real value."""
    zeros = {index for index, value in kept.items() if value == 0}
    others = {index: value for index, value in kept.items() if value != 0}
    if not others or min(others.values()) < 0 < max(others.values()):
        return zeros
    if polarity is None:
        return {index for index in zeros if not min(others) < index < max(others)}
    is_positive = max(others.values()) > 0
    if is_positive == (polarity == LOWER):
        # 0 is the best there is, and no loop would keep a worse value after it.
        return {index for index in zeros if index > max(others)}
    return {index for index in zeros if index < min(others)}


def measurements(
    values: ColumnValues,
    outcomes: Sequence[TryOutcome] | None,
    polarity: Polarity | None,
) -> ColumnValues:
    """A column's values, with None for each placeholder. `outcomes` may be unknown."""
    known = {index: value for index, value in enumerate(values) if value is not None}
    kept = known
    if outcomes is not None:
        kept = {
            index: value
            for index, value in known.items()
            if outcomes[index] is TryOutcome.KEPT
        }
    typical = [value for value in kept.values() if value != 0]
    # A loop may keep its baseline although that has only a placeholder.
    typical = [each for each in typical if not _is_round(each)] or typical
    if outcomes is None:
        typical = sorted(typical, key=abs)[: (len(typical) + 1) // 2]
    extremes = [min(typical), max(typical)] if typical else []

    real_zeros = _kept_zeros_that_are_real(kept, polarity)
    is_count = all(value.is_integer() for value in known.values())
    if outcomes is None and not is_count:
        real_zeros = set[int]()
    # Once a loop has kept a true 0, a try that is discarded may equal it.
    first_real_zero = min(real_zeros, default=len(values))

    measured: list[float | None] = list(values)
    for index, value in known.items():
        if outcomes and outcomes[index] is TryOutcome.INCORRECT:
            is_real = False
        elif value == 0 and index in kept:
            is_real = index in real_zeros
        elif index in kept and value > 0 and polarity != LOWER:
            is_real = True  # a gain may be any size, and may well be 100
        elif value == 0:
            is_discarded = outcomes and outcomes[index] is TryOutcome.DISCARDED
            is_real = bool(is_discarded) and index > first_real_zero
        else:
            is_real = not _is_marker(value, extremes)
        if not is_real:
            measured[index] = None
    return tuple(measured)

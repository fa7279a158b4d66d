"""Student's t interval for the mean of a few repeats."""

import math
import statistics
from collections.abc import Sequence
from functools import cache

_UPPER_QUANTILE = 0.975


@cache
def t_quantile(probability: float, degrees_of_freedom: int) -> float:
    """A quantile of Student's t distribution."""
    # Imported here, because showing a stored result must not wait for SciPy.
    from scipy import special

    return float(special.stdtrit(degrees_of_freedom, probability))


def half_width(deviation: float, repeats: int) -> float:
    """Half the width of the 95% interval, for this standard deviation."""
    return t_quantile(_UPPER_QUANTILE, repeats - 1) * deviation / math.sqrt(repeats)


def interval_of_mean(values: Sequence[float]) -> tuple[float, float]:
    """The ends of the 95% interval for the mean of two or more values."""
    mean = statistics.mean(values)
    reach = half_width(statistics.stdev(values), len(values))
    return mean - reach, mean + reach

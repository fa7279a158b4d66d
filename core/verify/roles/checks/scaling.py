"""Telling when a division scales scores by their own maximum, mean or range."""

from dataclasses import replace

from .origins import ValueOrigin

_STATISTICS = {
    **dict.fromkeys(("max", "amax", "nanmax"), "maximum"),
    **dict.fromkeys(("min", "amin", "nanmin"), "minimum"),
    **dict.fromkeys(("mean", "nanmean", "average"), "mean"),
    "ptp": "range",
}
# As in a softmax, which subtracts the maximum first.
_NO_LONGER_A_SIZE = ("exp", "log", "sum")
_SIZES = {"maximum", "mean", "range"}


def statistic_of(function: str, values: ValueOrigin) -> ValueOrigin:
    """The origin of `function(values)`, which may be a statistic such as a maximum."""
    statistic = _STATISTICS.get(function)
    if function in _NO_LONGER_A_SIZE:
        return replace(values, statistics=frozenset())
    if statistic is None or not values.is_model_made:
        return values
    return replace(values, statistics=frozenset({statistic}), summarised=values.names)


def collected(items: ValueOrigin) -> ValueOrigin:
    """The origin of a list of these. A list of means is itself no mean."""
    return replace(items, statistics=frozenset())


def scales_by_own_size(numerator: ValueOrigin, denominator: ValueOrigin) -> bool:
    """Whether the denominator is the size of what the numerator is, or is one of."""
    if _SIZES.isdisjoint(denominator.statistics) or not numerator.is_model_made:
        return False
    if (
        len(denominator.statistics) == 1
        and denominator.statistics <= numerator.statistics
    ):
        return False  # one mean or best against another is a relative gain
    return not numerator.names.isdisjoint(denominator.summarised)

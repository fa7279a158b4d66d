"""Whether two runs gave the same results, as they do if a setting is ignored."""

import math

from ...base.files.table import column_name
from ...base.nested import outline
from ...base.values import as_number, exact, last_key, leaves
from ...base.vocabulary import Vocabulary
from ..criteria.rules import outcome_or_none
from ..metric_words import is_metric

# Numbers that differ from run to run, whatever the swap does.
_INCIDENTAL = Vocabulary(
    r"\w*time\w* seconds? secs? s ms minutes? hours? elapsed duration wall\w* date "
    r"started finished speed throughput per mem\w* rss pid seeds? id"
)
# A number with fewer decimals than this is taken to be exact, and not rounded.
_FEWEST_ROUNDED_DECIMALS = 3
# Results that agree on this many are taken to be the same, which passes nothing.
_MOST_VALUES_COMPARED = 20_000


def _numbers(result: object) -> dict[str, float]:
    values = leaves(outline(result, _MOST_VALUES_COMPARED))
    named = ((column_name(path), as_number(value)) for path, value in values)
    return {
        name: number
        for name, number in named
        if number is not None and not _INCIDENTAL.is_in(last_key(name))
    }


def _is_same_number(one: float, other: float) -> bool:
    """Whether two are equal, or one is the other rounded."""
    decimals = min(-int(exact(each).as_tuple().exponent) for each in (one, other))
    if decimals >= _FEWEST_ROUNDED_DECIMALS:
        return round(one, decimals) == round(other, decimals) or math.isclose(
            one, other
        )
    return math.isclose(one, other)


def has_same_results(criterion: str, result: object, main: object) -> bool:
    """Whether `result` only repeats `main`.

    The criterion's numbers and any other metrics decide. A script that ignores a swap
    may still take longer, or write down the setting that it was given.
    """
    own = _numbers(result)
    mains = _numbers(main)
    shared = {name: (own[name], mains[name]) for name in own.keys() & mains.keys()}
    pairs = [pair for name, pair in shared.items() if is_metric(name)]
    own_outcome = outcome_or_none(criterion, result)
    main_outcome = outcome_or_none(criterion, main)
    if own_outcome and main_outcome:
        pairs += zip(
            own_outcome.values.values(), main_outcome.values.values(), strict=False
        )
    pairs = pairs or list(shared.values())
    return bool(pairs) and all(_is_same_number(*pair) for pair in pairs)

"""A job's result over several seeds: the means, and their intervals. All pure."""

from collections.abc import Sequence

from ...base.intervals import interval_of_mean
from ...base.values import Object, as_object, exact_mean
from ...runs.results.rows import BY_SEED, mean_of
from ..criteria.models import CriterionResult
from ..criteria.rules import outcome_or_none
from ..models import SeedInterval


def _outcomes(criterion: str, results: Sequence[object]) -> list[CriterionResult]:
    """What the criterion gives on each seed. Empty unless it applies to them all."""
    outcomes = [outcome_or_none(criterion, result) for result in results]
    known = [outcome for outcome in outcomes if outcome]
    return known if len(known) == len(results) else []


def _deciding_numbers(outcome: CriterionResult) -> dict[str, float]:
    """What the criterion compares, and the fields that this is made from."""
    compared = {each.quantity: each.value for each in outcome.conditions}
    return compared | outcome.values


def mean_result(
    criterion: str, results: Sequence[object], seeds: Sequence[int]
) -> Object:
    """One result with the mean of each number.

    The criterion's numbers stand at its top, each with its interval. They are looked up
    on each seed first, since the last epoch of one need not be that of another.
    """
    by_seed = list(map(_deciding_numbers, _outcomes(criterion, results)))
    combined: Object = {}
    for name in by_seed[0] if by_seed else ():
        values = [numbers[name] for numbers in by_seed]
        combined[name] = exact_mean(values)
        if len(values) > 1:
            combined[f"{name}_ci95"] = interval_of_mean(values)

    means = mean_of(results)
    for name, value in (as_object(means) or {"results": means}).items():
        combined.setdefault(name, value)
    combined.pop("seed", None)  # the mean of the seeds themselves
    rows = zip(seeds, by_seed or results, strict=True)
    combined["seeds"] = list(seeds)
    combined[BY_SEED] = [{"seed": seed, **as_object(row)} for seed, row in rows]
    return combined


def intervals(criterion: str, results: Sequence[object]) -> list[SeedInterval]:
    """An interval for each of the criterion's comparisons, with arms paired by seed."""
    outcomes = _outcomes(criterion, results)
    if len(outcomes) < 2:
        return []
    per_condition: list[SeedInterval] = []
    for by_seed in zip(*(outcome.conditions for outcome in outcomes), strict=True):
        values = [condition.value for condition in by_seed]
        low, high = interval_of_mean(values)
        per_condition.append(
            SeedInterval(
                quantity=by_seed[0].quantity,
                sign=by_seed[0].sign,
                bound=by_seed[0].bound,
                mean=exact_mean(values),
                low=low,
                high=high,
                seeds=len(values),
            )
        )
    return per_condition

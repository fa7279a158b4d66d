"""The checks that the engine adds to a variant's audit, whichever back end made it.

They compare the variant with the main experiment, which no auditor is shown.
"""

import math
from collections.abc import Iterator

from ...base.files.table import column_name
from ...base.values import as_number, exact, leaves
from ...base.vocabulary import Vocabulary
from .. import explain, outcomes
from ..criteria.rules import outcome_or_none
from ..layout import MAIN_CONTROL
from ..metric_words import is_metric
from ..models import Evidence, Variant
from ..roles.questions import AuditCheck
from .verification import Verification

# Numbers that differ from run to run, whatever the swap does.
_INCIDENTAL = Vocabulary(
    r"\w*time\w* seconds? secs? s ms minutes? hours? elapsed duration wall\w* date "
    r"started finished speed throughput per mem\w* rss pid seeds? id"
)
# A number with fewer decimals than this is taken to be exact, and not rounded.
_FEWEST_ROUNDED_DECIMALS = 3


def _numbers(result: object) -> dict[str, float]:
    named = ((column_name(path), as_number(value)) for path, value in leaves(result))
    return {
        name: number
        for name, number in named
        if number is not None and not _INCIDENTAL.is_in(name.rpartition(".")[2])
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
    """Whether a variant's result only repeats that of the main experiment.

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


def _main_results(
    verification: Verification, evidence: Evidence
) -> Iterator[tuple[str, object]]:
    """Yield the name and the result of each run of the main experiment."""
    main = verification.main_result(evidence.id).content
    if main:
        yield "the main experiment", main
    for control in evidence.controls:
        if control.main_result:
            name = verification.workspace.relative(control.main_result)
            yield control.tag, verification.load_result(name).content


def _swap_effect(
    verification: Verification, evidence: Evidence, result: object
) -> AuditCheck:
    criterion = verification.criterion(evidence.id)
    mains = dict(_main_results(verification, evidence))
    if not mains:
        return AuditCheck(status="n/a", details="there is no main result to compare")
    for name, main in mains.items():
        if has_same_results(criterion, result, main):
            details = f"its results equal those of {name}, as if it ignored the swap"
            return AuditCheck(status="not_checked", details=details)
    return AuditCheck(status="pass", details="its results are not the main ones again")


def _fair_comparison(evidence: Evidence, tag: str) -> AuditCheck:
    """Whether the setting that the swap forced leaves the main verdict as it is."""
    control = evidence.control(tag)
    if control is None:
        return AuditCheck(status="not_checked", details=f"{tag} was not made")
    agreement = outcomes.agreement_of(control, evidence.main_verdict)
    if agreement is None:
        details = f"{tag} {explain.why_no_verdict(control)}"
        return AuditCheck(status="not_checked", details=details)
    if agreement.value:
        return AuditCheck(status="pass", details=f"{tag} comes to the main verdict")
    details = (
        f"{tag} overturns the main verdict without the swap "
        f"({explain.measured_text(control)}), so the variant says nothing of the swap"
    )
    return AuditCheck(status="fail", details=details)


def checks_of(
    verification: Verification, evidence: Evidence, variant: Variant, result: object
) -> dict[str, AuditCheck]:
    checks = {"swap_effect": _swap_effect(verification, evidence, result)}
    # The unchanged control decides about the whole claim: see `rules.assess`.
    if variant.control not in ("", MAIN_CONTROL):
        checks["fair_comparison"] = _fair_comparison(evidence, variant.control)
    return checks

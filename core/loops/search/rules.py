"""Pure rules of a search: when it ends, and which results are hard to believe."""

from collections.abc import Sequence
from itertools import takewhile

from ...base.text import count
from ...config.loops import LoopSettings, Polarity
from ..confirm.rules import gain_of
from ..models import LOWER, Baseline, Cycle
from ..rules import DecisionWord, LoopDecision, decide, limits_for, loss

# In a ledger's row, a change below this is a tie. A search may live on tiny gains.
SMALLEST_CHANGE = 1e-15
_RECENT_DELTAS = 5
# A value this many times the size of the best is a fault, and not a result.
_ABSURD_RATIO = 1e6
# One about a hundred times a fraction is that fraction in per cent.
_PERCENT_RATIOS = (70, 140)
# A gain is suspect at this many times the largest before it. One earlier gain says
# little about their size, so it takes more.
_LEAP_RATIO = 5
_LEAP_RATIO_AFTER_ONE = 10
_PERFECT_SCORES = (1, 100)
# How many different edits with one value show that edits do not reach the oracle: if
# no other value was ever seen, and if one was.
_SAME_FROM_THE_START = 3
_SAME_IN_A_ROW = 8


def tie_threshold(baseline: Baseline, settings: LoopSettings) -> float:
    """The change below which a ledger's row says plateau, in a search or a repair."""
    if settings.is_search:
        return SMALLEST_CHANGE
    return limits_for(baseline, settings).plateau_threshold


def tries_since_best(cycles: Sequence[Cycle], polarity: Polarity) -> int:
    """How many tries have ended since one was kept that beat all before it."""
    best: float | None = None
    since = 0
    for cycle in cycles:
        since += 1
        if best is None:
            best = cycle.metric_before
        if not cycle.kept or cycle.metric_after is None:
            continue
        if best is None or loss(best, cycle.metric_after, polarity) < 0:
            best = cycle.metric_after
            since = 0
    return since


def failures_in_a_row(cycles: Sequence[Cycle]) -> int:
    """How many of the latest tries measured nothing."""
    latest_first = reversed(cycles)
    return len(list(takewhile(lambda each: each.metric_after is None, latest_first)))


def out_of_patience(
    cycles: Sequence[Cycle], polarity: Polarity, settings: LoopSettings
) -> str:
    """Why a search has found all that it will, or "" if it should go on."""
    since = tries_since_best(cycles, polarity)
    if since < settings.patience:
        return ""
    return f"no new best in {count(since, 'try', 'tries')}"


def _decide_search(
    domain: str,
    loop_id: str,
    cycles: Sequence[Cycle],
    polarity: Polarity,
    settings: LoopSettings,
) -> LoopDecision:
    """Whether a search that another tool drives goes on. A failed try is routine."""
    failures = failures_in_a_row(cycles)
    impatience = out_of_patience(cycles, polarity, settings)
    decision: DecisionWord
    if failures >= settings.max_crashes:
        decision = "halt-misfire"
        reason = (
            f"{failures} tries in a row measured nothing; measure the best again, "
            "and if that works, record it as a rejected try and go on"
        )
    elif impatience:
        decision = "stop-plateau"
        reason = impatience
    else:
        decision = "continue"
        reason = "no rule for stopping applies"
    deltas = [each.metric_delta for each in cycles if each.metric_delta is not None]
    return LoopDecision(
        decision=decision,
        reason=reason,
        loop_id=loop_id,
        domain=domain,
        iterations=len(cycles),
        regressions=sum(cycle.verdict == "regressed" for cycle in cycles),
        misfires=sum(cycle.oracle_status != "ok" for cycle in cycles),
        recent_deltas=deltas[-_RECENT_DELTAS:],
    )


def decide_run(
    domain: str, cycles: Sequence[Cycle], baseline: Baseline, settings: LoopSettings
) -> LoopDecision:
    """Whether a run with some cycles goes on, by the rules of a search or a repair."""
    loop_id = cycles[-1].loop_id
    if settings.is_search:
        return _decide_search(domain, loop_id, cycles, baseline.polarity, settings)
    return decide(domain, loop_id, cycles, limits_for(baseline, settings))


def shape_of_search(
    cycles: Sequence[Cycle], polarity: Polarity, settings: LoopSettings
) -> str | None:
    """One word for how a search is going. None until there is anything to say."""
    if failures_in_a_row(cycles) >= settings.max_crashes:
        return "misfiring"
    if out_of_patience(cycles, polarity, settings):
        return "plateaued"
    has_gained = tries_since_best(cycles, polarity) < len(cycles)
    return "improving" if has_gained else None


def absurdity(value: float, best: float) -> str:
    """Why a value is a fault and no result, or "" if it could be one."""
    if abs(value) > _ABSURD_RATIO * max(abs(best), 1):
        return f"the value {value:g} is absurd"
    low, high = _PERCENT_RATIOS
    if 0 < best < 1 < value <= 100 and low * best <= value <= high * best:
        return f"the value {value:g} looks like a percentage, and {best:g} is none"
    return ""


def too_good(
    before: float, after: float, earlier_gains: Sequence[float], polarity: Polarity
) -> str:
    """Why a kept edit's gain is hard to believe, or "" if it is not."""
    gain = gain_of(before, after, polarity)
    gains = [each for each in earlier_gains if each > 0]
    ratio = _LEAP_RATIO if len(gains) > 1 else _LEAP_RATIO_AFTER_ONE
    if gains and gain > ratio * max(gains):
        return f"{gain / max(gains):,.0f} times the largest gain before it"
    # With no gains to compare with, only a step to a perfect score stands out.
    if polarity == LOWER:
        is_perfect = after == 0
    else:
        is_perfect = after in _PERFECT_SCORES and before >= after / 2
    if is_perfect and gain > max(gains, default=0):
        return "a perfect score"
    return ""


def edits_with_one_value(start_value: float | None, values: Sequence[float]) -> int:
    """How many edits in a row gave exactly one value, if that is too many; else 0.

    `values` has one for each different edit that was measured.
    """
    same = len(list(takewhile(lambda value: value == values[-1], reversed(values))))
    has_never_moved = same == len(values) and start_value in values
    enough = _SAME_FROM_THE_START if has_never_moved else _SAME_IN_A_ROW
    return same if same >= enough else 0

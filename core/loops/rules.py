"""Pure rules about better and worse, and about when a run should stop."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from ..base.values import JsonFields, exact
from ..config.loops import LoopSettings, Polarity
from .models import LOWER, Baseline, Cycle

# A domain whose last measurement is older than this is stale.
STALE_DAYS = 7
# By default, a change smaller than this is neither a gain nor a loss.
PLATEAU = 0.005
# The ledger's format rounds a delta to this many places.
DELTA_DECIMALS = 6

_DEFAULT_PLATEAU_WINDOW = 5
_DEFAULT_MAX_COMMITS = 50
_DEFAULT_MAX_MINUTES = 480

DecisionWord = Literal["continue", "stop-plateau", "halt-oscillating", "halt-misfire"]

_SHAPE_BY_DECISION: dict[DecisionWord, str] = {
    "halt-misfire": "misfiring",
    "halt-oscillating": "oscillating",
    "stop-plateau": "plateaued",
}
_SHAPE_BY_VERDICT = {
    "improved": "improving",
    "regressed": "worsening",
    "plateau": "plateaued",
}


def loss(before: float, after: float, polarity: Polarity) -> Decimal:
    """How much worse `after` is than `before`. Negative for an improvement."""
    change = exact(after) - exact(before)
    return change if polarity == LOWER else -change


def exceeds(before: float, after: float, polarity: Polarity, threshold: float) -> bool:
    """Whether the loss is more than `threshold`. One exactly equal to it is not."""
    return loss(before, after, polarity) > exact(threshold)


def best_of(values: Sequence[float | None], polarity: Polarity) -> float | None:
    """The best of the values that are known, or None when none is."""
    known = [value for value in values if value is not None]
    if polarity == LOWER:
        return min(known, default=None)
    return max(known, default=None)


def change_of(cycle: Cycle) -> float | None:
    """After minus before. The writer's own delta is trusted only if one is missing."""
    if cycle.metric_before is None or cycle.metric_after is None:
        return cycle.metric_delta
    return cycle.metric_after - cycle.metric_before


def contradicts(cycle: Cycle, polarity: Polarity) -> bool:
    """Whether a cycle's verdict claims a gain or a loss that its numbers do not show.

    store/bulk.py restates this in SQL.
    """
    change = change_of(cycle)
    if change is None:
        return False
    gain = -change if polarity == LOWER else change
    if cycle.verdict == "improved":
        return gain <= 0
    if cycle.verdict == "regressed":
        return gain >= 0
    return False


def verdict_for(
    before: float, after: float, polarity: Polarity, plateau: float = PLATEAU
) -> str:
    """The ledger's word for a change: plateau, regressed or improved."""
    lost = loss(before, after, polarity)
    if abs(lost) < exact(plateau):
        return "plateau"
    if lost > 0:
        return "regressed"
    return "improved"


@dataclass(frozen=True)
class RunLimits:
    """What ends a run of a loop."""

    # This many changes in a row, each smaller than the threshold, are a plateau.
    plateau_window: int
    plateau_threshold: float
    max_regressions: int
    max_commits: int
    max_minutes: float


def limits_for(baseline: Baseline, settings: LoopSettings) -> RunLimits:
    """Take each limit from gatedeck.toml, else from the baseline, else its default."""
    constraint = baseline.constraints.get
    window = constraint("plateau_window", _DEFAULT_PLATEAU_WINDOW)
    threshold = constraint("plateau_threshold", PLATEAU)
    # A search keeps few of its tries, and their number is capped already.
    usual_commits = sys.maxsize if settings.is_search else _DEFAULT_MAX_COMMITS
    commits = constraint("max_commits_per_session", usual_commits)
    minutes = constraint("max_wall_clock_minutes", _DEFAULT_MAX_MINUTES)
    return RunLimits(
        plateau_window=settings.plateau_window or max(1, int(window)),
        plateau_threshold=settings.plateau_threshold or threshold,
        max_regressions=settings.max_regressions,
        max_commits=settings.max_commits or int(commits),
        max_minutes=settings.max_minutes or minutes,
    )


@dataclass(frozen=True)
class LoopDecision(JsonFields):
    """Whether a run should go on, with the counts that decided it."""

    decision: DecisionWord
    reason: str
    loop_id: str
    domain: str
    iterations: int
    regressions: int
    # The cycles in which the oracle could not run.
    misfires: int
    recent_deltas: list[float]

    @property
    def is_halt(self) -> bool:
        """Whether the run went wrong. One that stops on a plateau has only finished."""
        return self.decision in ("halt-oscillating", "halt-misfire")


def _has_three_errors_in_a_row(cycles: Sequence[Cycle]) -> bool:
    streak = 0
    for cycle in cycles:
        if cycle.verdict != "error":
            streak = 0
            continue
        streak += 1
        if streak == 3:
            return True
    return False


def _is_plateau(recent_deltas: Sequence[float], limits: RunLimits) -> bool:
    if len(recent_deltas) != limits.plateau_window:
        return False
    return all(abs(delta) < limits.plateau_threshold for delta in recent_deltas)


def decide(
    domain: str, loop_id: str, cycles: Sequence[Cycle], limits: RunLimits
) -> LoopDecision:
    """Decide whether a run goes on, taking its verdicts and deltas as written."""
    misfires = sum(
        "couldnt_run" in (cycle.verdict, cycle.oracle_status) for cycle in cycles
    )
    regressions = sum(cycle.verdict == "regressed" for cycle in cycles)
    deltas = [cycle.metric_delta for cycle in cycles if cycle.metric_delta is not None]
    recent_deltas = deltas[-limits.plateau_window :]

    decision: DecisionWord
    if misfires:
        decision = "halt-misfire"
        reason = "the oracle could not run"
    elif _has_three_errors_in_a_row(cycles):
        decision = "halt-misfire"
        reason = "three cycles running ended in an error"
    elif regressions >= limits.max_regressions:
        decision = "halt-oscillating"
        reason = f"{regressions} cycles regressed"
    elif _is_plateau(recent_deltas, limits):
        decision = "stop-plateau"
        reason = (
            f"the last {len(recent_deltas)} changes were all under "
            f"{limits.plateau_threshold:g}"
        )
    else:
        decision = "continue"
        reason = "no rule for stopping applies"
    return LoopDecision(
        decision=decision,
        reason=reason,
        loop_id=loop_id,
        domain=domain,
        iterations=len(cycles),
        regressions=regressions,
        misfires=misfires,
        recent_deltas=recent_deltas,
    )


def _rejudged(cycle: Cycle, polarity: Polarity, plateau: float) -> Cycle:
    """A cycle with the verdict and the delta that its numbers give."""
    change = change_of(cycle)
    # An "error" is an edit rejected on other grounds, which the numbers cannot show.
    if change is None or cycle.verdict == "error":
        return cycle
    delta = round(change, DELTA_DECIMALS)
    verdict = verdict_for(0, delta, polarity, plateau)
    return cycle._replace(verdict=verdict, metric_delta=delta)


def shape_of(cycles: Sequence[Cycle], polarity: Polarity, limits: RunLimits) -> str:
    """One word for how a run is going, such as improving or oscillating.

    It is judged from the numbers, because the verdicts written may be wrong.
    """
    plateau = limits.plateau_threshold
    rejudged = [_rejudged(cycle, polarity, plateau) for cycle in cycles]
    decision = decide(domain="", loop_id="", cycles=rejudged, limits=limits).decision
    if decision != "continue":
        return _SHAPE_BY_DECISION[decision]
    net_change = sum(cycle.metric_delta or 0 for cycle in rejudged if cycle.kept)
    verdict = verdict_for(0, round(net_change, DELTA_DECIMALS), polarity, plateau)
    return _SHAPE_BY_VERDICT[verdict]

"""Pure rules about better and worse, and about when a run should stop."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Literal

from ..base.values import JsonFields, as_number, exact
from ..config.loops import LoopSettings, NoiseSettings, Polarity
from .models import LOWER, Baseline, Cycle

STALE_DAYS = 7
PLATEAU = 0.005


def loss(before: float, after: float, polarity: Polarity) -> Decimal:
    """How much worse `after` is. Negative for an improvement."""
    change = exact(after) - exact(before)
    return change if polarity == LOWER else -change


def exceeds(before: float, after: float, polarity: Polarity, threshold: float) -> bool:
    return loss(before, after, polarity) > exact(threshold)


def best_of(values: Sequence[float | None], polarity: Polarity) -> float | None:
    known = [value for value in values if value is not None]
    return (min if polarity == LOWER else max)(known, default=None)


def change_of(cycle: Cycle) -> float | None:
    """The numbers themselves come before the delta that the writer worked out."""
    if cycle.metric_before is None or cycle.metric_after is None:
        return cycle.metric_delta
    return cycle.metric_after - cycle.metric_before


def contradicts(cycle: Cycle, polarity: Polarity) -> bool:
    change = change_of(cycle)
    if change is None:
        return False
    gain = -change if polarity == LOWER else change
    return (cycle.verdict == "improved" and gain <= 0) or (
        cycle.verdict == "regressed" and gain >= 0
    )


def verdict_for(
    before: float, after: float, polarity: Polarity, plateau: float = PLATEAU
) -> str:
    lost = loss(before, after, polarity)
    return (
        "plateau"
        if abs(lost) < exact(plateau)
        else "regressed"
        if lost > 0
        else "improved"
    )


def noise_threshold(
    values: Sequence[float], noise: NoiseSettings | None
) -> float | None:
    """None until there are enough measurements."""
    if noise is None or len(values) < noise.min_measurements:
        return None
    return noise.sigmas * statistics.stdev(values[-noise.window :])


@dataclass(frozen=True)
class Limits:
    plateau_window: int = 5
    plateau_threshold: float = PLATEAU
    max_regressions: int = 2
    max_commits: int = 50
    max_minutes: float = 480


def limits_for(baseline: Baseline, settings: LoopSettings) -> Limits:
    def constraint(name: str, default: float) -> float:
        value = as_number(baseline.constraints.get(name))
        return value if value and value > 0 else default

    return Limits(
        plateau_window=settings.plateau_window
        or max(1, int(constraint("plateau_window", 5))),
        plateau_threshold=settings.plateau_threshold
        or constraint("plateau_threshold", PLATEAU),
        max_regressions=settings.max_regressions,
        max_commits=settings.max_commits
        or int(constraint("max_commits_per_session", 50)),
        max_minutes=settings.max_minutes or constraint("max_wall_clock_minutes", 480),
    )


DecisionWord = Literal["continue", "stop-plateau", "halt-oscillating", "halt-misfire"]


@dataclass(frozen=True)
class LoopDecision(JsonFields):
    decision: DecisionWord
    reason: str
    loop_id: str
    domain: str
    iterations: int
    regressions: int
    misfires: int
    recent_deltas: list[float]


def decide(
    domain: str, loop_id: str, cycles: Sequence[Cycle], limits: Limits
) -> LoopDecision:
    """Over one run's rows, as they were written. The first match wins."""
    verdicts = [cycle.verdict for cycle in cycles]
    misfires = sum(
        "couldnt_run" in (cycle.verdict, cycle.oracle_status) for cycle in cycles
    )
    regressions = verdicts.count("regressed")
    recent = [c.metric_delta for c in cycles if c.metric_delta is not None][
        -limits.plateau_window :
    ]
    word: DecisionWord = "continue"
    reason = "no rule for stopping applies"
    if misfires:
        word, reason = "halt-misfire", "the oracle could not run"
    elif any(verdicts[i : i + 3] == ["error"] * 3 for i in range(len(verdicts))):
        word, reason = "halt-misfire", "three cycles running ended in an error"
    elif regressions >= limits.max_regressions:
        word, reason = "halt-oscillating", f"{regressions} cycles regressed"
    elif len(recent) == limits.plateau_window and all(
        abs(d) < limits.plateau_threshold for d in recent
    ):
        word, reason = (
            "stop-plateau",
            f"the last {len(recent)} changes were all under {limits.plateau_threshold:g}",
        )
    return LoopDecision(
        word, reason, loop_id, domain, len(cycles), regressions, misfires, recent
    )


def shape_of(cycles: Sequence[Cycle], polarity: Polarity, limits: Limits) -> str:
    """One run's shape, judged from its numbers and the polarity, whatever verdicts were written."""

    def rejudged(cycle: Cycle) -> Cycle:
        change = change_of(cycle)
        if change is None or cycle.verdict == "error":
            return cycle
        change = round(change, 6)
        return cycle._replace(
            verdict=verdict_for(0, change, polarity, limits.plateau_threshold),
            metric_delta=change,
        )

    judged = [rejudged(cycle) for cycle in cycles]
    shapes = {
        "halt-misfire": "misfiring",
        "halt-oscillating": "oscillating",
        "stop-plateau": "plateaued",
    }
    if shape := shapes.get(decide("", "", judged, limits).decision):
        return shape
    net = sum(cycle.metric_delta or 0 for cycle in judged if cycle.kept)
    verdict = verdict_for(0, round(net, 6), polarity, limits.plateau_threshold)
    return {"improved": "improving", "regressed": "worsening", "plateau": "plateaued"}[
        verdict
    ]


def infer_polarity(kept: Sequence[float]) -> Polarity | None:
    """From the way that kept results move."""
    balance = sum(
        (later > earlier) - (later < earlier) for earlier, later in pairwise(kept)
    )
    return None if balance == 0 else "higher-is-better" if balance > 0 else LOWER

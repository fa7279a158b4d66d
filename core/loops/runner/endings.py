"""Whether a run should end before its next cycle, and why."""

from dataclasses import dataclass
from typing import NamedTuple

from .. import rules
from ..cycles_on_record import CyclesOnRecord
from ..gate.contract import Contract
from .journal import LoopProgress

# The history has its own word for each decision of `rules.decide`.
EXIT_STATUS_BY_DECISION = {
    "stop-plateau": "plateau",
    "halt-oscillating": "oscillating",
    "halt-misfire": "misfire",
}


@dataclass(frozen=True)
class LoopEnding:
    """Why a run ends."""

    # One of the fixed words that the history shares with other tools.
    exit_status: str
    # The same for a person, with the figures.
    reason: str


class RunTally(NamedTuple):
    """How much of its caps a run has used."""

    cycles: int
    commits: int
    seconds: float


def ending_of(
    contract: Contract, progress: LoopProgress, max_cycles: int | None
) -> LoopEnding | None:
    """The first reason to end the run that applies, or None if it should go on."""
    limits = rules.limits_for(contract.baseline, contract.settings)
    max_cycles = max_cycles or contract.settings.max_cycles
    tally = RunTally(progress.cycles, progress.commits, progress.seconds_used)
    return (
        _stopped_by_rule(contract, progress, limits)
        or halted(contract)
        or reached_target(contract, progress.last_value)
        or reached_cap(tally, limits, max_cycles)
    )


def _stopped_by_rule(
    contract: Contract, progress: LoopProgress, limits: rules.RunLimits
) -> LoopEnding | None:
    """An ending if the run's cycles have misfired, oscillated or reached a plateau."""
    if not progress.cycles:
        return None
    on_record = CyclesOnRecord.checked(contract.workspace, contract.domain)
    cycles = on_record.cycles_of_run(progress.loop_id)
    decision = rules.decide(progress.domain, progress.loop_id, cycles, limits)
    if decision.decision == "continue":
        return None
    last = cycles[-1]
    # The oracle failed on unedited code, so no edit is to blame.
    if last.oracle_status != "ok" and last.metric_before is None:
        return LoopEnding("aborted-oracle-unreliable", decision.reason)
    return LoopEnding(EXIT_STATUS_BY_DECISION[decision.decision], decision.reason)


def halted(contract: Contract) -> LoopEnding | None:
    halts = contract.halts()
    if not halts:
        return None
    return LoopEnding("killed", f"halted: {halts[0].reason}")


def reached_target(contract: Contract, value: float | None) -> LoopEnding | None:
    target = contract.settings.target
    if target is None or value is None:
        return None
    shortfall = rules.loss(target, value, contract.baseline.polarity)
    if shortfall > 0:
        return None
    return LoopEnding("converged", f"reached the target of {target:g}")


def reached_cap(
    tally: RunTally, limits: rules.RunLimits, max_cycles: int
) -> LoopEnding | None:
    if tally.cycles >= max_cycles:
        cap = f"{max_cycles:g} cycles"
    elif tally.commits >= limits.max_commits:
        cap = f"{limits.max_commits:g} commits"
    elif tally.seconds / 60 >= limits.max_minutes:
        cap = f"{limits.max_minutes:g} minutes"
    else:
        return None
    return LoopEnding("max-iter", f"reached the cap of {cap}")

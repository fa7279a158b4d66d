"""How a run of steps stands: the value to beat, and whether it goes on."""

from collections.abc import Sequence

from ...base.errors import Unchecked
from ...base.text import short_id
from .. import rules
from ..cycles_on_record import CyclesOnRecord
from ..gate.before import ValueBefore, find_value_before
from ..gate.contract import Contract
from ..gate.globs import first_match
from ..models import Cycle
from ..runner.endings import RunTally, halted, reached_cap, reached_target
from ..runner.journal import LoopProgress
from ..search.rules import decide_run, failures_in_a_row
from .models import StepDecision, StepMemory

_PROSE = ("*.md", "*.rst")


def changed_since(contract: Contract, commit: str) -> list[str]:
    """The content in which the base differs from an earlier commit.

    A path above the workspace starts with `../`.
    """
    if commit == contract.commit:
        return []
    git = contract.git
    paths = map(git.from_root, git.changed_between(commit, contract.commit))
    return list(filter(contract.is_content, paths))


def is_watched(contract: Contract, path: str) -> bool:
    """Whether a path is one that the loop edits, or one that its baseline protects."""
    globs = [*contract.baseline.allow_edit, *contract.baseline.protected]
    return not path.startswith("../") and first_match(path, globs) is not None


def measured_value(contract: Contract, memory: StepMemory) -> ValueBefore | None:
    """The value that an edit must beat. None if the base must be measured first.

    A value from the baseline or the ledger will not do: nothing says that the code
    still gives it, and an edit could be kept for beating what is long gone.
    """
    base = memory.base
    if base is None or contract.git.resolve(base.commit) is None:
        return None
    for path in changed_since(contract, base.commit):
        if is_watched(contract, path) or not first_match(path, _PROSE):
            return None
    return ValueBefore(base.value, f"measured by gatedeck on {short_id(base.commit)}")


def recorded_value(contract: Contract) -> ValueBefore | None:
    """The last kept value or the baseline's, to show until the base is measured."""
    try:
        return find_value_before(contract)
    except Unchecked:
        return None


def cycles_of(contract: Contract, progress: LoopProgress) -> list[Cycle]:
    on_record = CyclesOnRecord.checked(contract.workspace, contract.domain)
    return on_record.cycles_of_run(progress.loop_id)


def decision_on(contract: Contract, cycles: Sequence[Cycle]) -> StepDecision:
    """What `loop decide` says of a run's cycles, by the committed rules."""
    if not cycles:
        return StepDecision()
    settings = contract.settings
    decision = decide_run(contract.domain, cycles, contract.baseline, settings)
    if settings.is_search and decision.is_halt:
        # Its own reason goes on with advice for a loop that records its own cycles.
        reason = f"{failures_in_a_row(cycles)} tries in a row measured nothing"
        return StepDecision(word=decision.decision, reason=reason)
    return StepDecision(word=decision.decision, reason=decision.reason)


def decision_by_rules(contract: Contract, progress: LoopProgress) -> StepDecision:
    """Whether a run has come to its end: by `loop decide`, its target or a cap."""
    decision = decision_on(contract, cycles_of(contract, progress))
    if not decision.goes_on:
        return decision
    target = reached_target(contract, progress.last_value)
    if target:
        return StepDecision(word="stop-target", reason=target.reason)
    tally = RunTally(progress.cycles, progress.commits, progress.seconds_used)
    limits = rules.limits_for(contract.baseline, contract.settings)
    cap = reached_cap(tally, limits, contract.settings.cycle_cap)
    if cap:
        return StepDecision(word="stop-cap", reason=cap.reason)
    return decision


def decision_by_halt(contract: Contract) -> StepDecision | None:
    halt = halted(contract)
    return StepDecision(word="halt-operator", reason=halt.reason) if halt else None

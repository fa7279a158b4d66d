"""Whether an agent that is about to stop should be sent back to its loop."""

from datetime import timedelta

from ...base import clock
from ...base.files.records import Record, read_record
from ...base.files.write import write_json
from ..cycles_on_record import CyclesOnRecord
from ..gate.contract import Contract
from ..halts import read_lock
from ..models import Cycle
from ..runner.recording import history_has
from .standing import decision_by_halt, decision_by_rules, decision_on
from .storage import StepStorage

# After this long without a cycle, whoever opens an agent here has come for other work.
_ABANDONED_AFTER = timedelta(hours=12)


class LastNudge(Record):
    """How far a run had got when its agent was last sent back."""

    loop_id: str
    cycles: int


def cycles_of_open_run(contract: Contract) -> list[Cycle]:
    """The cycles of the run that an agent drives here, if it should go on.

    It may use `loop step`, or `loop record` and `loop decide`.
    """
    on_record = CyclesOnRecord.checked(contract.workspace, contract.domain)
    cycles = on_record.cycles_of_run(None)
    last = cycles[-1] if cycles else None
    if last is None or last.ts is None or clock.now() - last.ts > _ABANDONED_AFTER:
        return []
    if decision_by_halt(contract):
        return []
    journal = StepStorage(contract).open_run()
    if journal and journal.progress.loop_id == last.loop_id:
        return cycles if decision_by_rules(contract, journal.progress).goes_on else []
    # A run that gatedeck drives holds the lock, or has left its id in the history.
    is_gatedecks = history_has(contract, loop_id=last.loop_id)
    if is_gatedecks or read_lock(contract.baseline.lock_file):
        return []
    is_at_cap = len(cycles) >= contract.settings.cycle_cap
    return cycles if decision_on(contract, cycles).goes_on and not is_at_cap else []


def nudge(contract: Contract, cycles: list[Cycle], *, was_sent_back: bool) -> bool:
    """Note that the agent is sent back. False if the last time brought no new cycle.

    One that is stuck would otherwise be sent back for ever, at the operator's cost.
    """
    path = StepStorage(contract).folder / "nudge.json"
    now = LastNudge(loop_id=cycles[-1].loop_id, cycles=len(cycles))
    if was_sent_back and read_record(LastNudge, path) == now:
        return False
    write_json(path, now)
    return True

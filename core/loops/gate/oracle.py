"""Measuring a candidate with the domain's oracle, and binding the value to it."""

from dataclasses import dataclass

from ...base.files.source import Stamp, stamp_of
from ...base.values import digest
from ...workspace.actor import Actor
from ...workspace.journal import PrivateJournal
from ..measurements import BoundMeasurement, record_measurement
from ..readers.snapshots import OracleReading
from .candidate import Candidate
from .contract import Contract
from .evidence import require_on_disk
from .oracle_call import OracleCall, require_oracle, run_and_read
from .survey import take_candidate


def _oracle_files(contract: Contract) -> dict[str, Stamp]:
    """The stamp of each file that an oracle may write for the gate, by its path."""
    layout = contract.tree_layout
    paths = [*layout.folder.glob("*.json"), *layout.traces.glob("*/run-*.json")]
    stamps = {path: stamp_of(path) for path in paths}
    return {
        contract.workspace.relative_to_work_tree(path): stamp
        for path, stamp in stamps.items()
        if stamp
    }


@dataclass(frozen=True)
class OracleRun:
    """What an oracle said, and how the work tree stood once it had ended."""

    reading: OracleReading
    afterwards: Candidate
    # The paths that changed meanwhile. With any, the reading is of no known content.
    changed: list[str]


def measure(
    candidate: Candidate, actor: Actor, call: OracleCall | None = None
) -> OracleRun:
    """Run the oracle on a candidate that is on disk, and record what it measured."""
    call = call or OracleCall()
    contract = candidate.contract
    oracle = require_oracle(contract)
    actor.require_writable()
    require_on_disk(candidate)

    files_before = _oracle_files(contract)
    unseen_before = candidate.editable_stamps()
    reading = run_and_read(contract, oracle, contract.metric_names, call)
    written = {
        name: stamp.modified_ns
        for name, stamp in _oracle_files(contract).items()
        if stamp != files_before.get(name)
    }
    afterwards = take_candidate(contract)
    changed = afterwards.differences_from(candidate)
    if call.in_worktree:
        changed = list(filter(contract.protecting_glob, changed))
    unseen = afterwards.editable_stamps()
    # Even a spoilt one is recorded, or its files would pass for another tool's.
    measurement = BoundMeasurement(
        fingerprint=None if changed else candidate.fingerprint,
        unseen_inputs=digest(dict(unseen.items() & unseen_before.items())),
        unseen_afterwards=digest(unseen),
        value=reading.value,
        path=str(contract.workspace.work_tree.resolve()),
        ended_ns=max(written.values(), default=0),
        written=written,
    )
    journal = PrivateJournal.for_writing(contract.workspace)
    record_measurement(journal, contract.domain, measurement)
    return OracleRun(reading, afterwards, changed)

"""Running a domain's oracle: the command that measures its metric.

The oracle writes its answer to last.json. A run that leaves no usable answer there is
a *misfire*, and an old or broken last.json is never taken for a measurement.
"""

from collections.abc import Callable
from dataclasses import dataclass

from ...base.errors import BadInput, FileError
from ...base.files.read import read_object
from ...base.files.source import Stamp, stamp_of
from ...base.files.write import writing
from ...base.process import CommandResult, fill_placeholders, run_command
from ...base.progress import ignore
from ...base.values import digest
from ...workspace.actor import Actor
from ...workspace.journal import PrivateJournal
from ..measurements import BoundMeasurement, record_measurement
from ..readers.snapshots import OracleReading, parse_reading
from .candidate import Candidate
from .contract import Contract
from .evidence import require_on_disk
from .survey import take_candidate

# Gets the pid of a local command or the id of a cluster run, so that a loop that was
# killed can end it on restarting.
OnChildStart = Callable[[int | str], None]

# An oracle exits 1 to say that some items failed, which is still a measurement.
_NORMAL_EXITS = (0, 1)


def _run_on_cluster(
    contract: Contract, command: list[str], on_start: OnChildStart
) -> CommandResult:
    """Submit the oracle as a run, and wait for it to end."""
    # Imported here so that a gate without a cluster does not pay for it.
    from ...runs import actions as runs
    from ...runs.models import RunSpec

    workspace = contract.workspace
    spec = RunSpec(
        id=runs.new_id(f"oracle {contract.domain}"),
        title=f"oracle of {contract.domain}",
        command=command,
        timeout_seconds=contract.settings.oracle_timeout_seconds,
        backend=contract.config.runs.oracles,
        normal_exits=list(_NORMAL_EXITS),
        cwd=str(workspace.work_tree) if workspace.has_separate_work_tree else None,
    )
    # Before the launch, so that no kill can leave a run that nobody knows of.
    on_start(spec.id)
    runs.start(workspace, spec)
    run = runs.wait(workspace, spec.id)
    exit_code = run.exit.exit_code if run.exit and run.state == "done" else None
    return CommandResult(exit_code, f"run {run.id} {run.state}")


def _run_oracle(
    contract: Contract, command: list[str], on_start: OnChildStart
) -> CommandResult:
    if contract.config.runs.oracles != "local":
        return _run_on_cluster(contract, command, on_start)
    return run_command(
        command,
        cwd=contract.workspace.work_tree,
        timeout=contract.settings.oracle_timeout_seconds,
        on_start=on_start,
    )


def _misfire(reason: str) -> OracleReading:
    return OracleReading(value=None, misfire=reason)


def _read_last_json(contract: Contract) -> OracleReading:
    try:
        fields = read_object(contract.tree_layout.last)
    except FileError as error:
        return _misfire(f"last.json {error.message}")
    reading = parse_reading(fields, contract.baseline, contract.settings)
    if reading.misfire:
        return _misfire(f"last.json is no measurement: {reading.misfire}")
    return reading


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


def _run_and_read(
    contract: Contract, oracle: list[str], on_start: OnChildStart
) -> OracleReading:
    last_json = contract.tree_layout.last
    stamp_before = stamp_of(last_json)
    values = {"domain": contract.domain, "last": str(last_json)}
    outcome = _run_oracle(contract, fill_placeholders(oracle, values), on_start)
    if outcome.exit_code not in _NORMAL_EXITS:
        return _misfire(f"the oracle {outcome.summary}")
    stamp_after = stamp_of(last_json)
    if stamp_after is None or stamp_after == stamp_before:
        reason = "the oracle did not rewrite last.json"
        if outcome.exit_code:
            reason += f" and {outcome.summary}"
        return _misfire(reason)
    return _read_last_json(contract)


@dataclass(frozen=True)
class OracleRun:
    """What an oracle said, and how the work tree stood once it had ended."""

    reading: OracleReading
    afterwards: Candidate
    # The paths that changed meanwhile. With any, the reading is of no known content.
    changed: list[str]


def measure(
    candidate: Candidate, actor: Actor, on_start: OnChildStart = ignore
) -> OracleRun:
    """Run the oracle on a candidate that is on disk, and record what it measured."""
    contract = candidate.contract
    domain = contract.domain
    oracle = contract.settings.oracle
    if oracle is None:
        raise BadInput(
            f"{domain} has no oracle; set oracle = [...] under [loops.{domain}] in "
            "gatedeck.toml, and commit it"
        )
    actor.require_writable()
    require_on_disk(candidate)
    if contract.workspace.has_separate_work_tree:
        # The tree lacks the domain's folder if the baseline is only in the root.
        with writing(contract.tree_layout.last):
            contract.tree_layout.folder.mkdir(exist_ok=True)

    files_before = _oracle_files(contract)
    unseen_before = candidate.editable_stamps()
    reading = _run_and_read(contract, oracle, on_start)
    written = {
        name: stamp.modified_ns
        for name, stamp in _oracle_files(contract).items()
        if stamp != files_before.get(name)
    }
    afterwards = take_candidate(contract)
    changed = afterwards.differences_from(candidate)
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
    record_measurement(journal, domain, measurement)
    return OracleRun(reading, afterwards, changed)

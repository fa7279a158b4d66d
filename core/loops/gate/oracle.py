"""Running a domain's oracle: the command that measures its metric.

The oracle writes its answer to last.json. A run that leaves no usable answer there is
a *misfire*, and an old or broken last.json is never taken for a measurement.
"""

from collections.abc import Callable

from ...base.errors import BadInput, FileError
from ...base.files.read import read_object
from ...base.files.source import stamp_of
from ...base.files.write import writing
from ...base.process import CommandResult, fill_placeholders, run_command
from ...base.progress import ignore
from ...workspace.actor import Actor
from ..readers.snapshots import OracleReading, parse_reading
from .contract import Contract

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


def measure(
    contract: Contract, actor: Actor, on_start: OnChildStart = ignore
) -> OracleReading:
    """Run the oracle on the work tree. The reading has a value, or says why not."""
    domain = contract.domain
    oracle = contract.settings.oracle
    if oracle is None:
        raise BadInput(
            f"{domain} has no oracle; set oracle = [...] under [loops.{domain}] in "
            "gatedeck.toml, and commit it"
        )
    actor.require_writable()
    last_json = contract.tree_layout.last
    if contract.workspace.has_separate_work_tree:
        # The tree lacks the domain's folder if the baseline is only in the root.
        with writing(last_json):
            last_json.parent.mkdir(exist_ok=True)

    stamp_before = stamp_of(last_json)
    command = fill_placeholders(oracle, {"domain": domain, "last": str(last_json)})
    outcome = _run_oracle(contract, command, on_start)
    if outcome.exit_code not in _NORMAL_EXITS:
        return _misfire(f"the oracle {outcome.summary}")
    stamp_after = stamp_of(last_json)
    if stamp_after is None or stamp_after == stamp_before:
        reason = "the oracle did not rewrite last.json"
        if outcome.exit_code:
            reason += f" and {outcome.summary}"
        return _misfire(reason)
    return _read_last_json(contract)

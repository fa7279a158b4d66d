"""Running a measurement command once, here or on a cluster, and reading its answer.

The answer is in last.json, or wherever the domain's `read` says. A run that leaves no
usable one is a *misfire*, and an old or broken file is never taken for a measurement.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...base.cancelling import raise_if_cancelled
from ...base.errors import BadInput, FileError
from ...base.files.read import read_end, read_object
from ...base.files.source import stamp_of
from ...base.files.write import append_lines, writing
from ...base.process import (
    CommandResult,
    fill_placeholders,
    fill_whole_arguments,
    run_command,
)
from ...base.progress import ignore
from ...base.text import number, printable
from ...base.values import exact
from ..readers.snapshots import OracleReading, parse_reading
from .contract import Contract

# Gets the pid of a local command or the id of a cluster run, so that a loop that was
# killed can end it on restarting.
OnChildStart = Callable[[int | str], None]

# One that writes last.json exits 1 to say that some items failed, which is still a
# measurement. For any other, 1 is the exit code of a traceback.
_EXITS_WITH_LAST_JSON = (0, 1)
_CLUSTER_OUTPUT_BYTES = 4 * 2**20
_FAILURE_CHARACTERS = 2000


@dataclass(frozen=True)
class OracleCall:
    """How one run of a measurement command differs from another."""

    # None for the domain's own.
    seed: int | None = None
    env: Mapping[str, str] = field(default_factory=dict[str, str])
    # A file to which its output is added.
    log: Path | None = None
    on_start: OnChildStart = ignore
    # Whether it runs in a worktree of gatedeck's. There a crash is routine, and it may
    # write any file that is not protected.
    in_worktree: bool = False
    # Whether to look in its output if the usual file has no answer.
    may_print: bool = False


def require_oracle(contract: Contract) -> list[str]:
    if contract.settings.oracle is None:
        domain = contract.domain
        raise BadInput(
            f"{domain} has no oracle; set oracle = [...] under [loops.{domain}] in "
            "gatedeck.toml, and commit it"
        )
    return contract.settings.oracle


def _run_on_cluster(
    contract: Contract, command: list[str], call: OracleCall
) -> CommandResult:
    """Submit the command as a run, and wait for it to end."""
    # Imported here so that a gate without a cluster does not pay for it.
    from ...runs import actions as runs
    from ...runs.models import RunSpec

    workspace = contract.workspace
    uses_last_json = contract.settings.read is None
    spec = RunSpec(
        id=runs.new_id(f"oracle {contract.domain}"),
        title=f"oracle of {contract.domain}",
        command=command,
        env=dict(call.env),
        timeout_seconds=contract.settings.oracle_timeout_seconds,
        backend=contract.config.runs.oracles,
        normal_exits=list(_EXITS_WITH_LAST_JSON) if uses_last_json else [0],
        cwd=str(workspace.work_tree) if workspace.has_separate_work_tree else None,
        may_fail=call.in_worktree,
    )
    # Before the launch, so that no kill can leave a run that nobody knows of.
    call.on_start(spec.id)
    runs.start(workspace, spec)
    run = runs.wait(workspace, spec.id)
    output = read_end(run.log, _CLUSTER_OUTPUT_BYTES) if run.log.exists() else ""
    if call.log:
        append_lines(call.log, output)
    exit_code = run.exit.exit_code if run.exit and run.state == "done" else None
    return CommandResult(
        exit_code,
        failure="" if exit_code == 0 else f"run {run.id} {run.state}",
        output=printable(output[-_FAILURE_CHARACTERS:]),
        stdout=output,
    )


def _in_worktree(contract: Contract, argument: str) -> str:
    """An argument, or if it is a file of the checkout's, the worktree's copy."""
    prefix = f"{contract.workspace.root.resolve()}/"
    copy = contract.workspace.work_tree / argument.removeprefix(prefix)
    # What is linked, such as a virtual environment, is the checkout's own anyway.
    is_copy = os.path.isfile(copy) and copy.resolve() == copy  # noqa: PTH113
    return str(copy) if argument.startswith(prefix) and is_copy else argument


def _run(contract: Contract, command: list[str], call: OracleCall) -> CommandResult:
    seed = str(contract.settings.seed if call.seed is None else call.seed)
    last_json = str(contract.tree_layout.last)
    command = fill_placeholders(command, {"domain": contract.domain, "last": last_json})
    if call.in_worktree or contract.settings.fills_inline_scripts:
        command = fill_placeholders(command, {"seed": seed})
    else:
        command = fill_whole_arguments(command, {"seed": seed})
    if call.in_worktree:
        command = [_in_worktree(contract, argument) for argument in command]
    env = {**call.env, "GATEDECK_SEED": seed}
    if contract.config.runs.oracles != "local":
        return _run_on_cluster(contract, command, replace(call, env=env))
    return run_command(
        command,
        cwd=contract.workspace.work_tree,
        timeout=contract.settings.oracle_timeout_seconds,
        env=env,
        on_start=call.on_start,
        log=call.log,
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


class _AnswerReader:
    """Reads the answer of one run of a command. Make it before the run."""

    def __init__(self, contract: Contract, names: list[str], may_print: bool) -> None:
        self._contract = contract
        self._names = names
        self._last_json_before = stamp_of(contract.tree_layout.last)
        places = [contract.settings.read] if contract.settings.read else []
        if may_print:
            places.append("stdout")
        self._readers = []
        if places:
            # A gate whose oracle writes last.json does not pay for this.
            from ...runs.results.reader import ResultReader

            work_tree = contract.workspace.work_tree
            self._readers = [ResultReader(work_tree, place) for place in places]

    def read(self, outcome: CommandResult) -> OracleReading:
        contract = self._contract
        if contract.settings.read is None and self._wrote_last_json():
            if outcome.exit_code in _EXITS_WITH_LAST_JSON:
                return _read_last_json(contract)
        elif self._readers:
            if outcome.exit_code == 0:
                return self._read_results(outcome)
        elif outcome.exit_code in _EXITS_WITH_LAST_JSON:
            reason = "the oracle did not rewrite last.json"
            if outcome.exit_code:
                reason += f" and {outcome.summary}"
            return _misfire(reason)
        return _misfire(f"the oracle {outcome.summary}")

    def _wrote_last_json(self) -> bool:
        stamp = stamp_of(self._contract.tree_layout.last)
        return stamp is not None and stamp != self._last_json_before

    def _read_results(self, outcome: CommandResult) -> OracleReading:
        total = exact(0)
        numbers: dict[str, float] = {}
        for name in self._names:
            results = [reader.read(name, outcome) for reader in self._readers]
            result = next((each for each in results if not each.is_absent), results[0])
            for each in results:
                numbers |= each.numbers
            if result.value is None:
                reason = f"the oracle ran, but {result.problem}"
                return OracleReading(None, reason, numbers=numbers, ran_to_its_end=True)
            total += exact(result.value)
        value = float(total * exact(self._contract.settings.scale or 1))
        return OracleReading(value, misfire="", numbers=numbers)


def _within_range(contract: Contract, reading: OracleReading) -> OracleReading:
    if reading.value is None or contract.settings.range is None:
        return reading
    low, high = contract.settings.range
    if low <= reading.value <= high:
        return reading
    value = number(reading.value, 7)
    reason = f"the value {value} is outside the range {low:g} to {high:g}"
    return replace(reading, value=None, misfire=reason)


def run_and_read(
    contract: Contract, command: list[str], names: list[str], call: OracleCall
) -> OracleReading:
    """Run a command in the work tree, and read the sum of the numbers `names`."""
    if contract.workspace.has_separate_work_tree:
        # The tree lacks the domain's folder if the baseline is only in the root.
        with writing(contract.tree_layout.last):
            contract.tree_layout.folder.mkdir(exist_ok=True)
    reader = _AnswerReader(contract, names, call.may_print)
    outcome = _run(contract, command, call)
    raise_if_cancelled()
    reading = _within_range(contract, reader.read(outcome))
    if reading.misfire:
        return replace(reading, output=outcome.output[-_FAILURE_CHARACTERS:])
    return reading

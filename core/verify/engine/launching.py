"""Starting a variant's command as a detached run, and recording how it ended."""

from collections.abc import Sequence
from pathlib import Path

from ...base.errors import FileError
from ...base.files.read import read_end, read_json
from ...base.files.records import FORMAT
from ...base.files.write import move, remove, write_json, write_prose, writing
from ...base.values import Object
from ...runs import actions as runs
from ...runs.models import Run, RunSpec
from . import building, gpus
from .artifacts import COST_FILE, RESULT_FILE
from .variant_jobs import VariantJob, code_inputs
from .verification import Verification

_MAX_LOG_BYTES = 32 * 2**20  # from the end of each attempt's log


def _approved_digests(verification: Verification) -> dict[str, str]:
    approval = verification.state.grant
    if approval is None:
        return {}
    return approval.inputs


def _remove_old_result(result: Path) -> None:
    """What an earlier attempt left must not pass for the next one's result."""
    with writing(result):
        remove(result)


def _environment(
    result: Path, slot: Sequence[str], *, sanity: bool = False
) -> dict[str, str]:
    variables = {"GATEDECK_RESULT": str(result)}
    if sanity:
        variables["GATEDECK_SANITY"] = "1"
    if slot:
        variables["CUDA_VISIBLE_DEVICES"] = ",".join(slot)
    return variables


def start_variant(
    verification: Verification, job: VariantJob, attempt: int, slot: Sequence[str]
) -> Run:
    """Launch an attempt at an approved variant, on the GPUs of `slot`."""
    result = job.folder / RESULT_FILE
    _remove_old_result(result)
    # The run checks these digests again when it really starts. On a cluster that may
    # be hours from now, and if they differ it ends as "stale" without running.
    approved = _approved_digests(verification)
    code_files = verification.digests(code_inputs(verification, job), with_hidden=True)
    spec = RunSpec(
        id=job.run_id(attempt),
        title=job.id,
        command=job.command(verification.workspace),
        env=_environment(result, slot),
        timeout_seconds=verification.settings.timeout_seconds,
        backend=verification.config.runs.backend,
        gpus=gpus.gpus_charged(verification, slot),
        inputs={path: approved[path] for path in code_files if path in approved},
    )
    return runs.start(verification.workspace, spec)


def start_sanity_run(
    verification: Verification,
    job: VariantJob,
    run_id: str,
    slot: Sequence[str],
    result: Path,
) -> Run:
    """Launch the short form of a variant, which writes to a `result` of its own."""
    settings = verification.settings
    _remove_old_result(result)
    command = job.command(verification.workspace, result)
    spec = RunSpec(
        id=run_id,
        title=f"sanity run of {job.id}",
        command=[*command, *settings.sanity_arguments],
        env=_environment(result, slot, sanity=True),
        timeout_seconds=settings.sanity_timeout_seconds,
        backend=verification.config.runs.backend,
        gpus=gpus.gpus_charged(verification, slot),
    )
    return runs.start(verification.workspace, spec)


def reattach(verification: Verification, run: Run) -> Run:
    """Take over a run that an earlier engine recorded.

    That engine may have been killed before the launch. Starting the run again is safe,
    because `runs.start` never runs the command of one id twice.
    """
    if run.started or run.exit:
        return run
    return runs.start(verification.workspace, run.record)


def fault_of(run: Run, result: Path) -> str:
    """Why an ended run gave no result. Empty if it gave one."""
    if run.state != "done":
        if run.exit and run.exit.reason:
            return f"{run.state} ({run.exit.reason})"
        return run.state
    try:
        content = read_json(result)
    except FileError as error:
        if result.exists():
            return f"{result.name} {error.message}"
        return "wrote no result to {result}"  # the placeholder in the user's command
    if not content:
        return f"wrote an empty {result.name}"
    return ""


def _combined_log(attempts: Sequence[Run]) -> str:
    parts: list[str] = []
    for run in attempts:
        parts.append(f"== {run.id}: {run.state}\n")
        if run.log.exists():
            parts.append(read_end(run.log, _MAX_LOG_BYTES))
    return "".join(parts)


def _gpu_ids(run: Run) -> list[str]:
    if run.started is None:
        return []
    return run.started.gpu_ids


def _cost_document(
    verification: Verification, job: VariantJob, attempts: Sequence[Run], fault: str
) -> Object:
    last = attempts[-1]
    status = last.state
    if fault and status == "done":
        status = "failed"  # it exited with 0, but left no result
    start_times = [run.started.at for run in attempts if run.started]
    hours = gpus.hours_used(attempts)
    # The approved digests are the code that ran. A file may have been edited since.
    approved = _approved_digests(verification)
    current = verification.digests(code_inputs(verification, job))
    ran_with = {path: approved.get(path, sha256) for path, sha256 in current.items()}
    return {
        "format": FORMAT,
        "run_id": last.id,
        "status": status,
        "reason": fault,
        "attempts": len(attempts),
        "started_at": start_times[0] if start_times else None,
        "ended_at": last.exit.at if last.exit else None,
        "gpu_ids": [int(gpu) if gpu.isdecimal() else gpu for gpu in _gpu_ids(last)],
        "gpu_provider": last.record.backend,
        "wall_clock_seconds": sum(run.seconds for run in attempts),
        "gpu_seconds": hours * gpus.SECONDS_PER_HOUR,
        "gpu_hours": hours,
        "input_digests": ran_with,
    }


def finish_variant(
    verification: Verification, job: VariantJob, attempts: Sequence[Run]
) -> None:
    """Write the log and the cost of a variant whose last attempt has ended."""
    last = attempts[-1]
    result = job.folder / RESULT_FILE
    fault = fault_of(last, result)
    if fault and result.exists():
        # A variant that crashed keeps no result, so it cannot be judged to disagree.
        move(result, job.folder / "result.partial")
    write_prose(job.folder / "run.log", _combined_log(attempts))
    cost = _cost_document(verification, job, attempts, fault)
    building.write_run_script(verification, job, _gpu_ids(last))
    # Last, because it is what marks the variant as finished.
    write_json(job.folder / COST_FILE, cost)
    if fault:
        verification.inform(f"[verify] {job.id} did not finish: {fault}")
    else:
        verification.inform(f"[verify] {job.id} done")

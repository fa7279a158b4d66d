"""Recording how a job ended: its result, its log and its cost."""

from collections.abc import Sequence

from ...base.files.read import read_end, read_json
from ...base.files.records import FORMAT
from ...base.files.write import move, write_json, write_prose
from ...base.values import Object
from ...runs.models import Run
from ..layout import COST_FILE, RESULT_FILE
from . import building, gpus, launching, outputs, seeds
from .artifacts import LOG_FILE
from .variant_jobs import VariantJob, VariantTask, code_inputs
from .verification import Verification

_MAX_LOG_BYTES = 32 * 2**20  # from the ends of all its runs' logs together


def _combined_log(attempts: Sequence[Run]) -> str:
    parts: list[str] = []
    for run in attempts:
        parts.append(f"== {run.id}: {run.state}\n")
        if run.log.exists():
            parts.append(read_end(run.log, _MAX_LOG_BYTES // len(attempts)))
    return "".join(parts)


def _gpu_ids(run: Run) -> list[str]:
    if run.started is None:
        return []
    return run.started.gpu_ids


def _cost_document(
    verification: Verification,
    job: VariantJob,
    attempts: Sequence[Run],
    last: Run,
    fault: str,
) -> Object:
    status = last.state
    if fault and status == "done":
        status = "failed"  # it exited with 0, but left no result
    start_times = [run.started.at for run in attempts if run.started]
    end_times = [run.exit.at for run in attempts if run.exit]
    hours = gpus.hours_used(attempts)
    # The approved digests are the code that ran. A file may have been edited since.
    approved = launching.approved_digests(verification)
    current = verification.digests(code_inputs(verification, job))
    ran_with = {path: approved.get(path, sha256) for path, sha256 in current.items()}
    return {
        "format": FORMAT,
        "run_id": last.id,
        "verification": verification.state.run_id,
        "status": status,
        "reason": fault,
        "attempts": len(attempts),
        "started_at": min(start_times, default=None),
        "ended_at": max(end_times, default=None),
        "gpu_ids": [int(gpu) if gpu.isdecimal() else gpu for gpu in _gpu_ids(last)],
        "gpu_provider": last.record.backend,
        "wall_clock_seconds": sum(run.seconds for run in attempts),
        "gpu_seconds": hours * gpus.SECONDS_PER_HOUR,
        "gpu_hours": hours,
        "input_digests": ran_with,
    }


def write_mean_result(verification: Verification, job: VariantJob) -> None:
    """Give a job whose every seed has a result the mean of them as its own."""
    if not job.record.seeds:
        return
    criterion = verification.criterion(job.claim_id)
    results = [read_json(task.result) for task in job.tasks]
    mean = seeds.mean_result(criterion, results, job.record.seeds)
    write_json(job.folder / RESULT_FILE, mean)


def _fault_of(
    verification: Verification, task: VariantTask, attempts: Sequence[Run]
) -> str:
    fault = outputs.collect(verification, task, attempts[-1]) if attempts else "not run"
    if fault and task.result.exists():
        # A variant that crashed keeps no result, so it cannot be judged to disagree.
        move(task.result, task.folder / "result.partial")
    if fault and task.seed is not None:
        return f"seed {task.seed}: {fault}"
    return fault


def finish_job(
    verification: Verification, job: VariantJob, by_task: Sequence[Sequence[Run]]
) -> None:
    """Write the files of a job whose runs have ended. `by_task` has each task's runs.

    One seed without a result fails the job: the mean of the survivors would be biased.
    """
    attempts = [run for runs in by_task for run in runs]
    faults = [
        _fault_of(verification, task, runs)
        for task, runs in zip(job.tasks, by_task, strict=True)
    ]
    fault = next(filter(None, faults), "")
    # The run that the job's status is taken from.
    last = attempts[-1]
    if fault:
        last = (by_task[faults.index(fault)] or attempts)[-1]
    else:
        write_mean_result(verification, job)
    write_prose(job.folder / LOG_FILE, _combined_log(attempts))
    cost = _cost_document(verification, job, attempts, last, fault)
    building.write_run_script(verification, job, _gpu_ids(last), as_launched=True)
    # Last, because it is what marks the variant as finished.
    write_json(job.folder / COST_FILE, cost)
    if fault:
        verification.inform(f"[verify] {job.id} did not finish: {fault}")
    else:
        verification.inform(f"[verify] {job.id} done")

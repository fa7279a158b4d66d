"""The sanity run: a short trial of one variant of each experiment.

It is the only work that is launched before the operator approves. It shows that the
command works, and its duration is what the deploy gate projects GPU-hours from.
"""

from collections.abc import Sequence

from ...base.errors import Refused
from ...base.files.read import read_end
from ...base.values import digest
from ...runs import actions as runs
from ...runs import read as run_files
from ...runs.models import Run
from ..roles import table
from ..roles.questions import ReviewFinding
from . import building, code_review, gpus, launching, main_results, outputs
from .variant_jobs import SANITY_RUN_PREFIX, VariantJob, VariantTask
from .verification import Verification

_MAX_REPAIRS = 2
_LOG_BYTES_FOR_REPAIR = 4096


def _experiment_key(verification: Verification, job: VariantJob) -> str:
    """What identifies the experiment that a variant belongs to.

    Variants with one key share a sanity run. Editing a script makes a new key.
    """
    settings = verification.settings
    command = settings.claim(job.claim_id).command
    inputs = verification.digests(verification.main_inputs(job.claim_id))
    terms: list[object] = [command, settings.sanity_arguments, inputs]
    read = settings.claim(job.claim_id).read
    if read:
        terms.append(read)
    return digest(terms)[:12]


def _sanity_task(job: VariantJob) -> VariantTask:
    """The job on its first seed, in a hidden folder that is never read as evidence."""
    return VariantTask(job, job.folder / ".sanity", job.tasks[0].seed)


def _run_to_end(
    verification: Verification, job: VariantJob, slot: Sequence[str]
) -> tuple[Run, str]:
    """Make or pick up the variant's sanity run. Returns it, and its fault if any."""
    workspace = verification.workspace
    task = _sanity_task(job)
    version = digest([_experiment_key(verification, job), job.record.implementation])
    stem = f"{SANITY_RUN_PREFIX}{job.record.nonce}-{version[:6]}"

    # Pass over the attempts that failed, since the user may have mended the cause.
    attempt = 1
    earlier = run_files.find(workspace, f"{stem}-{attempt}")
    while earlier and earlier.exit and outputs.collect(verification, task, earlier):
        attempt += 1
        earlier = run_files.find(workspace, f"{stem}-{attempt}")

    limit = verification.settings.sanity_timeout_seconds
    verification.inform(f"[verify] sanity run of {job.id}, for at most {limit:g} s")
    was_kept = bool(verification.state.kept_results)
    main_results.keep(verification)
    if earlier:
        run = launching.reattach(verification, earlier)
    else:
        run_id = f"{stem}-{attempt}"
        run = launching.start_sanity_run(verification, task, run_id, slot)
    run = runs.wait(workspace, run.id)
    fault = outputs.collect(verification, task, run)
    # If they were kept before, other runs may still be going.
    put_back = main_results.restore if was_kept else main_results.release
    overwritten = ", ".join(put_back(verification))
    if fault and overwritten:
        fault += f". It overwrote {overwritten}, now put back: {main_results.CURE}"
    return run, fault


def _can_repair(verification: Verification, job: VariantJob, run: Run) -> bool:
    if run.state == "stopped":
        return False  # somebody meant it to end
    if job.is_control:
        return False  # it must stay the main experiment
    # The rules would only give the same command again.
    return verification.backends.backend(table.IMPLEMENT) != "rules"


def _repair(
    verification: Verification, job: VariantJob, run: Run, fault: str
) -> VariantJob:
    """Have the variant implemented again, in the light of its failed sanity run."""
    log = read_end(run.log, _LOG_BYTES_FOR_REPAIR)
    finding = ReviewFinding(
        severity="critical", text=f"Its sanity run {fault}. Log:\n{log}"
    )
    job = building.reimplement(verification, job, [finding])
    if verification.options.code_review:
        job = code_review.review(verification, job)
    return job


def _passing_run(
    verification: Verification, job: VariantJob, slot: Sequence[str]
) -> Run:
    """A sanity run that passed, if need be after repairs. Refuses if none does."""
    run, fault = _run_to_end(verification, job, slot)
    repairs = 0
    while fault and repairs < _MAX_REPAIRS and _can_repair(verification, job, run):
        job = _repair(verification, job, run, fault)
        repairs += 1
        run, fault = _run_to_end(verification, job, slot)
    if not fault:
        return run
    message = f"the sanity run of {job.id} failed: {fault}. "
    if run.state == "timed-out":
        message += "Shorten it with sanity_arguments, or raise sanity_timeout_seconds. "
    message += (
        f"See `gatedeck runs logs {run.id}`, mend it, "
        "and run `gatedeck verify --resume`"
    )
    raise Refused(message)


def check(verification: Verification, unfinished: Sequence[VariantJob]) -> None:
    """See that the experiment of each `unfinished` variant has passed a sanity run."""
    if not unfinished:
        return
    slot = gpus.slots(verification, unfinished)[0]
    for job in unfinished:
        key = _experiment_key(verification, job)
        if key in verification.state.sanity or job.attempts(verification.workspace):
            continue
        run = _passing_run(verification, job, slot)
        verification.save(sanity=verification.state.sanity | {key: run.id})


def projected_hours(
    verification: Verification, job: VariantJob, gpu_count: int
) -> float | None:
    """The GPU-hours that a variant should take. None without a sanity run."""
    run_id = verification.state.sanity.get(_experiment_key(verification, job))
    if not run_id:
        return None
    run = run_files.find(verification.workspace, run_id)
    if run is None:
        return None
    full_seconds = len(job.tasks) * run.seconds / verification.settings.sanity_fraction
    return full_seconds * gpu_count / gpus.SECONDS_PER_HOUR

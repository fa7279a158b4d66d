"""Identical variants of several claims run once, and the others get a copy.

Each claim still judges that result by its own criterion, and audits it.
"""

from collections.abc import Sequence

from ...base.files.read import read_bytes, read_object
from ...base.files.write import write_atomic, write_json
from ...base.values import as_object, digest, grouped
from ..layout import COST_FILE
from . import finishing
from .artifacts import LOG_FILE
from .variant_jobs import VariantJob, code_inputs, load_job, shared_inputs
from .verification import Verification


def _work_of(verification: Verification, job: VariantJob) -> str:
    """A digest of all that decides what a job runs."""
    record = job.record
    implementation = record.implementation
    terms: list[object] = [
        implementation.command,
        implementation.files,
        record.seeds,
        record.read,
        sorted(verification.inputs_with(job.claim_id, record.swap)),
    ]
    if any("{dir}" in part for part in implementation.command):
        # It may take its settings from the config.yaml in there.
        parameters = verification.settings.claim(job.claim_id).parameters
        terms += [parameters, record.swap.parameters, job.tag]
    return digest(terms)


def leaders(
    verification: Verification, unfinished: Sequence[VariantJob]
) -> dict[str, VariantJob]:
    """The job that runs on behalf of each job, by its id. Most stand for themselves."""
    workspace = verification.workspace
    leader_of: dict[str, VariantJob] = {}
    for twins in grouped(unfinished, lambda job: _work_of(verification, job)).values():
        launched = [job for job in twins if job.is_launched(workspace)]
        for job in twins:
            leader_of[job.id] = job if job in launched else (launched or twins)[0]
    return leader_of


def to_launch(
    verification: Verification, unfinished: Sequence[VariantJob]
) -> list[VariantJob]:
    """The jobs that need runs of their own."""
    leader_of = leaders(verification, unfinished)
    return [job for job in unfinished if leader_of[job.id] == job]


def _can_stand_in(verification: Verification, twin: VariantJob) -> bool:
    """Whether running a finished job again would be running the same thing."""
    cost = read_object(twin.folder / COST_FILE)
    ran_with = as_object(cost.get("input_digests"))
    if ran_with != verification.digests(code_inputs(verification, twin)):
        return False
    record = verification.claim_record(twin.claim_id)
    if record is None or twin.tag in record.unticked:
        return False
    if cost.get("verification") == verification.state.run_id:
        return cost.get("status") != "stopped"
    # Without `inputs`, nothing shows that the script is as it was then.
    is_known = bool(shared_inputs(verification, twin))
    return (
        is_known and cost.get("status") == "done" and not verification.state.runs_anew
    )


def _copy_outcome(
    verification: Verification, twin: VariantJob, job: VariantJob
) -> None:
    cost = read_object(twin.folder / COST_FILE)
    copies = {twin.folder / LOG_FILE: job.folder / LOG_FILE}
    for theirs, own in zip(twin.tasks, job.tasks, strict=True):
        copies[theirs.result] = own.result
    for original, copy in copies.items():
        if original.exists():
            write_atomic(copy, read_bytes(original))
    if cost.get("status") == "done":
        finishing.write_mean_result(verification, job)
    free = {"wall_clock_seconds": 0, "gpu_seconds": 0, "gpu_hours": 0}
    own_fields = {
        "shared_with": cost.get("shared_with") or twin.id,
        "input_digests": verification.digests(code_inputs(verification, job)),
    }
    write_json(job.folder / COST_FILE, cost | free | own_fields)
    verification.inform(f"[verify] {job.id} shares the run of {twin.id}")


def _finished_jobs(verification: Verification) -> list[VariantJob]:
    jobs = [
        load_job(variant.folder)
        for claim in verification.tree.claims
        for variant in claim.evidence.variants_and_controls
    ]
    return [job for job in jobs if job and job.is_finished]


def share_finished(verification: Verification, jobs: Sequence[VariantJob]) -> None:
    """Finish each of `jobs` whose work has been done already for another."""
    waiting = [job for job in jobs if not job.is_launched(verification.workspace)]
    if not waiting:
        return
    finished = _finished_jobs(verification)
    for job in waiting:
        command = job.record.implementation.command
        # The command alone rules most out, without a look at their inputs.
        alike = [
            each for each in finished if each.record.implementation.command == command
        ]
        for twin in alike:
            is_same = _work_of(verification, twin) == _work_of(verification, job)
            if is_same and _can_stand_in(verification, twin):
                _copy_outcome(verification, twin, job)
                break

"""Starting a variant's command as a detached run, the sanity run, and what runs cost."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from ...base.errors import FileError, Refused
from ...base.files.read import read_end, read_json
from ...base.files.source import Source
from ...base.files.write import remove, writing
from ...base.values import as_number, as_object, digest
from ...runs import actions as runs
from ...runs import read as run_files
from ...runs.models import Run, RunSpec
from .. import layout
from ..roles import table
from ..roles.questions import Finding
from . import building, variant_jobs
from .artifacts import COST_FILE, RESULT_FILE
from .variant_jobs import VariantJob
from .verification import Verification

_SANITY_ATTEMPTS = 3


def on_cluster(verification: Verification) -> bool:
    return verification.config.runs.backend != "local"


def gpu_slots(verification: Verification, variants: int) -> list[list[str]]:
    """The GPUs of each variant that may run at once, with none in two slots. A cluster does its own queueing."""
    gpus = [str(gpu) for gpu in dict.fromkeys(verification.options.gpu_ids)]
    if on_cluster(verification):
        return [[] for _ in range(variants)]
    slots = max(1, min(verification.options.parallel, variants, len(gpus) or variants))
    each = len(gpus) // slots
    return [gpus[slot * each : (slot + 1) * each] for slot in range(slots)]


def gpu_count(verification: Verification, slot: Sequence[str]) -> int:
    """Where nobody has said, a variant counts as one GPU: an unknown cost is never zero."""
    return (
        verification.config.runs.slurm.gpus if on_cluster(verification) else len(slot)
    ) or 1


def gpu_hours(found: Sequence[Run]) -> float:
    return sum(run.seconds * run.record.gpus for run in found) / 3600


def remaining_budget(verification: Verification) -> float | None:
    """Work that was set aside was paid for too, and so were sanity runs and variants that are still going."""
    if (budget := verification.settings.gpu_hours_budget) is None:
        return None
    source = Source(verification.root)
    live = {
        run.id: gpu_hours([run])
        for run in run_files.load_all(verification.workspace, source)
    }
    spent = sum(
        hours
        for name, hours in live.items()
        if name.startswith(("variant-", "sanity-"))
    )
    for path in (verification.root / layout.SET_ASIDE).rglob(COST_FILE):
        cost = as_object(source.object(path))
        spent += (
            0
            if cost.get("run_id") in tuple(live)
            else as_number(cost.get("gpu_hours")) or 0
        )
    for variant in (
        variant
        for claim in verification.reread().claims
        for variant in claim.evidence.variants
    ):
        counted = as_object(source.object(variant.folder / COST_FILE)).get(
            "run_id"
        ) in tuple(live)
        spent += variant.gpu_hours.value if variant.gpu_hours and not counted else 0
    return budget - spent


def _approved_code(verification: Verification, job: VariantJob) -> dict[str, str]:
    approved = verification.state.approval.inputs if verification.state.approval else {}
    return {
        path: approved[path]
        for path in verification.digests(building.code_inputs(verification, job))
        if path in approved
    }


def start(
    verification: Verification,
    job: VariantJob,
    run_id: str,
    slot: Sequence[str],
    sanity_result: Path | None = None,
) -> Run:
    settings, result = verification.settings, sanity_result or job.folder / RESULT_FILE
    with writing(result):
        remove(result)  # what an earlier attempt left must not pass for this one's
    spec = RunSpec(
        id=run_id,
        title=f"sanity run of {job.id}" if sanity_result else job.id,
        command=[
            *job.command(verification.workspace, result),
            *(settings.sanity_arguments if sanity_result else ()),
        ],
        env={
            "GATEDECK_RESULT": str(result),
            **({"GATEDECK_SANITY": "1"} if sanity_result else {}),
            **({"CUDA_VISIBLE_DEVICES": ",".join(slot)} if slot else {}),
        },
        timeout_seconds=settings.sanity_timeout_seconds
        if sanity_result
        else settings.timeout_seconds,
        backend=verification.config.runs.backend,
        gpus=gpu_count(verification, slot),
        inputs={} if sanity_result else _approved_code(verification, job),
    )
    return runs.start(verification.workspace, spec)


def reattach(verification: Verification, run: Run) -> Run:
    """A kill may have come between recording a run and launching it. Starting it again is then safe."""
    return (
        run
        if run.started or run.exit
        else runs.start(verification.workspace, run.record)
    )


def fault_of(run: Run, result: Path) -> str:
    """Why an ended run gave no result; empty when it did."""
    if run.state != "done":
        return f"{run.state}{f' ({run.exit.reason})' if run.exit and run.exit.reason else ''}"
    try:
        return "" if read_json(result) else f"wrote an empty {result.name}"
    except FileError as error:
        return (
            f"{result.name} {error.message}"
            if result.exists()
            else "wrote no result to {result}"
        )


def experiment_key(verification: Verification, job: VariantJob) -> str:
    """Variants of one experiment share a sanity run, for as long as its scripts stay the same."""
    own = verification.settings.claim(job.record.claim)
    return digest(
        [
            own.command,
            verification.settings.sanity_arguments,
            verification.digests(own.inputs or ()),
        ]
    )[:12]


def _sanity_run(
    verification: Verification, job: VariantJob, slot: Sequence[str]
) -> tuple[Run, str]:
    stem = f"sanity-{job.record.nonce}-{digest([experiment_key(verification, job), job.record.implementation])[:6]}"
    result = job.folder / ".sanity" / RESULT_FILE
    for attempt in itertools.count(1):
        earlier = run_files.find(verification.workspace, f"{stem}-{attempt}")
        if earlier and earlier.exit and fault_of(earlier, result):
            continue
        verification.inform(
            f"[verify] sanity run of {job.id}, for at most {verification.settings.sanity_timeout_seconds:g} s"
        )
        run = (
            reattach(verification, earlier)
            if earlier
            else start(verification, job, f"{stem}-{attempt}", slot, result)
        )
        run = runs.wait(verification.workspace, run.id)
        return run, fault_of(run, result)
    raise AssertionError("unreachable")


def sanity_check(verification: Verification, waiting: Sequence[VariantJob]) -> None:
    """The only work before approval: one time-limited run for each experiment."""
    slot = gpu_slots(verification, len(waiting))[0] if waiting else []
    for job in waiting:
        key = experiment_key(verification, job)
        if key in verification.state.sanity or variant_jobs.attempts(
            verification.workspace, job.record
        ):
            continue
        run, fault = _sanity_run(verification, job, slot)
        for _ in range(_SANITY_ATTEMPTS - 1):
            if (
                not fault
                or run.state == "stopped"
                or verification.backends.backend(table.IMPLEMENT) == "rules"
            ):
                break
            finding = Finding(
                severity="critical",
                text=f"Its sanity run {fault}. Log:\n{read_end(run.log, 4096)}",
            )
            job = building.implement(
                verification,
                job.record.claim,
                job.record.swap,
                job.folder,
                job,
                [finding],
            )
            job = (
                building.review(verification, job)
                if verification.options.code_review
                else job
            )
            run, fault = _sanity_run(verification, job, slot)
        if fault:
            shorten = (
                " Shorten it with sanity_arguments, or raise sanity_timeout_seconds."
                * (run.state == "timed-out")
            )
            raise Refused(
                f"the sanity run of {job.id} failed: {fault}.{shorten} "
                f"See `gatedeck runs logs {run.id}`, mend it, and run `gatedeck verify --resume`"
            )
        verification.save(sanity=verification.state.sanity | {key: run.id})


def projected_hours(
    verification: Verification, job: VariantJob, gpus: int
) -> float | None:
    run_id = verification.state.sanity.get(experiment_key(verification, job))
    run = run_files.find(verification.workspace, run_id) if run_id else None
    share = verification.settings.sanity_fraction
    return run.seconds / share * gpus / 3600 if run else None

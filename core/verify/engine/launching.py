"""Starting a variant's command as a detached run."""

from collections.abc import Sequence

from ...base.files.read import read_bytes
from ...base.files.write import write_atomic
from ...runs import actions as runs
from ...runs.models import Run, RunSpec
from . import gpus, outputs
from .artifacts import CONFIG_FILE
from .variant_jobs import VariantTask, code_inputs
from .verification import Verification


def approved_digests(verification: Verification) -> dict[str, str]:
    approval = verification.state.grant
    if approval is None:
        return {}
    return approval.inputs


def _prepare_folder(verification: Verification, task: VariantTask, run_id: str) -> None:
    """Put into `{dir}` what the command may expect there, if it is a seed's own."""
    job = task.job
    if task.folder != job.folder:
        for name in (CONFIG_FILE, *job.record.implementation.files):
            if (job.folder / name).exists():
                write_atomic(task.folder / name, read_bytes(job.folder / name))
    outputs.prepare(verification, task, run_id)


def _environment(task: VariantTask, slot: Sequence[str]) -> dict[str, str]:
    variables = {"GATEDECK_RESULT": str(task.result)}
    if task.seed is not None:
        variables["GATEDECK_SEED"] = str(task.seed)
    if slot:
        variables["CUDA_VISIBLE_DEVICES"] = ",".join(slot)
    return variables


def start_variant(
    verification: Verification, task: VariantTask, attempt: int, slot: Sequence[str]
) -> Run:
    """Launch an attempt at an approved task, on the GPUs of `slot`."""
    _prepare_folder(verification, task, task.run_id(attempt))
    # The run checks these digests again when it really starts. On a cluster that may
    # be hours from now, and if they differ it ends as "stale" without running.
    approved = approved_digests(verification)
    names = code_inputs(verification, task.job)
    code_files = verification.digests(names, with_hidden=True)
    spec = RunSpec(
        id=task.run_id(attempt),
        title=task.id,
        command=task.command(),
        env=_environment(task, slot),
        timeout_seconds=verification.settings.timeout_seconds,
        backend=verification.config.runs.backend,
        gpus=gpus.gpus_charged(verification, slot),
        inputs={path: approved[path] for path in code_files if path in approved},
    )
    return runs.start(verification.workspace, spec)


def start_sanity_run(
    verification: Verification, task: VariantTask, run_id: str, slot: Sequence[str]
) -> Run:
    """Launch the short form of a variant."""
    settings = verification.settings
    _prepare_folder(verification, task, run_id)
    spec = RunSpec(
        id=run_id,
        title=f"sanity run of {task.job.id}",
        command=[*task.command(), *settings.sanity_arguments],
        env=_environment(task, slot) | {"GATEDECK_SANITY": "1"},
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

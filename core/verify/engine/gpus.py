"""Dividing the GPUs among variants, and counting the GPU-hours that they use.

A *slot* is the list of GPU ids that one running variant has to itself. It is empty
when gatedeck does not choose the GPUs: on a cluster, or when no ids are set.
"""

from collections.abc import Sequence

from ...base.files.source import Source
from ...base.values import as_number, as_object
from ...runs import read as run_files
from ...runs.gpu_slots import divide_gpus
from ...runs.models import Run
from .. import layout
from ..layout import COST_FILE
from .variant_jobs import SANITY_RUN_PREFIX, VARIANT_RUN_PREFIX, VariantJob
from .verification import Verification

SECONDS_PER_HOUR = 3600


def on_cluster(verification: Verification) -> bool:
    return verification.config.runs.backend != "local"


def slots(verification: Verification, jobs: Sequence[VariantJob]) -> list[list[str]]:
    """A slot for each of the jobs' runs that may go at once. No GPU is in two."""
    run_count = sum(len(job.tasks) for job in jobs)
    if on_cluster(verification):
        # The cluster does its own queueing, so all are submitted at once.
        return [[] for _ in range(run_count)]
    options = verification.options
    return divide_gpus(options.gpu_ids, min(options.parallel, run_count))


def gpus_charged(verification: Verification, slot: Sequence[str]) -> int:
    """How many GPUs a run counts as. At least one: an unknown cost is never zero."""
    if on_cluster(verification):
        return verification.config.runs.slurm.gpus or 1
    return len(slot) or 1


def hours_used(runs: Sequence[Run]) -> float:
    """The GPU-hours of these runs so far."""
    return sum(run.seconds * run.record.gpus for run in runs) / SECONDS_PER_HOUR


def _hours_spent(verification: Verification) -> float:
    """The GPU-hours of every variant and sanity run that the workspace has had."""
    source = Source(verification.root)
    runs = {run.id: run for run in run_files.load_all(verification.workspace, source)}
    spent = sum(
        hours_used([run])
        for run in runs.values()
        if run.id.startswith((VARIANT_RUN_PREFIX, SANITY_RUN_PREFIX))
    )

    # A cost.json counts only where its run's record is not here, as in a fresh clone.
    # The ids are a list because the `run_id` in a file may be any JSON, even a list.
    run_ids = list(runs)

    # Work that was set aside was paid for too.
    for path in (verification.root / layout.SET_ASIDE).rglob(COST_FILE):
        cost = as_object(source.object(path))
        if cost.get("run_id") not in run_ids:
            spent += as_number(cost.get("gpu_hours")) or 0
    for claim in verification.reread().claims:
        for variant in claim.evidence.variants_and_controls:
            cost = as_object(source.object(variant.folder / COST_FILE))
            if variant.gpu_hours and cost.get("run_id") not in run_ids:
                spent += variant.gpu_hours.value
    return spent


def remaining_budget(verification: Verification) -> float | None:
    """What is left of `gpu_hours_budget`. None if there is no budget."""
    budget = verification.settings.gpu_hours_budget
    if budget is None:
        return None
    return budget - _hours_spent(verification)

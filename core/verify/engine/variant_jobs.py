"""A variant that the engine has made and can run, and the runs that it has had.

`models.Variant` is the other side: the evidence in a variant's folder, whoever made it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...base.files.records import read_record
from ...base.process import fill_placeholders
from ...base.text import slug
from ...runs import read as run_files
from ...runs.models import Run
from ...workspace.roots import Workspace
from .artifacts import (
    CONFIG_FILE,
    COST_FILE,
    RESULT_FILE,
    RUN_SCRIPT,
    VARIANT_FILE,
    VariantRecord,
)
from .verification import Verification

# How the ids of the engine's runs begin. The GPU budget finds its runs by these.
VARIANT_RUN_PREFIX = "variant-"
SANITY_RUN_PREFIX = "sanity-"


@dataclass(frozen=True)
class VariantJob:
    """A variant's folder, and the variant.json in it."""

    folder: Path
    record: VariantRecord

    @property
    def claim_id(self) -> str:
        return self.record.claim

    @property
    def tag(self) -> str:
        return self.folder.name

    @property
    def id(self) -> str:
        return f"{self.claim_id}/{self.tag}"

    @property
    def is_finished(self) -> bool:
        """Whether it has ended, well or badly. cost.json is written last either way."""
        return (self.folder / COST_FILE).exists()

    def is_launched(self, workspace: Workspace) -> bool:
        first_run = workspace.runs / self.run_id(attempt=1) / "run.json"
        return self.is_finished or first_run.exists()

    def run_id(self, attempt: int) -> str:
        """The id of the run for this attempt, counted from 1.

        It is known before the launch, so a resume finds the run and starts no second.
        """
        label = slug(f"{self.claim_id} {self.record.swap.name}", words=4)
        return f"{VARIANT_RUN_PREFIX}{label}-{self.record.nonce}-{attempt}"

    def attempts(self, workspace: Workspace) -> list[Run]:
        """Its runs so far, oldest first."""
        runs: list[Run] = []
        while run := run_files.find(workspace, self.run_id(attempt=len(runs) + 1)):
            runs.append(run)
        return runs

    def command(self, workspace: Workspace, result: Path | None = None) -> list[str]:
        """Its command, with `{dir}` and `{result}` filled in."""
        placeholders = {
            "dir": workspace.relative(self.folder),
            "result": workspace.relative(result or self.folder / RESULT_FILE),
        }
        return fill_placeholders(self.record.implementation.command, placeholders)


def load_job(folder: Path) -> VariantJob | None:
    """The job in a variant's folder. None if the engine has made none there."""
    record = read_record(VariantRecord, folder / VARIANT_FILE)
    if record is None:
        return None
    return VariantJob(folder, record)


def planned_jobs(
    verification: Verification, claim_ids: Sequence[str]
) -> list[VariantJob]:
    """The implemented swaps of these claims, in the order that the critique gave."""
    jobs: list[VariantJob] = []
    for claim_id in claim_ids:
        for swap in verification.swap_plan(claim_id).swaps:
            job = load_job(verification.variant_folder(claim_id, swap))
            if job:
                jobs.append(job)
    return jobs


def code_inputs(verification: Verification, job: VariantJob) -> list[str]:
    """The scripts and configs that decide the variant's result."""
    names = [*verification.main_inputs(job.claim_id), *job.record.swap.inputs]
    for name in (VARIANT_FILE, *job.record.implementation.files):
        names.append(verification.workspace.relative(job.folder / name))
    return names


def bound_paths(verification: Verification, job: VariantJob) -> list[str]:
    """The files that must not change between a deploy approval and the launch.

    Besides the code, these are the two files that describe the variant to a person.
    """
    names = code_inputs(verification, job)
    for path in (job.folder / RUN_SCRIPT, job.folder / CONFIG_FILE):
        if path.exists():
            names.append(verification.workspace.relative(path))
    return names

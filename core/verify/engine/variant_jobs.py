"""A variant or a control that the engine has made and can run, and its runs.

A *job* is one variant or control. It has a *task* for each seed, or a single one, and
a task has a run for each attempt. `models.Variant` is the other side: the evidence in a
variant's folder, whoever made it.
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
from .. import layout
from ..layout import COST_FILE, RESULT_FILE, VARIANT_FILE
from .artifacts import CONFIG_FILE, RUN_SCRIPT, VariantRecord
from .verification import Verification

# How the ids of the engine's runs begin. The GPU budget finds its runs by these.
VARIANT_RUN_PREFIX = "variant-"
SANITY_RUN_PREFIX = "sanity-"


@dataclass(frozen=True)
class VariantJob:
    """The folder of a variant or a control, and the variant.json in it."""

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
    def is_control(self) -> bool:
        return self.folder.parent.name == layout.CONTROLS_FOLDER

    @property
    def is_finished(self) -> bool:
        """Whether it has ended, well or badly. cost.json is written last either way."""
        return (self.folder / COST_FILE).exists()

    @property
    def tasks(self) -> list["VariantTask"]:
        seeds = self.record.seeds
        if not seeds:
            return [VariantTask(self, self.folder)]
        return [VariantTask(self, self._seed_folder(seed), seed) for seed in seeds]

    def _seed_folder(self, seed: int | str) -> Path:
        return self.folder / f"{layout.SEED_FOLDER_PREFIX}{seed}"

    def is_launched(self, workspace: Workspace) -> bool:
        first_runs = [workspace.runs / task.run_id(attempt=1) for task in self.tasks]
        return self.is_finished or any(
            (run / "run.json").exists() for run in first_runs
        )

    def attempts(self, workspace: Workspace) -> list[Run]:
        """The runs of all its tasks so far."""
        return [run for task in self.tasks for run in task.attempts(workspace)]

    def command(self, workspace: Workspace) -> list[str]:
        """Its command as a plan shows it: with short paths, and for any `{seed}`."""
        folder = self._seed_folder("{seed}") if self.record.seeds else self.folder
        placeholders = _path_placeholders(workspace.relative(folder))
        return fill_placeholders(self.record.implementation.command, placeholders)


def _path_placeholders(folder: str) -> dict[str, str]:
    return {"dir": folder, "result": f"{folder}/{RESULT_FILE}"}


@dataclass(frozen=True)
class VariantTask:
    """A job on one seed, and the folder that its output goes to."""

    job: VariantJob
    folder: Path
    # None if the job has no seeds.
    seed: int | None = None

    @property
    def id(self) -> str:
        if self.seed is None:
            return self.job.id
        return f"{self.job.id} seed {self.seed}"

    @property
    def result(self) -> Path:
        return self.folder / RESULT_FILE

    def run_id(self, attempt: int) -> str:
        """The id of the run for this attempt, counted from 1.

        It is known before the launch, so a resume finds the run and starts no second.
        """
        record = self.job.record
        label = slug(f"{record.claim} {record.swap.name}", words=4)
        seed = "" if self.seed is None else f"-s{self.seed}"
        return f"{VARIANT_RUN_PREFIX}{label}-{record.nonce}{seed}-{attempt}"

    def attempts(self, workspace: Workspace) -> list[Run]:
        """Its runs so far, oldest first."""
        runs: list[Run] = []
        while run := run_files.find(workspace, self.run_id(attempt=len(runs) + 1)):
            runs.append(run)
        return runs

    def fill(self, parts: Sequence[str], folder: str) -> list[str]:
        """Fill in `{dir}`, `{result}` and `{seed}`, with its folder spelt like this."""
        placeholders = _path_placeholders(folder)
        if self.seed is not None:
            placeholders["seed"] = str(self.seed)
        return fill_placeholders(parts, placeholders)

    def command(self) -> list[str]:
        """Its command. The paths are absolute, since a script may change folder."""
        return self.fill(self.job.record.implementation.command, str(self.folder))


def load_job(folder: Path) -> VariantJob | None:
    """The job in a variant's folder. None if the engine has made none there."""
    record = read_record(VariantRecord, folder / VARIANT_FILE)
    if record is None:
        return None
    return VariantJob(folder, record)


def variant_jobs(verification: Verification, claim_id: str) -> list[VariantJob]:
    """The claim's implemented swaps, in the order that the critique gave."""
    swaps = verification.swap_plan(claim_id).swaps
    jobs = [load_job(verification.variant_folder(claim_id, swap)) for swap in swaps]
    return [job for job in jobs if job]


def control_jobs(verification: Verification, claim_id: str) -> list[VariantJob]:
    parent = verification.claim_folder(claim_id) / layout.CONTROLS_FOLDER
    jobs = [load_job(folder) for folder in sorted(parent.glob("*/"))]
    return [job for job in jobs if job]


def planned_jobs(
    verification: Verification, claim_ids: Sequence[str]
) -> list[VariantJob]:
    """All that these claims are to run: for each, its variants, then its controls."""
    jobs: list[VariantJob] = []
    for claim_id in claim_ids:
        jobs += variant_jobs(verification, claim_id)
        jobs += control_jobs(verification, claim_id)
    return jobs


def shared_inputs(verification: Verification, job: VariantJob) -> list[str]:
    """The study's own scripts and configs that the job runs."""
    names = verification.inputs_with(job.claim_id, job.record.swap)
    if job.record.binds_imports:
        names += verification.imports_of(names)
    return names


def code_inputs(verification: Verification, job: VariantJob) -> list[str]:
    """The scripts and configs that decide the variant's result."""
    names = shared_inputs(verification, job)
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

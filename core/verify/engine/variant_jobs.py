"""A variant that the engine made, with its runs."""

import itertools
from dataclasses import dataclass
from pathlib import Path

from ...base.files.records import read_record
from ...base.process import fill
from ...base.text import slug
from ...runs import read as run_files
from ...runs.models import Run
from ...workspace.roots import Workspace
from .artifacts import COST_FILE, RESULT_FILE, VARIANT_FILE, VariantRecord


def run_id(record: VariantRecord, attempt: int) -> str:
    """Known before the launch, so that a resume finds the run instead of starting another."""
    return f"variant-{slug(f'{record.claim} {record.swap.name}', words=4)}-{record.nonce}-{attempt}"


def attempts(workspace: Workspace, record: VariantRecord) -> list[Run]:
    found = (
        run_files.find(workspace, run_id(record, attempt))
        for attempt in itertools.count(1)
    )
    return [run for run in itertools.takewhile(bool, found) if run]


@dataclass(frozen=True)
class VariantJob:
    folder: Path
    record: VariantRecord

    @property
    def id(self) -> str:
        return f"{self.record.claim}/{self.folder.name}"

    @property
    def is_finished(self) -> bool:
        """cost.json is written last, whether the variant succeeded or not."""
        return (self.folder / COST_FILE).exists()

    def is_launched(self, workspace: Workspace) -> bool:
        return (
            self.is_finished
            or (workspace.runs / run_id(self.record, 1) / "run.json").exists()
        )

    def command(self, workspace: Workspace, result: Path | None = None) -> list[str]:
        places = {"dir": self.folder, "result": result or self.folder / RESULT_FILE}
        return fill(
            self.record.implementation.command,
            {k: workspace.relative(v) for k, v in places.items()},
        )


def load_job(folder: Path) -> VariantJob | None:
    record = read_record(VariantRecord, folder / VARIANT_FILE)
    return VariantJob(folder, record) if record else None

"""Reading the stored results as they stand, whoever wrote them.

`status` reads them too, so this loads no NumPy, and Arrow only when there is Parquet.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from ..base.errors import FileError
from ..base.files.locks import is_held
from ..base.files.records import Record, validate
from ..base.files.source import Source
from ..base.values import Object, as_object
from ..workspace.roots import Workspace
from . import layout, rules
from .files import input_files, input_hashes, read_records
from .models import (
    TABLES,
    Battery,
    CrossFoldRecord,
    MetricsRecord,
    Provenance,
    Reachability,
    SliceSummary,
)
from .other_files import OtherFiles, read_other_files, with_stored_interval


def _pools_seeds(record: CrossFoldRecord) -> bool:
    has_both = record.k_folds > 1 and record.n_seeds_per_fold > 1
    return has_both and record.cv_clt_over is None


@dataclass(frozen=True)
class EvaluationResults:
    """The stored records, and how far they can be trusted."""

    battery: Battery
    provenance: Provenance | None  # None unless `eval run` wrote the records
    prediction_files: int
    changed: tuple[str, ...]  # prediction files added, edited or removed since then
    interrupted: bool  # it died while replacing the files
    other_files: OtherFiles

    @property
    def exist(self) -> bool:
        others = self.other_files
        return any([*self.battery.counts().values(), others.metrics, others.marginals])

    @cached_property
    def metrics(self) -> list[MetricsRecord]:
        """The metrics of each run on each slice, from every file that has some."""
        cells = self.battery.metrics + self.other_files.metrics
        return [rules.with_chance(cell) for cell in cells]

    @cached_property
    def summaries(self) -> list[SliceSummary]:
        """Each rung's means on each slice. Per-run metrics outrank stored means."""
        stored = self.battery.slices
        summaries = rules.summarise(self.metrics, stored)
        if not self.battery.metrics:
            recomputed = {(each.rung, each.slice_name) for each in summaries}
            summaries += [
                each
                for each in stored
                if (each.rung, each.slice_name) not in recomputed
            ]
        marginals = self.other_files.marginals
        return [with_stored_interval(each, marginals) for each in summaries]

    @cached_property
    def left_out_warnings(self) -> dict[str, str]:
        return rules.left_out_warnings(self.summaries)

    @cached_property
    def rungs(self) -> list[str]:
        rungs = {summary.rung for summary in self.summaries}
        for cell in self.battery.pairs:
            rungs.update((cell.rung_a, cell.rung_b))
        rungs.update(cell.rung for cell in self.other_files.marginals)
        return sorted(rungs)

    @property
    def warning(self) -> str:
        """Why these numbers may not be what they seem. Empty if all is well."""
        if self.interrupted:
            return (
                "The last `eval run` was cut off while writing, so these files are a "
                "mixture. Run it again."
            )
        if self.changed:
            files = min(self.changed).removeprefix("evals/")
            if len(self.changed) > 1:
                files += f" and {len(self.changed) - 1} more"
            return f"Out of date: {files} changed after the last `eval run`."
        if self.exist and not self.provenance:
            return (
                "Another tool wrote these results. Their intervals were not "
                "recomputed, and may be too narrow."
            )
        if any(_pools_seeds(record) for record in self.battery.cross_fold):
            return (
                "An older release took the intervals across folds over every seed, "
                "which makes them too narrow. Run `eval run` again."
            )
        return ""


def write_lock(workspace: Workspace) -> Path:
    """The lock that `eval run` holds while it replaces the results."""
    return workspace.private("evaluation.lock")


def _changed_inputs(source: Source, provenance: Provenance) -> tuple[str, ...]:
    before = provenance.inputs
    now = input_hashes(source)
    if not now:
        # With no predictions at all, as in a clone that ignores them, results stand.
        return ()
    paths = sorted(now.keys() | before.keys())
    return tuple(path for path in paths if now.get(path) != before.get(path))


def _children(level: object) -> Object:
    """The entries of one level of the reachability file.

    An empty or malformed level gets a nameless entry, which then fails validation. So
    it is reported and not passed over.
    """
    return as_object(level) or {"": None}


def _parse_reachability(
    path: Path, rung: str, fold: str, seed: str, fields: Object
) -> Reachability:
    validate(Record, fields, path)  # refuses a newer format
    keys = {
        "rung": rung,
        "fold": fold.removeprefix("fold-"),
        "seed": seed.removeprefix("seed-"),
    }
    return validate(Reachability, fields | keys, path)


def _read_reachability(source: Source) -> Iterator[Reachability]:
    """Flatten the file, which nests as {RUNG: {"fold-0": {"seed-1": FIELDS}}}."""
    path = source.root / layout.REACHABILITY
    rungs = source.object(path) or {}
    for rung, folds in rungs.items():
        for fold, seeds in _children(folds).items():
            for seed, fields in _children(seeds).items():
                try:
                    yield _parse_reachability(path, rung, fold, seed, as_object(fields))
                except FileError as error:
                    message = f"{rung}, {fold}, {seed}: {error.message}"
                    source.report(FileError(path, message))


def _read_battery(source: Source) -> Battery:
    tables = {
        name: source.memo(file, partial(read_records, source, file, model))
        for name, (file, model) in TABLES.items()
    }
    return Battery(**tables, reachability=list(_read_reachability(source)))


def _read_results(source: Source, being_written: bool) -> EvaluationResults:
    provenance = source.record(Provenance, source.root / layout.RUN)
    changed: tuple[str, ...] = ()
    interrupted = False
    if provenance:
        changed = _changed_inputs(source, provenance)
        interrupted = not provenance.complete and not being_written
    battery = source.memo("battery", partial(_read_battery, source))
    return EvaluationResults(
        battery=battery,
        provenance=provenance,
        prediction_files=len(input_files(source)),
        changed=changed,
        interrupted=interrupted,
        other_files=read_other_files(source, battery, is_ours=provenance is not None),
    )


def read_results(workspace: Workspace, source: Source) -> EvaluationResults:
    being_written = is_held(write_lock(workspace))
    read = partial(_read_results, source, being_written)
    # A writer that dies changes no file, so the lock's state is an input of the memo.
    return source.memo("evaluation", read, being_written)

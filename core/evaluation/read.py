"""Reading the stored results as they stand, whoever wrote them.

`status` reads them too, so this loads no NumPy, and Arrow only when there is Parquet.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from ..base.errors import FileError
from ..base.files.locks import is_held
from ..base.files.records import Model, Record, validate
from ..base.files.source import ErrorList, Source
from ..base.values import Object, as_object
from ..workspace.roots import Workspace
from . import layout, rules
from .models import TABLES, Battery, Provenance, Reachability, SliceSummary
from .tabular import SUFFIXES, read_table


@dataclass(frozen=True)
class EvaluationResults:
    """The stored records, and how far they can be trusted."""

    battery: Battery
    provenance: Provenance | None  # None unless `eval run` wrote the records
    prediction_files: int
    changed: tuple[str, ...]  # prediction files added, edited or removed since then
    interrupted: bool  # it died while replacing the files

    @property
    def exist(self) -> bool:
        return any(self.battery.counts().values())

    @cached_property
    def summaries(self) -> list[SliceSummary]:
        """Each rung's means on each slice. Per-run metrics outrank stored means."""
        recomputed = rules.summarise(self.battery.metrics, self.battery.slices)
        return recomputed or self.battery.slices

    @cached_property
    def rungs(self) -> list[str]:
        rungs = {summary.rung for summary in self.summaries}
        for cell in self.battery.pairs:
            rungs.update((cell.rung_a, cell.rung_b))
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
        return ""


def write_lock(workspace: Workspace) -> Path:
    """The lock that `eval run` holds while it replaces the results."""
    return workspace.private("evaluation.lock")


class PredictionFiles(NamedTuple):
    """The files in a folder of predictions, sorted out by their suffixes."""

    tables: list[Path]
    others: list[Path]


def prediction_files(source: Source, folder: str) -> PredictionFiles:
    files = PredictionFiles(tables=[], others=[])
    for path in source.walk(source.root / folder, layout.FOLDER_DEPTH):
        if path.suffix.lower() in SUFFIXES:
            files.tables.append(path)
        else:
            files.others.append(path)
    return files


def _input_files(source: Source) -> list[Path]:
    test = prediction_files(source, layout.PREDICTIONS)
    validation = prediction_files(source, layout.VALIDATION)
    return test.tables + validation.tables


def input_hashes(source: Source) -> dict[str, str]:
    """The SHA-256 of each prediction file, by its path in the workspace."""
    return {
        source.relative(path): source.sha256(path) or ""
        for path in _input_files(source)
    }


def _changed_inputs(source: Source, provenance: Provenance) -> tuple[str, ...]:
    before = provenance.inputs
    now = input_hashes(source)
    if not now:
        # With no predictions at all, as in a clone that ignores them, results stand.
        return ()
    paths = sorted(now.keys() | before.keys())
    return tuple(path for path in paths if now.get(path) != before.get(path))


def _read_records(source: Source, file: str, model: type[Model]) -> list[Any]:
    """Read a table's valid rows, and report the others to `source`."""
    errors = ErrorList()

    def valid_rows(path: Path) -> list[Model]:
        return [row for _, row in read_table(path, model, errors.add)]

    records = source.load(source.root / file, valid_rows)
    for error in errors:
        source.report(error)
    return records or []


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
        name: source.memo(file, partial(_read_records, source, file, model))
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
    return EvaluationResults(
        battery=source.memo("battery", partial(_read_battery, source)),
        provenance=provenance,
        prediction_files=len(_input_files(source)),
        changed=changed,
        interrupted=interrupted,
    )


def read_results(workspace: Workspace, source: Source) -> EvaluationResults:
    being_written = is_held(write_lock(workspace))
    read = partial(_read_results, source, being_written)
    # A writer that dies changes no file, so the lock's state is an input of the memo.
    return source.memo("evaluation", read, being_written)

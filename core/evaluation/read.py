"""Stored results as they stand, whoever wrote them. Loads no NumPy, and Arrow only when there is Parquet."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ..base.errors import FileError
from ..base.files.locks import is_held
from ..base.files.records import Model, Record, validate
from ..base.files.source import ErrorList, Source
from ..base.values import as_object
from ..workspace.roots import Workspace
from . import layout, rules
from .models import TABLES, Battery, Provenance, Reachability, SliceSummary
from .tabular import SUFFIXES, read_table


@dataclass(frozen=True)
class EvaluationResults:
    """`changed` lists the prediction files that differ from those that the results came from."""

    battery: Battery
    provenance: Provenance | None
    prediction_files: int
    changed: tuple[str, ...]
    interrupted: bool

    @property
    def exist(self) -> bool:
        return any(self.battery.counts().values())

    @cached_property
    def summaries(self) -> list[SliceSummary]:
        return (
            rules.summarise(self.battery.metrics, self.battery.slices)
            or self.battery.slices
        )

    @cached_property
    def rungs(self) -> list[str]:
        paired = (
            rung for cell in self.battery.pairs for rung in (cell.rung_a, cell.rung_b)
        )
        return sorted({*(summary.rung for summary in self.summaries), *paired})

    @property
    def warning(self) -> str:
        """Why these numbers may not be what they seem."""
        if self.interrupted:
            return "The last `eval run` was cut off while writing, so these files are a mixture. Run it again."
        if self.changed:
            more = f" and {len(self.changed) - 1} more" if len(self.changed) > 1 else ""
            return f"Out of date: {min(self.changed).removeprefix('evals/')}{more} changed after the last `eval run`."
        if self.exist and not self.provenance:
            return "Another tool wrote these results. Their intervals were not recomputed, and may be too narrow."
        return ""


def write_lock(workspace: Workspace) -> Path:
    return workspace.private("evaluation.lock")


def prediction_files(source: Source, folder: str) -> tuple[list[Path], list[Path]]:
    """Those that can be read, and the others."""
    found = list(source.walk(source.root / folder, layout.FOLDER_DEPTH))
    return [p for p in found if p.suffix.lower() in SUFFIXES], [
        p for p in found if p.suffix.lower() not in SUFFIXES
    ]


def _inputs(source: Source) -> list[Path]:
    return [
        path
        for folder in (layout.PREDICTIONS, layout.VALIDATION)
        for path in prediction_files(source, folder)[0]
    ]


def input_hashes(source: Source) -> dict[str, str]:
    return {
        source.relative(path): source.sha256(path) or "" for path in _inputs(source)
    }


def _table(source: Source, name: str, model: type[Model]) -> list[Any]:
    errors = ErrorList()
    rows = source.load(
        source.root / name,
        lambda path: [row for _, row in read_table(path, model, errors.add)],
    )
    for error in errors:
        source.report(error)
    return rows or []


def _reachability(source: Source) -> Iterator[Reachability]:
    path = source.root / layout.REACHABILITY
    for rung, folds in (source.object(path) or {}).items():
        for fold, seeds in (as_object(folds) or {"": None}).items():
            for seed, fields in (as_object(seeds) or {"": None}).items():
                keys = {
                    "rung": rung,
                    "fold": fold.removeprefix("fold-"),
                    "seed": seed.removeprefix("seed-"),
                }
                try:
                    validate(Record, as_object(fields), path)
                    yield validate(Reachability, as_object(fields) | keys, path)
                except FileError as error:
                    source.report(
                        FileError(path, f"{rung}, {fold}, {seed}: {error.message}")
                    )


def _battery(source: Source) -> Battery:
    tables = {
        name: source.memo(file, partial(_table, source, file, model))
        for name, (file, model) in TABLES.items()
    }
    return Battery(**tables, reachability=list(_reachability(source)))


def _results(source: Source, writing: bool) -> EvaluationResults:
    run = source.record(Provenance, source.root / layout.RUN)
    now = input_hashes(source) if run else {}
    # With the predictions gone altogether, as in a clone that ignores them, the results still stand.
    changed = (
        sorted(
            p for p in now.keys() | run.inputs.keys() if now.get(p) != run.inputs.get(p)
        )
        if run and now
        else []
    )
    battery = source.memo("battery", partial(_battery, source))
    return EvaluationResults(
        battery,
        run,
        len(_inputs(source)),
        tuple(changed),
        bool(run and not run.complete and not writing),
    )


def read_results(workspace: Workspace, source: Source) -> EvaluationResults:
    writing = is_held(write_lock(workspace))
    return source.memo("evaluation", partial(_results, source, writing), writing)

"""A folder of prediction files, checked and arranged into runs."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..base.errors import FileError
from ..base.files.source import Source
from ..base.text import count
from .models import PredictionRow
from .read import prediction_files
from .stats.arrays import Flags, Floats, Indices
from .tabular import is_parquet, read_table, row_error

RowKey = tuple[str, int]  # source, and index in it
RunKey = tuple[str, int, int]  # rung, fold and seed


@dataclass(frozen=True, eq=False)
class Run:
    """`rows` rise, and are places in the `Predictions` that the run belongs to."""

    rung: str
    fold: int
    seed: int
    rows: Indices
    labels: Flags
    scores: Floats
    contamination: str | None
    epoch: int | None

    @property
    def key(self) -> RunKey:
        return self.rung, self.fold, self.seed

    @property
    def name(self) -> str:
        return (
            self.rung
            if (self.fold, self.seed) == (-1, -1)
            else f"{self.rung} (fold {self.fold}, seed {self.seed})"
        )

    @property
    def has_both_classes(self) -> bool:
        return bool(self.labels.any() and not self.labels.all())

    def within(self, wanted: Flags) -> "Run":
        kept = wanted[self.rows]
        return replace(
            self,
            rows=self.rows[kept],
            labels=self.labels[kept],
            scores=self.scores[kept],
        )


@dataclass(frozen=True, eq=False)
class Predictions:
    """`keys` are the distinct rows, sorted, so that nothing depends on how the files were ordered."""

    keys: list[RowKey]
    text_hashes: list[int]
    runs: list[Run]
    notes: list[str]

    @property
    def sources(self) -> list[str]:
        return sorted({source for source, _ in self.keys})

    def rows_from(self, sources: Collection[str]) -> Flags:
        return np.array([source in sources for source, _ in self.keys], dtype=np.bool_)


@dataclass(frozen=True, slots=True)
class _FirstSeen:
    label: int
    text_hash: int
    rung: str
    path: Path
    place: int


@dataclass
class _Gathered:
    source: Source
    rows: dict[RowKey, _FirstSeen] = field(default_factory=dict[RowKey, _FirstSeen])
    scores: dict[RunKey, dict[int | None, dict[RowKey, float]]] = field(
        default_factory=lambda: {}
    )
    states: dict[RunKey, set[str]] = field(default_factory=lambda: {})
    other_text: set[RowKey] = field(default_factory=set[RowKey])

    def add(self, row: PredictionRow, path: Path, place: int) -> None:
        key, run = (row.source, row.row_idx_in_source), (row.rung, row.fold, row.seed)
        first = self.rows.get(key) or self.rows.setdefault(
            key, _FirstSeen(row.label, hash(row.text), row.rung, path, place)
        )
        scores = self.scores.setdefault(run, {}).setdefault(row.epoch, {})
        if key in scores:
            message = f"{row.rung} (fold {row.fold}, seed {row.seed}) has row {key[1]} of {key[0]} twice"
            raise row_error(
                path,
                place,
                f"duplicate key: {message}; remove one, or the file that repeats them",
            )
        if first.label != row.label:
            there = f"{self.source.relative(first.path)}{', row ' if is_parquet(first.path) else ':'}{first.place}"
            message = f"row {key[1]} of {key[0]} is {row.label} here, but {first.label} for {first.rung} in {there}"
            raise row_error(
                path, place, f"label: {message}; score the same rows with every rung"
            )
        if first.text_hash != hash(row.text):
            self.other_text.add(key)
        scores[key] = row.predicted_proba_class1
        self.states.setdefault(run, set()).add(row.contamination_state or "")


def _last_epoch(
    run: RunKey, epochs: Collection[int | None], folder: Path
) -> int | None:
    if None in epochs and len(epochs) > 1:
        where = f"{run[0]} (fold {run[1]}, seed {run[2]})"
        raise FileError(
            folder,
            f"{where} has rows both with and without an epoch, so its last is unclear; add it",
        )
    return max(epochs, key=lambda epoch: epoch or 0)


def _lacking(lacking: dict[str, list[str]]) -> Iterable[str]:
    effects = {
        "epoch": "each run is taken to have one",
        "contamination_state": "it is shown as unknown",
    }
    for name, files in lacking.items():
        if files:
            more = (
                f" and {count(len(files) - 1, 'other file')}" if len(files) > 1 else ""
            )
            yield f"{name} is missing from {files[0]}{more}: {effects[name]}"


def read_predictions(
    source: Source, folder: str, on_file: Callable[[int, int], None]
) -> Predictions:
    """The first bad row raises."""
    gathered, notes = _Gathered(source), list[str]()
    lacking: dict[str, list[str]] = {"epoch": [], "contamination_state": []}
    files, others = prediction_files(source, folder)
    notes += [
        f"{source.relative(path)} was not read: it is not Parquet, CSV or JSON Lines"
        for path in others
    ]
    for done, path in enumerate(files):
        on_file(done, len(files))
        given: set[str] = set()
        for place, row in read_table(path, PredictionRow):
            gathered.add(row, path, place)
            given |= row.model_fields_set
        if not given:
            raise FileError(path, "has no rows; write it again, or remove it")
        for name in lacking.keys() - given:
            lacking[name].append(source.relative(path))
    keys = sorted(gathered.rows)
    places = {key: place for place, key in enumerate(keys)}
    labels = np.array([gathered.rows[key].label for key in keys], dtype=np.bool_)
    runs: list[Run] = []
    for run, epochs in sorted(gathered.scores.items()):
        last = _last_epoch(run, epochs, source.root / folder)
        if len(epochs[last]) < max(map(len, epochs.values())):
            notes.append(
                f"epoch {last} of {run[0]} (fold {run[1]}, seed {run[2]}) has fewer rows than an earlier one"
            )
        ordered = sorted(epochs[last].items())
        rows = np.array([places[key] for key, _ in ordered], dtype=np.intp)
        state = " + ".join(sorted(filter(None, gathered.states[run]))) or None
        runs.append(
            Run(
                *run,
                rows,
                labels[rows],
                np.array([score for _, score in ordered]),
                state,
                last,
            )
        )
    if several := sum(len(epochs) > 1 for epochs in gathered.scores.values()):
        notes.append(
            f"only the last epoch is used, in {count(several, 'run')} under {folder}"
        )
    if gathered.other_text:
        first = min(gathered.other_text)
        differing = f"{count(len(gathered.other_text), 'row')} under {folder}, such as row {first[1]} of {first[0]}"
        notes.append(
            f"the runs give different text for {differing}: check that row_idx_in_source lines up"
        )
    return Predictions(
        keys,
        [gathered.rows[key].text_hash for key in keys],
        runs,
        [*notes, *_lacking(lacking)],
    )

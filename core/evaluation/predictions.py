"""Reading a folder of prediction files, checking it, and arranging it into runs."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..base.errors import FileError
from ..base.files.source import Source
from ..base.progress import OnProgress
from ..base.text import count
from .files import prediction_files
from .models import UNNUMBERED, PredictionRow, ScoredBy, ScoringRecord
from .stats.arrays import Flags, Floats, Indices
from .tabular import is_parquet, read_about, read_table, row_error

# Plain tuples, since one of each is made for every row that is read.
RowKey = tuple[str, int]  # the source, and the row's index in it
RunKey = tuple[str, int, int]  # rung, fold and seed

# The columns that older files lack, and what follows from that.
_OPTIONAL_COLUMNS = {
    "epoch": "each run is taken to have one",
    "contamination_state": "it is shown as unknown",
}


def _row_name(key: RowKey) -> str:
    source, index = key
    return f"row {index} of {source}"


def _run_name(key: RunKey) -> str:
    rung, fold, seed = key
    return f"{rung} (fold {fold}, seed {seed})"


@dataclass(frozen=True, eq=False)
class PredictionRun:
    """The scores that one rung gave with one fold and seed, in its last epoch."""

    rung: str
    fold: int
    seed: int
    rows: Indices  # rising positions in `Predictions.keys`
    labels: Flags  # one for each of those rows, like `scores`
    scores: Floats
    contamination: str | None
    epoch: int | None

    @property
    def key(self) -> RunKey:
        return self.rung, self.fold, self.seed

    @property
    def name(self) -> str:
        if self.fold == self.seed == UNNUMBERED:
            return self.rung
        return _run_name(self.key)

    @property
    def has_both_classes(self) -> bool:
        return bool(self.labels.any() and not self.labels.all())

    def within(self, wanted: Flags) -> "PredictionRun":
        """This run, cut down to the rows from `Predictions.rows_from`."""
        kept = wanted[self.rows]
        return replace(
            self,
            rows=self.rows[kept],
            labels=self.labels[kept],
            scores=self.scores[kept],
        )


@dataclass(frozen=True, eq=False)
class Predictions:
    """The runs in one folder. All is sorted, so the files' order cannot matter."""

    keys: list[RowKey]  # every row that any run scored, or is known to have left out
    labels: Flags  # one for each key
    text_hashes: list[int]  # one for each key; comparable only within this process
    runs: list[PredictionRun]  # one that refused every row has none
    # The positions in `keys` of the rows that `eval score` gave to a run in vain.
    unscored: dict[RunKey, Indices]
    scored_by: list[ScoredBy]
    notes: list[str]  # oddities that did not stop the reading

    @property
    def sources(self) -> list[str]:
        return sorted({source for source, _ in self.keys})

    def rows_from(self, sources: Collection[str]) -> Flags:
        """Say, for each key, whether it belongs to one of these sources."""
        return np.array([source in sources for source, _ in self.keys], dtype=np.bool_)


@dataclass(frozen=True, slots=True)
class _FirstSeen:
    """A row as it first appeared. Every other run's copy is checked against this."""

    label: int
    text_hash: int
    rung: str
    path: Path
    place: int


class _RunScores:
    """What the files have said so far about one run."""

    def __init__(self) -> None:
        self.by_epoch: dict[int | None, dict[RowKey, float]] = defaultdict(dict)
        self.contamination_states: set[str] = set()
        self.unscored: set[RowKey] = set()


class _FolderReader:
    """Gathers the rows of a folder's files, where a run may span several files."""

    def __init__(self, source: Source, folder: str) -> None:
        self._source = source
        self._folder = folder
        self._rows: dict[RowKey, _FirstSeen] = {}
        self._runs: dict[RunKey, _RunScores] = defaultdict(_RunScores)
        self._rows_with_other_text: set[RowKey] = set()
        self._files_lacking: dict[str, list[str]] = defaultdict(list)  # by column
        self._labels_of_unscored: dict[RowKey, int] = {}
        self._scored_by: list[ScoredBy] = []

    def add_file(self, path: Path) -> None:
        columns: set[str] = set()
        for place, row in read_table(path, PredictionRow):
            self._add_row(row, path, place)
            columns |= row.model_fields_set
        record = read_about(path, ScoringRecord)
        if record:
            self._add_record(record)
            if record.left_out and not columns:
                return
        if not columns:
            raise FileError(path, "has no rows; write it again, or remove it")
        for column in _OPTIONAL_COLUMNS.keys() - columns:
            self._files_lacking[column].append(self._source.relative(path))

    def _add_record(self, record: ScoringRecord) -> None:
        self._scored_by.append(record.scored_by)
        for row in record.left_out:
            key = (row.source, row.row_idx_in_source)
            self._labels_of_unscored[key] = row.label
            self._runs[record.scored_by.rung, UNNUMBERED, UNNUMBERED].unscored.add(key)

    def _add_row(self, row: PredictionRow, path: Path, place: int) -> None:
        key = (row.source, row.row_idx_in_source)
        run_key = (row.rung, row.fold, row.seed)
        run = self._runs[run_key]
        scores = run.by_epoch[row.epoch]
        if key in scores:
            message = (
                f"duplicate key: {_run_name(run_key)} has {_row_name(key)} twice; "
                "remove one, or the file that repeats them"
            )
            raise row_error(path, place, message)

        first = self._rows.get(key)
        if first is None:
            first = _FirstSeen(row.label, hash(row.text), row.rung, path, place)
            self._rows[key] = first
        if first.label != row.label:
            message = (
                f"label: {_row_name(key)} is {row.label} here, but {first.label} for "
                f"{first.rung} in {self._location(first)}; score the same rows with "
                "every rung"
            )
            raise row_error(path, place, message)
        if first.text_hash != hash(row.text):
            self._rows_with_other_text.add(key)

        scores[key] = row.predicted_proba_class1
        if row.contamination_state:
            run.contamination_states.add(row.contamination_state)

    def _location(self, row: _FirstSeen) -> str:
        file = self._source.relative(row.path)
        if is_parquet(row.path):
            return f"{file}, row {row.place}"
        return f"{file}:{row.place}"

    def _last_epoch(self, run_key: RunKey) -> int | None:
        epochs = self._runs[run_key].by_epoch
        if None in epochs and len(epochs) > 1:
            raise FileError(
                self._source.root / self._folder,
                f"{_run_name(run_key)} has rows both with and without an epoch, so its "
                "last is unclear; add it",
            )
        return max(epochs, key=lambda epoch: epoch or 0, default=None)

    def predictions(self) -> Predictions:
        """Arrange what was read into runs."""
        label_of = self._labels_of_unscored | {
            key: row.label for key, row in self._rows.items()
        }
        keys = sorted(label_of)
        position_of = {key: position for position, key in enumerate(keys)}
        labels = np.array([label_of[key] for key in keys], dtype=np.bool_)
        runs: list[PredictionRun] = []
        unscored: dict[RunKey, Indices] = {}
        for run_key, gathered in sorted(self._runs.items()):
            epoch = self._last_epoch(run_key)
            scored = sorted(gathered.by_epoch[epoch].items())
            rows = np.array([position_of[key] for key, _ in scored], dtype=np.intp)
            run = PredictionRun(
                *run_key,
                rows=rows,
                labels=labels[rows],
                scores=np.array([score for _, score in scored]),
                contamination=" + ".join(sorted(gathered.contamination_states)) or None,
                epoch=epoch,
            )
            runs.append(run)
            positions = sorted(position_of[key] for key in gathered.unscored)
            unscored[run_key] = np.array(positions, dtype=np.intp)
        hash_of = {key: row.text_hash for key, row in self._rows.items()}
        return Predictions(
            keys=keys,
            labels=labels,
            text_hashes=[hash_of.get(key, 0) for key in keys],
            runs=runs,
            unscored=unscored,
            scored_by=self._scored_by,
            notes=[*self._epoch_notes(runs), *self._column_notes()],
        )

    def _epoch_notes(self, runs: list[PredictionRun]) -> Iterator[str]:
        for run in runs:
            epochs = self._runs[run.key].by_epoch
            if any(len(scores) > run.rows.size for scores in epochs.values()):
                yield (
                    f"epoch {run.epoch} of {_run_name(run.key)} has fewer rows than an "
                    "earlier one"
                )
        with_several = sum(len(run.by_epoch) > 1 for run in self._runs.values())
        if with_several:
            how_many = count(with_several, "run")
            yield f"only the last epoch is used, in {how_many} under {self._folder}"

    def _column_notes(self) -> Iterator[str]:
        differing = self._rows_with_other_text
        if differing:
            yield (
                f"the runs give different text for {count(len(differing), 'row')} "
                f"under {self._folder}, such as {_row_name(min(differing))}: check "
                "that row_idx_in_source lines up"
            )
        for column, effect in _OPTIONAL_COLUMNS.items():
            if column in self._files_lacking:
                files, *others = self._files_lacking[column]
                if others:
                    files += f" and {count(len(others), 'other file')}"
                yield f"{column} is missing from {files}: {effect}"


def read_predictions(source: Source, folder: str, progress: OnProgress) -> Predictions:
    """Read every table under `folder`. The first bad row or file raises."""
    files = prediction_files(source, folder)
    reader = _FolderReader(source, folder)
    for number, path in enumerate(files, 1):
        progress(f"Reading {folder}", number / len(files))
        reader.add_file(path)
    predictions = reader.predictions()
    # `source` only collects what it could not list or hash, and nothing may be missed.
    source.raise_first_problem()
    return predictions

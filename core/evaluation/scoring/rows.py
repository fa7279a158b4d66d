"""The rows to score, and the prediction file that a scorer's answers become."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import FileError
from ...base.files.read import sha256_of
from ...base.files.write import write_atomic
from ...base.text import slug
from ...base.values import digest
from ...config.evaluation import Contamination
from ...workspace.roots import Workspace
from .. import layout
from ..models import UNNUMBERED, InputRow, LeftOutRow, PredictionRow, ScoringRecord
from ..tabular import read_table, row_error, to_parquet
from .models import ScorerOutcome


@dataclass(frozen=True)
class Dataset:
    """A file of labelled texts to be scored."""

    path: Path
    name: str  # its path within the workspace
    sha256: str
    rows: dict[tuple[str, int], InputRow]  # by source, and index in the source
    validation: bool  # whether these are validation rows, not test rows

    @property
    def texts(self) -> list[str]:
        """The distinct texts, in the order of the file."""
        return list(dict.fromkeys(row.text for row in self.rows.values()))

    def left_out(
        self, scored: Collection[str], refused: Collection[str]
    ) -> list[LeftOutRow]:
        """The rows whose text is not among the `scored` ones."""
        return [
            LeftOutRow(
                source=source,
                row_idx_in_source=index,
                label=row.label,
                refused=row.text in refused,
            )
            for (source, index), row in self.rows.items()
            if row.text not in scored
        ]

    def output_for(self, rung: str) -> str:
        """Name the file that a rung's predictions for these rows go to."""
        # Scoring the same input again replaces the file. A namesake of the input, from
        # another folder, does not.
        identity = digest([rung, self.name])[:6]
        folder = layout.VALIDATION if self.validation else layout.PREDICTIONS
        return f"{folder}/{slug(rung)}__{slug(self.path.stem)}-{identity}.parquet"


def read_dataset(workspace: Workspace, path: Path, validation: bool) -> Dataset:
    """Read the rows to score.

    A row's source defaults to the file's name, and its index to its position among the
    rows of that source.
    """
    # Hashed before it is read, so that an edit from here on shows as a change.
    sha256 = sha256_of(path)
    rows: dict[tuple[str, int], InputRow] = {}
    rows_by_source: Counter[str] = Counter()
    for place, row in read_table(path, InputRow):
        source = row.source or path.stem
        index = row.row_idx_in_source
        if index is None:
            index = rows_by_source[source]
        if (source, index) in rows:
            fault = f"row_idx_in_source: {source} has row {index} twice"
            raise row_error(path, place, f"{fault}; number each row once")
        rows[source, index] = row
        rows_by_source[source] += 1
    if not rows:
        cure = "give it text and label columns, and a row for each text"
        raise FileError(path, f"has no rows; {cure}")
    return Dataset(path, workspace.relative(path), sha256, rows, validation)


def write_predictions(
    workspace: Workspace,
    dataset: Dataset,
    record: ScoringRecord,
    scores: Mapping[str, float],
    contamination: Contamination,
) -> str:
    """Write the rows whose text is in `scores`, and return the file's path."""
    rung = record.scored_by.rung
    rows = [
        PredictionRow(
            rung=rung,
            fold=UNNUMBERED,
            seed=UNNUMBERED,
            row_idx_in_source=index,
            source=source,
            text=row.text,
            label=row.label,
            predicted_proba_class1=scores[row.text],
            contamination_state=contamination,
        )
        for (source, index), row in dataset.rows.items()
        if row.text in scores
    ]
    file = dataset.output_for(rung)
    write_atomic(workspace.root / file, to_parquet(PredictionRow, rows, record))
    return file


def outcome_of(
    dataset: Dataset, record: ScoringRecord, path: str | None, failure: str = ""
) -> ScorerOutcome:
    """Count what a scorer did with the rows of each class."""
    positives = sum(row.label for row in dataset.rows.values())
    unscored_positives = sum(row.label for row in record.left_out)
    return ScorerOutcome(
        scorer=record.scored_by.rung,
        rows=len(dataset.rows),
        unscored=len(record.left_out),
        path=path,
        failure=failure,
        refused=sum(row.refused for row in record.left_out),
        positives=positives,
        negatives=len(dataset.rows) - positives,
        unscored_positives=unscored_positives,
        unscored_negatives=len(record.left_out) - unscored_positives,
        scored_by=record.scored_by,
    )

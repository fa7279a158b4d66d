"""The rows to score, and the prediction file that a scorer's answers become."""

from collections import Counter
from collections.abc import Mapping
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
from ..models import InputRow, PredictionRow
from ..tabular import read_table, row_error, to_parquet


@dataclass(frozen=True)
class Dataset:
    """`name` is the path within the workspace. `rows` is keyed by source and index in it."""

    path: Path
    name: str
    sha256: str
    rows: dict[tuple[str, int], InputRow]
    validation: bool

    @property
    def texts(self) -> list[str]:
        return list(dict.fromkeys(row.text for row in self.rows.values()))

    def output_for(self, rung: str) -> str:
        """Scoring the same input again replaces the file, and a namesake from another folder does not."""
        identity = digest([rung, self.name])[:6]
        folder = layout.VALIDATION if self.validation else layout.PREDICTIONS
        return f"{folder}/{slug(rung)}__{slug(self.path.stem)}-{identity}.parquet"


def read_dataset(workspace: Workspace, path: Path, validation: bool) -> Dataset:
    """Without those columns, the source is the file's name and the index is the row's position in its source."""
    rows, seen, sha256 = (
        dict[tuple[str, int], InputRow](),
        Counter[str](),
        sha256_of(path),
    )
    for place, row in read_table(path, InputRow):
        source = row.source or path.stem
        key = (
            source,
            seen[source] if row.row_idx_in_source is None else row.row_idx_in_source,
        )
        if key in rows:
            raise row_error(
                path,
                place,
                f"row_idx_in_source: {source} has row {key[1]} twice; number each row once",
            )
        rows[key] = row
        seen[source] += 1
    if not rows:
        raise FileError(
            path, "has no rows; give it text and label columns, and a row for each text"
        )
    return Dataset(path, workspace.relative(path), sha256, rows, validation)


def write_predictions(
    workspace: Workspace,
    dataset: Dataset,
    rung: str,
    scores: Mapping[str, float],
    state: Contamination,
) -> str:
    """Rows whose text has no score are left out."""
    rows = [
        PredictionRow(
            rung=rung,
            fold=-1,
            seed=-1,
            row_idx_in_source=index,
            source=source,
            text=row.text,
            label=row.label,
            predicted_proba_class1=scores[row.text],
            contamination_state=state,
        )
        for (source, index), row in dataset.rows.items()
        if row.text in scores
    ]
    write_atomic(
        workspace.root / dataset.output_for(rung), to_parquet(PredictionRow, rows)
    )
    return dataset.output_for(rung)

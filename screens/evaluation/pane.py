"""What each pane of the Evaluation screen is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rich.text import Text

from ...core.evaluation.models import TABLES, OfRun
from ...core.evaluation.rules import share_text
from ..charts.models import BarChart, Plot
from ..text import Shown, plain
from ..widgets.rows import Row


@dataclass(frozen=True)
class EvaluationInputs:
    """What the operator has chosen on the Evaluation screen."""

    pane: str
    selected_key: str
    # How many times the operator has asked for the next slice, and the next metric.
    slice_steps: int
    metric_steps: int
    # Of the panel that holds the detail.
    width: int


@dataclass(frozen=True)
class EvaluationView:
    """A pane: one table, and what goes beside it."""

    columns: Sequence[str]
    rows: list[Row]
    # These two are as in `Table`.
    empty: str
    optional: Sequence[str] = ()
    # Follows the pane's name in the table's title.
    title: str = ""
    # About the whole table, and about its selected row.
    summary: Text = field(default_factory=Text)
    summary_title: str = ""
    detail: Text = field(default_factory=Text)
    detail_title: str = ""
    plot: Plot | BarChart | None = None


def share_cell(value: float | None) -> Shown:
    return Shown(value, plain(share_text(value)))


def run_key(record: OfRun) -> str:
    """A row key for the run that a record is of."""
    return f"{record.rung}\n{record.fold}\n{record.seed}"


def results_file(table: str) -> str:
    """The path of the file that holds one table of results."""
    path, _model = TABLES[table]
    return path

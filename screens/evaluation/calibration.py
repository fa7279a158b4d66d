"""The Calibration pane: how well each run's scores read as probabilities."""

from ...core.base.values import grouped
from ...core.evaluation.models import CalibrationRecord, ReliabilityBin
from ...core.operations.status import Status
from .. import theme
from ..charts.models import Plot, Point, Series
from ..selection import selected_key_or_first
from ..widgets.rows import Row
from .pane import EvaluationInputs, EvaluationView, results_file, run_key, share_cell

_COLUMNS = (
    "Model",
    "Run",
    "Raw",
    "Temperature",
    "Isotonic",
    "Raw, debiased",
    "Raw Brier",
)
# The colour and marker of each calibrator, in the order of their columns.
_CALIBRATORS = {
    "raw": (theme.DATA, "●"),
    "temperature": (theme.OTHER_DATA, "◆"),
    "isotonic": (theme.ACTIVE, "■"),
}
_NO_RECORDS = (
    "No records in evals/calibration/per_run.parquet. "
    "`gatedeck eval run` (s) makes them from predictions."
)
_NO_BINS = (
    "No bins in evals/calibration/reliability.parquet. "
    "`gatedeck eval run` (s) writes them."
)


def _run_row(key: str, records: list[CalibrationRecord]) -> Row:
    """A run's expected calibration error (ECE) under each calibrator."""
    errors = {record.calibrator: record.ece_equal_mass for record in records}
    raw = next((record for record in records if record.calibrator == "raw"), None)
    cells = (
        records[0].rung,
        records[0].run,
        *(share_cell(errors.get(calibrator)) for calibrator in _CALIBRATORS),
        share_cell(raw.ece_l1_debiased if raw else None),
        share_cell(raw.brier if raw else None),
    )
    return Row(key, cells, results_file("calibration"))


def _reliability_plot(bins: list[ReliabilityBin]) -> Plot:
    bins_of = grouped(bins, lambda each: each.calibrator)
    curves: list[Series] = []
    for name, (colour, marker) in _CALIBRATORS.items():
        if name not in bins_of:
            continue
        points = [Point(each.mean_score, each.positive_rate) for each in bins_of[name]]
        curves.append(Series(name, points, "measured", colour, marker))
    if curves:
        diagonal = Series("calibrated", [Point(0, 0), Point(1, 1)], "line", theme.MUTED)
        curves.insert(0, diagonal)
    return Plot(
        "Reliability: share of positives against mean score",
        curves,
        y_range=(0, 1),
        empty=_NO_BINS,
    )


def view(status: Status, inputs: EvaluationInputs) -> EvaluationView:
    """The runs' errors, beside the reliability curves of the selected run."""
    battery = status.evaluation.battery
    runs = grouped(battery.calibration, run_key)
    selected_key = selected_key_or_first(runs, inputs.selected_key)
    bins = [each for each in battery.reliability if run_key(each) == selected_key]
    return EvaluationView(
        _COLUMNS,
        [_run_row(key, records) for key, records in runs.items()],
        empty=_NO_RECORDS,
        optional=("Raw Brier", "Raw, debiased"),
        title="ECE on test rows",
        plot=_reliability_plot(bins),
    )

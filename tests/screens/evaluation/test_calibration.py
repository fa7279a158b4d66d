"""The Calibration pane, on records that another tool has written."""

from gatedeck.core.evaluation.models import TABLES, CalibrationRecord
from gatedeck.core.evaluation.tabular import to_parquet
from gatedeck.screens.evaluation import calibration
from gatedeck.screens.evaluation.pane import EvaluationInputs


def record(calibrator, brier):
    fields = dict.fromkeys(CalibrationRecord.model_fields)
    fields |= {"rung": "a", "fold": 0, "seed": 1}
    return CalibrationRecord(**fields | {"calibrator": calibrator, "brier": brier})


def raw_brier_shown(space, *records):
    file, model = TABLES["calibration"]
    path = space.root / file
    path.parent.mkdir(parents=True)
    path.write_bytes(to_parquet(model, records))
    view = calibration.view(space.status(), EvaluationInputs("", "", 0, 0, 80))
    return view.rows[0].values()[view.columns.index("Raw Brier")]


def test_the_raw_figures_are_found_in_any_order(space):
    assert raw_brier_shown(space, record("isotonic", 0.1), record("raw", 0.3)) == 0.3


def test_a_calibrator_does_not_stand_in_for_missing_raw_figures(space):
    assert raw_brier_shown(space, record("isotonic", 0.1)) is None

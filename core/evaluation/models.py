"""The rows that go into an evaluation and the records that come out. Each is validated on reading and on writing."""

import math
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from ..base.files.records import Model, Record
from ..base.files.table import cell_number
from ..base.values import as_flag
from ..config.evaluation import Contamination


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("is true or false; write a number")
    return (
        number
        if isinstance(value, str) and (number := cell_number(value)) is not None
        else value
    )


def _label(value: Any) -> int:
    flag = as_flag(value)
    number = _number(value) if flag is None else int(flag)
    if number not in (0, 1):
        raise ValueError(f"is {str(value)[:40]!r}; write 0 or 1")
    return int(number)


def _absent(value: Any) -> Any:
    """Data frames write a missing value as NaN, and CSV as nothing or a word."""
    if isinstance(value, str):
        return (
            None
            if value.strip().lower() in ("", "none", "null", "nan", "na", "<na>")
            else value.strip()
        )
    return None if isinstance(value, float) and not math.isfinite(value) else value


Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)
]
Whole = Annotated[int, Field(ge=-1, lt=2**63), BeforeValidator(_number)]
Label = Annotated[int, BeforeValidator(_label)]
_Unit = Annotated[
    float, Field(ge=0, le=1 + 1e-9)
]  # a sum of shares may round to just over 1
Share = Annotated[_Unit | None, BeforeValidator(_absent)]
Amount = Annotated[float | None, BeforeValidator(_absent)]
MetricName = Annotated[str, StringConstraints(to_lower=True, min_length=1)]


class _TableRow(Model):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class InputRow(_TableRow):
    """A row to be scored."""

    text: str
    label: Label
    source: Annotated[Name | None, BeforeValidator(_absent)] = None
    row_idx_in_source: Annotated[Whole | None, BeforeValidator(_absent)] = None


class PredictionRow(_TableRow):
    rung: Name
    fold: Whole
    seed: Whole
    epoch: Annotated[Whole | None, BeforeValidator(_absent)] = None
    row_idx_in_source: Whole
    source: Name
    text: str
    label: Label
    predicted_proba_class1: Annotated[
        float, Field(ge=0, le=1), BeforeValidator(_number)
    ]
    contamination_state: Annotated[Contamination | None, BeforeValidator(_absent)] = (
        None
    )


class OfRun(_TableRow):
    rung: Name
    fold: int
    seed: int

    @property
    def run(self) -> str:
        return (
            "–"
            if (self.fold, self.seed) == (-1, -1)
            else f"fold {self.fold}, seed {self.seed}"
        )


class MetricsRecord(OfRun):
    """`reason` says why a metric is null. A `_volatile` recall rests on too few rows to quote."""

    slice_name: Name
    n_rows: int = Field(ge=0)
    n_positive: int = Field(ge=0)
    n_negative: int = Field(ge=0)
    auprc: Share
    auroc: Share
    recall_at_fpr_0_1: Share = None
    recall_at_fpr_1: Share = None
    recall_at_fpr_5: Share = None
    ece_equal_mass: Share = None
    brier: Share = None
    recall_at_fpr_0_1_volatile: bool | None = None
    recall_at_fpr_1_volatile: bool | None = None
    recall_at_fpr_5_volatile: bool | None = None
    recall_at_half: Share = None
    fpr_at_half: Share = None
    contamination_state: str | None = None
    reason: str | None = None

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if self.n_positive + self.n_negative != self.n_rows:
            raise ValueError("n_positive and n_negative do not add up to n_rows")
        return self


class SliceSummary(_TableRow):
    """Means over a rung's runs. The interval resamples rows."""

    rung: Name
    slice_name: Name
    n_observations: int = Field(ge=0)
    auprc_mean: Share = None
    auroc_mean: Share = None
    recall_at_fpr_0_1_mean: Share = None
    recall_at_fpr_1_mean: Share = None
    recall_at_fpr_5_mean: Share = None
    ece_equal_mass_mean: Share = None
    brier_mean: Share = None
    recall_at_half_mean: Share = None
    fpr_at_half_mean: Share = None
    auprc_ci_lo: Share = None
    auprc_ci_hi: Share = None
    contamination_state: str | None = None


class OperatingPoint(OfRun):
    """A null threshold flags nothing."""

    policy: Literal["detection", "verification"]
    target_value: _Unit
    threshold: Amount
    target_reachable: bool
    achieved_val_metric: Share
    achieved_test_recall: Share
    achieved_test_fpr: Share
    achieved_test_precision: Share
    degenerate: bool | None = None
    target_met_on_test: bool | None = None


class CalibrationRecord(OfRun):
    calibrator: Literal["raw", "temperature", "isotonic"]
    ece_equal_mass: Share
    ece_l1_plug_in: Share
    ece_l1_debiased: Amount
    ece_l2_plug_in: Share
    ece_l2_debiased: Amount
    brier: Share
    brier_reliability: Share
    brier_resolution: Share
    brier_uncertainty: Share
    temperature: Amount = None


class ReliabilityBin(OfRun):
    calibrator: str
    n_rows: int = Field(ge=1)
    mean_score: _Unit
    positive_rate: _Unit


class Reachability(OfRun):
    target_reachable: bool
    target_recall: _Unit
    achieved_val_recall: Share
    fallback_threshold: Amount
    fallback_test_fpr: Share
    degenerate: bool | None = None
    target_met_on_test: bool | None = None


class BootstrapCell(_TableRow):
    """The difference is b − a. Null bounds mean that the cell is void, and `reason` says why."""

    rung_a: Name
    rung_b: Name
    slice_name: Name
    metric: MetricName
    n_resamples: int = Field(ge=0)
    seed: int
    point_estimate_a: Share
    point_estimate_b: Share
    point_estimate_diff: Amount
    ci_lo: Amount
    ci_hi: Amount
    ci_method: str = "percentile"
    n_rows: int | None = None
    n_dropped: int | None = None
    reason: str | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        a, b, diff = (
            self.point_estimate_a,
            self.point_estimate_b,
            self.point_estimate_diff,
        )
        if (
            a is not None
            and b is not None
            and diff is not None
            and abs(b - a - diff) > 2e-3
        ):
            raise ValueError("point_estimate_diff is not b − a")
        if (
            self.ci_lo is not None
            and self.ci_hi is not None
            and self.ci_lo > self.ci_hi
        ):
            raise ValueError("ci_lo is above ci_hi")
        return self


class CrossFoldRecord(_TableRow):
    rung: Name
    slice_name: Name
    metric: MetricName
    k_folds: int
    n_seeds_per_fold: int
    cv_clt_point_estimate: Amount
    cv_clt_ci_lo: Amount
    cv_clt_ci_hi: Amount
    cv_clt_ci_halfwidth: Amount
    block_bootstrap_ci_lo: Amount
    block_bootstrap_ci_hi: Amount
    block_bootstrap_ci_halfwidth: Amount
    block_bootstrap_n_resamples: int
    a_008_flag_fired: bool


class Skipped(Model):
    what: str
    reason: str


class Provenance(Record):
    """`evals/RUN.json`. `complete` is false while the outputs are being replaced."""

    complete: bool
    at: datetime
    resamples: int
    seed: int
    ood_slices: list[str]
    inputs: dict[str, str]
    notes: list[str]
    skipped: list[Skipped]


@dataclass(frozen=True)
class Battery:
    """Every record of one evaluation."""

    metrics: list[MetricsRecord] = field(default_factory=list[MetricsRecord])
    slices: list[SliceSummary] = field(default_factory=list[SliceSummary])
    operating_points: list[OperatingPoint] = field(default_factory=list[OperatingPoint])
    calibration: list[CalibrationRecord] = field(
        default_factory=list[CalibrationRecord]
    )
    reliability: list[ReliabilityBin] = field(default_factory=list[ReliabilityBin])
    pairs: list[BootstrapCell] = field(default_factory=list[BootstrapCell])
    cross_fold: list[CrossFoldRecord] = field(default_factory=list[CrossFoldRecord])
    reachability: list[Reachability] = field(default_factory=list[Reachability])

    def counts(self) -> dict[str, int]:
        return {name: len(records) for name, records in vars(self).items()}


# The fields of a Battery that are Parquet files.
TABLES: dict[str, tuple[str, type[Model]]] = {
    "metrics": ("evals/metrics/per_cell.parquet", MetricsRecord),
    "slices": ("evals/metrics/per_slice.parquet", SliceSummary),
    "operating_points": ("evals/operating_points/dual_policy.parquet", OperatingPoint),
    "calibration": ("evals/calibration/per_run.parquet", CalibrationRecord),
    "reliability": ("evals/calibration/reliability.parquet", ReliabilityBin),
    "pairs": ("evals/bootstrap/paired_cells.parquet", BootstrapCell),
    "cross_fold": ("evals/audit/cross_fold_ci_audit.parquet", CrossFoldRecord),
}

"""The rows that go into an evaluation, and the records that come out.

Each is validated on reading and on writing. Field names are column names, which other
tools' files use too, and the index (store/tables.py) relies on their order.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from ..base.files.records import Model, Record
from ..config.evaluation import Contamination
from .fields import (
    MAY_BE_MISSING,
    BinaryLabel,
    MetricName,
    Name,
    OptionalCount,
    OptionalFloat,
    OptionalShare,
    Probability,
    RowCount,
    Share,
    Whole,
)

UNNUMBERED = -1  # the fold and the seed of a rung that has neither
_ROUNDING_ALLOWANCE = 2e-3  # for a file whose figures were rounded to three places

# Detection has a target for the false positive rate, and verification one for recall.
ThresholdPolicy = Literal["detection", "verification"]


def _require_ordered(low: float | None, high: float | None) -> None:
    if low is not None and high is not None and low > high:
        raise ValueError("ci_lo is above ci_hi")


class _TableRow(Model):
    """A row of a table, in which a name may be written as a number."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


class InputRow(_TableRow):
    """A labelled text that is to be scored."""

    text: str
    label: BinaryLabel
    source: Annotated[Name | None, MAY_BE_MISSING] = None
    row_idx_in_source: Annotated[Whole | None, MAY_BE_MISSING] = None


class PredictionRow(_TableRow):
    """The score that one run gave to one labelled text."""

    rung: Name
    fold: Whole
    seed: Whole
    epoch: Annotated[Whole | None, MAY_BE_MISSING] = None
    row_idx_in_source: Whole  # with `source`, it identifies the row across runs
    source: Name
    text: str
    label: BinaryLabel
    predicted_proba_class1: Probability
    # Whether the rung may have seen the row in training.
    contamination_state: Annotated[Contamination | None, MAY_BE_MISSING] = None


class LeftOutRow(Model):
    """A row that a scorer was given, and has no score for."""

    source: Name
    row_idx_in_source: Whole
    label: BinaryLabel
    refused: bool  # or else its call failed


class ScoredBy(Model):
    """The model behind a file of predictions, and how it was run."""

    rung: Name
    model: str
    # The rest is for a Hugging Face model. The revision is the commit on the hub, or
    # for a folder `sha256:` and a digest of its files.
    revision: str | None = None
    positive_label: str | None = None
    dtype: str | None = None
    max_length: int | None = None  # in tokens
    truncated_texts: int | None = None  # those that were longer


class ScoringRecord(Record):
    """What `eval score` keeps in the metadata of a prediction file that it writes."""

    scored_by: ScoredBy
    left_out: list[LeftOutRow] = []


class OfRun(_TableRow):
    """The base of the records that describe a single run."""

    rung: Name
    fold: int
    seed: int

    @property
    def run(self) -> str:
        """The fold and seed, as a table shows them."""
        if self.fold == self.seed == UNNUMBERED:
            return "–"
        return f"fold {self.fold}, seed {self.seed}"


class MetricsRecord(OfRun):
    """One run's metrics on one slice."""

    slice_name: Name
    n_rows: RowCount
    n_positive: RowCount
    n_negative: RowCount
    auprc: OptionalShare
    auroc: OptionalShare
    # The best recall at a false positive rate of 0.1%, 1% and 5%.
    recall_at_fpr_0_1: OptionalShare = None
    recall_at_fpr_1: OptionalShare = None
    recall_at_fpr_5: OptionalShare = None
    ece_equal_mass: OptionalShare = None
    brier: OptionalShare = None
    # A volatile recall rests on too few rows to quote.
    recall_at_fpr_0_1_volatile: bool | None = None
    recall_at_fpr_1_volatile: bool | None = None
    recall_at_fpr_5_volatile: bool | None = None
    recall_at_half: OptionalShare = None  # with the threshold at 0.5
    fpr_at_half: OptionalShare = None
    contamination_state: str | None = None
    reason: str | None = None  # why the ranking metrics are null
    # What random scores get: the share of positives among the rows that were scored.
    auprc_chance: OptionalShare = None
    # Rows of the slice that have no score, and are in none of the figures above.
    # Null where that is not known.
    n_positive_left_out: OptionalCount = None
    n_negative_left_out: OptionalCount = None
    # The AUPRC if all those rows had been ranked wrongly. Null if there are none.
    auprc_floor: OptionalShare = None

    @property
    def n_left_out(self) -> int:
        return (self.n_positive_left_out or 0) + (self.n_negative_left_out or 0)

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if self.n_positive + self.n_negative != self.n_rows:
            raise ValueError("n_positive and n_negative do not add up to n_rows")
        return self


class SliceSummary(_TableRow):
    """One rung's metrics on one slice, averaged over its runs."""

    rung: Name
    slice_name: Name
    n_observations: int = Field(ge=0)  # runs
    # `rules.summarise` fills each X_mean from the field X of MetricsRecord.
    auprc_mean: OptionalShare = None
    auroc_mean: OptionalShare = None
    recall_at_fpr_0_1_mean: OptionalShare = None
    recall_at_fpr_1_mean: OptionalShare = None
    recall_at_fpr_5_mean: OptionalShare = None
    ece_equal_mass_mean: OptionalShare = None
    brier_mean: OptionalShare = None
    recall_at_half_mean: OptionalShare = None
    fpr_at_half_mean: OptionalShare = None
    auprc_ci_lo: OptionalShare = None  # 95%, from resampling rows
    auprc_ci_hi: OptionalShare = None
    contamination_state: str | None = None
    auprc_chance: OptionalShare = None
    # These four are of the run that left out the most rows. The first two are scored.
    n_positive: OptionalCount = None
    n_negative: OptionalCount = None
    n_positive_left_out: OptionalCount = None
    n_negative_left_out: OptionalCount = None
    auprc_floor: OptionalShare = None

    @property
    def n_left_out(self) -> int:
        return (self.n_positive_left_out or 0) + (self.n_negative_left_out or 0)


class MarginalCell(_TableRow):
    """Another tool's 95% interval for one metric of one rung on one slice."""

    rung: Name
    slice_name: Name
    metric: MetricName
    point_estimate: OptionalShare
    ci_lo: OptionalFloat
    ci_hi: OptionalFloat
    n_resamples: OptionalCount = None
    seed: Annotated[int | None, MAY_BE_MISSING] = None  # of the bootstrap
    ci_method: str | None = None
    n_obs: OptionalCount = None  # how many scores were resampled

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        _require_ordered(self.ci_lo, self.ci_hi)
        return self


class OperatingPoint(OfRun):
    """A threshold chosen on validation rows, and what it achieves on test rows."""

    policy: ThresholdPolicy
    target_value: Share
    threshold: OptionalFloat  # null flags nothing
    target_reachable: bool
    achieved_val_metric: OptionalShare  # FPR or recall, whichever the target is
    achieved_test_recall: OptionalShare
    achieved_test_fpr: OptionalShare
    achieved_test_precision: OptionalShare
    # On validation rows it flags no positive (detection) or every negative.
    degenerate: bool | None = None
    target_met_on_test: bool | None = None


class CalibrationRecord(OfRun):
    """How well a run's test scores are calibrated; see `stats.calibration`."""

    calibrator: Literal["raw", "temperature", "isotonic"]
    ece_equal_mass: OptionalShare
    ece_l1_plug_in: OptionalShare
    ece_l1_debiased: OptionalFloat
    ece_l2_plug_in: OptionalShare
    ece_l2_debiased: OptionalFloat
    brier: OptionalShare
    brier_reliability: OptionalShare
    brier_resolution: OptionalShare
    brier_uncertainty: OptionalShare
    temperature: OptionalFloat = None  # only for the calibrator of that name


class ReliabilityBin(OfRun):
    """One point of a run's reliability diagram."""

    calibrator: str
    n_rows: int = Field(ge=1)
    mean_score: Share
    positive_rate: Share


class Reachability(OfRun):
    """A run's verification operating point, as `layout.REACHABILITY` spells it."""

    target_reachable: bool
    target_recall: Share
    achieved_val_recall: OptionalShare
    fallback_threshold: OptionalFloat
    fallback_test_fpr: OptionalShare
    degenerate: bool | None = None
    target_met_on_test: bool | None = None


class BootstrapCell(_TableRow):
    """Two rungs compared by one metric on one slice, with a 95% interval."""

    rung_a: Name
    rung_b: Name
    slice_name: Name
    metric: MetricName
    n_resamples: int = Field(ge=0)
    seed: int
    point_estimate_a: OptionalShare
    point_estimate_b: OptionalShare
    point_estimate_diff: OptionalFloat  # b − a
    ci_lo: OptionalFloat  # null bounds make the cell void
    ci_hi: OptionalFloat
    ci_method: str = "percentile"
    n_rows: int | None = None
    n_dropped: int | None = None  # resamples that drew a single class
    reason: str | None = None  # why it is void
    chance: OptionalShare = None  # what random scores get on the rows that are compared

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        a = self.point_estimate_a
        b = self.point_estimate_b
        diff = self.point_estimate_diff
        if (
            a is not None
            and b is not None
            and diff is not None
            and abs(b - a - diff) > _ROUNDING_ALLOWANCE
        ):
            raise ValueError("point_estimate_diff is not b − a")
        _require_ordered(self.ci_lo, self.ci_hi)
        return self


class CrossFoldRecord(_TableRow):
    """How one metric of a rung on a slice varies between runs; see `stats.folds`."""

    rung: Name
    slice_name: Name
    metric: MetricName
    k_folds: int
    n_seeds_per_fold: int
    # Student's t over what `cv_clt_over` says.
    cv_clt_point_estimate: OptionalFloat
    cv_clt_ci_lo: OptionalFloat
    cv_clt_ci_hi: OptionalFloat
    cv_clt_ci_halfwidth: OptionalFloat
    # A bootstrap over the folds' means. Null if there is only one fold.
    block_bootstrap_ci_lo: OptionalFloat
    block_bootstrap_ci_hi: OptionalFloat
    block_bootstrap_ci_halfwidth: OptionalFloat
    block_bootstrap_n_resamples: int
    a_008_flag_fired: bool  # the bootstrap is over 1.5 times as wide as the t interval
    # Null in the results of another tool, or of a release that pooled folds and seeds.
    cv_clt_over: Annotated[Literal["folds", "seeds"] | None, MAY_BE_MISSING] = None


class Skipped(Model):
    """Something that could not be computed."""

    what: str
    reason: str


# Gets the two fields of a Skipped.
OnSkip = Callable[[str, str], None]


class Provenance(Record):
    """How the stored results were made. It is kept in `evals/RUN.json`."""

    complete: bool  # false while the outputs are being replaced
    at: datetime
    resamples: int
    seed: int
    ood_slices: list[str]
    inputs: dict[str, str]  # each prediction file's SHA-256, by path
    notes: list[str]
    skipped: list[Skipped]
    scored_by: list[ScoredBy] = []  # for the predictions that `eval score` made
    unread: list[str] = []  # the other files under evals/


@dataclass(frozen=True)
class Battery:
    """Every record of one evaluation, in a list for each kind.

    The index makes a table `eval_NAME` of each attribute, so it can hold nothing else.
    """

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


# The file and the model of each field of a Battery that is stored as Parquet.
TABLES: dict[str, tuple[str, type[Model]]] = {
    "metrics": ("evals/metrics/per_cell.parquet", MetricsRecord),
    "slices": ("evals/metrics/per_slice.parquet", SliceSummary),
    "operating_points": ("evals/operating_points/dual_policy.parquet", OperatingPoint),
    "calibration": ("evals/calibration/per_run.parquet", CalibrationRecord),
    "reliability": ("evals/calibration/reliability.parquet", ReliabilityBin),
    "pairs": ("evals/bootstrap/paired_cells.parquet", BootstrapCell),
    "cross_fold": ("evals/audit/cross_fold_ci_audit.parquet", CrossFoldRecord),
}

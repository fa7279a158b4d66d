"""The Rungs pane: one metric of every rung on every slice."""

from rich.text import Text

from ...core.base.values import grouped
from ...core.evaluation import rules
from ...core.evaluation.models import CrossFoldRecord, SliceSummary
from ...core.evaluation.read import EvaluationResults
from ...core.evaluation.rules import interval_text, share_text
from ...core.operations.status import Status
from ..selection import after_steps, selected_key_or_first
from ..text import grid, joined, plain
from ..widgets.table import Row
from .pane import EvaluationInputs, EvaluationView, results_file

# Each metric's field in a `MetricsRecord`, in the order in which `m` goes round them.
_FIELD_OF_METRIC = {
    "AUPRC": "auprc",
    "AUROC": "auroc",
    "Recall at 1% FPR": "recall_at_fpr_1",
    "Recall at 5% FPR": "recall_at_fpr_5",
    "Recall at 0.1% FPR": "recall_at_fpr_0_1",
    "Recall at score 0.5": "recall_at_half",
    "FPR at score 0.5": "fpr_at_half",
    "ECE": "ece_equal_mass",
    "Brier": "brier",
}
# Whether a rung may have seen the test rows in training: a short label and its style.
_CONTAMINATION = {
    "verified_disjoint": ("disjoint", "green"),
    "backbone-partial-disjoint": ("partial", "yellow"),
    "suspected_contamination": ("suspected", "bold red"),
    "vendor_black_box": ("black box", "yellow"),
}
_NO_RESULTS = (
    "No results in evals/metrics/. Put prediction files in evals/predictions/, or make "
    "some with `gatedeck eval score` (p), and then run `gatedeck eval run` (r)."
)
_LEGEND = "– undefined   ~ volatile: too few negatives   ! folds differ more than seeds"


def _contamination_text(state: str | None) -> Text:
    if state not in _CONTAMINATION:
        return plain(state or "unknown", "yellow")
    label, style = _CONTAMINATION[state]
    return plain(label, style)


def _is_volatile(results: EvaluationResults, summary: SliceSummary, field: str) -> bool:
    """Whether in any run this is a recall that rests on too few rows to quote."""
    if not field.startswith("recall_at_fpr"):
        return False
    return any(
        getattr(record, f"{field}_volatile")
        for record in results.battery.metrics
        if record.rung == summary.rung and record.slice_name == summary.slice_name
    )


def _mean_text(results: EvaluationResults, summary: SliceSummary, field: str) -> str:
    text = share_text(getattr(summary, f"{field}_mean"))
    if _is_volatile(results, summary, field):
        text += "~"
    return text


def _rung_row(
    results: EvaluationResults,
    summaries: list[SliceSummary],
    slices: list[str],
    field: str,
) -> Row:
    """The row of the one rung that all `summaries` are of."""
    first = summaries[0]
    means = {each.slice_name: _mean_text(results, each, field) for each in summaries}
    cells = (
        first.rung,
        _contamination_text(first.contamination_state),
        max(summary.n_observations for summary in summaries),
        *(means.get(name, "") for name in slices),
    )
    return Row(first.rung, cells, results_file("metrics"))


def _auprc_text(summary: SliceSummary) -> str:
    # AUPRC is undefined on a slice whose rows all have the same label.
    if summary.auprc_mean is None:
        return "one class"
    return share_text(summary.auprc_mean)


def _across_runs_text(record: CrossFoldRecord | None) -> str:
    if record is None:
        return "–"
    text = interval_text(record.cv_clt_ci_lo, record.cv_clt_ci_hi)
    if record.a_008_flag_fired:
        text += " !"
    return text


def _intervals_of_rung(
    results: EvaluationResults, rung: str, summaries: list[SliceSummary]
) -> Text:
    """A rung's AUPRC on each slice, with its intervals over rows and across runs."""
    battery = results.battery
    across_runs = {
        record.slice_name: record
        for record in battery.cross_fold
        if record.rung == rung and record.metric == "auprc"
    }
    row_counts = {
        record.slice_name: record.n_rows
        for record in battery.metrics
        if record.rung == rung
    }
    rows = [
        (
            summary.slice_name,
            row_counts.get(summary.slice_name),
            _auprc_text(summary),
            interval_text(summary.auprc_ci_lo, summary.auprc_ci_hi),
            _across_runs_text(across_runs.get(summary.slice_name)),
        )
        for summary in summaries
    ]
    header = ("Slice", "Rows", "AUPRC", "95% over rows", "95% across runs")
    return joined(plain(rung, "bold"), grid(header, rows), plain(_LEGEND, "dim"))


def view(status: Status, inputs: EvaluationInputs) -> EvaluationView:
    """The rungs' means, above the intervals of the selected rung."""
    results = status.evaluation
    metric = after_steps(list(_FIELD_OF_METRIC), inputs.metric_steps)
    slices = rules.slice_order(summary.slice_name for summary in results.summaries)
    in_order = sorted(
        results.summaries, key=lambda each: (each.rung, slices.index(each.slice_name))
    )
    summaries_of = grouped(in_order, lambda summary: summary.rung)
    rows = [
        _rung_row(results, summaries, slices, _FIELD_OF_METRIC[metric])
        for summaries in summaries_of.values()
    ]
    detail = Text()
    if summaries_of:
        rung = selected_key_or_first(summaries_of, inputs.selected_key)
        detail = _intervals_of_rung(results, rung, summaries_of[rung])
    return EvaluationView(
        ("Rung", "Contamination", "Runs", *slices),
        rows,
        empty=_NO_RESULTS,
        optional=("Runs",),
        title=f"mean {metric}",
        detail=detail,
    )

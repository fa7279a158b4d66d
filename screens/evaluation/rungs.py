"""Rungs by slice, with their contamination state."""

from rich.text import Text

from ...core.base.values import grouped
from ...core.evaluation import rules
from ...core.evaluation.models import TABLES, SliceSummary
from ...core.evaluation.read import EvaluationResults
from ...core.evaluation.rules import interval_text, share
from ...core.operations.status import Status
from ..text import grid, joined, plain
from ..widgets.table import Row
from .pane import Choice, Pane, stepped

_METRICS = {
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
_CONTAMINATION = {
    "verified_disjoint": ("disjoint", "green"),
    "backbone-partial-disjoint": ("partial", "yellow"),
    "suspected_contamination": ("suspected", "bold red"),
    "vendor_black_box": ("black box", "yellow"),
}
EMPTY = (
    "No results in evals/metrics/. Put prediction files in evals/predictions/, or make some with "
    "`gatedeck eval score` (p), and then run `gatedeck eval run` (r)."
)


def _mean(results: EvaluationResults, summary: SliceSummary | None, field: str) -> str:
    """A tilde marks a recall that is volatile in any run."""
    if summary is None:
        return ""
    own = (
        c
        for c in results.battery.metrics
        if (c.rung, c.slice_name) == (summary.rung, summary.slice_name)
    )
    volatile = field.startswith("recall_at_fpr") and any(
        getattr(cell, f"{field}_volatile") for cell in own
    )
    return share(getattr(summary, f"{field}_mean")) + "~" * volatile


def _detail(
    results: EvaluationResults, rung: str, summaries: list[SliceSummary]
) -> Text:
    folds = {
        r.slice_name: r
        for r in results.battery.cross_fold
        if (r.rung, r.metric) == (rung, "auprc")
    }
    cells = {
        cell.slice_name: cell for cell in results.battery.metrics if cell.rung == rung
    }
    rows = [
        (
            s.slice_name,
            cells[s.slice_name].n_rows if s.slice_name in cells else None,
            share(s.auprc_mean) if s.auprc_mean is not None else "one class",
            interval_text(s.auprc_ci_lo, s.auprc_ci_hi),
            interval_text(fold.cv_clt_ci_lo, fold.cv_clt_ci_hi)
            + " !" * fold.a_008_flag_fired
            if fold
            else "–",
        )
        for s in summaries
        for fold in [folds.get(s.slice_name)]
    ]
    legend = (
        "– undefined   ~ volatile: too few negatives   ! folds differ more than seeds"
    )
    return joined(
        grid(("Slice", "Rows", "AUPRC", "95% over rows", "95% across runs"), rows),
        plain(legend, "dim"),
    )


def pane(status: Status, choice: Choice) -> Pane:
    results, metric = status.evaluation, stepped(list(_METRICS), choice.metric_step)
    slices = rules.slice_order(summary.slice_name for summary in results.summaries)
    by_rung = grouped(
        sorted(results.summaries, key=lambda s: (s.rung, slices.index(s.slice_name))),
        lambda s: s.rung,
    )
    rows: list[Row] = []
    for rung, summaries in by_rung.items():
        state, by_slice = (
            summaries[0].contamination_state,
            {summary.slice_name: summary for summary in summaries},
        )
        means = [
            _mean(results, by_slice.get(name), _METRICS[metric]) for name in slices
        ]
        contamination = plain(
            *_CONTAMINATION.get(state or "", (state or "unknown", "yellow"))
        )
        runs = max(summary.n_observations for summary in summaries)
        rows.append(
            Row(rung, (rung, contamination, runs, *means), TABLES["metrics"][0])
        )
    rung = choice.key if choice.key in by_rung else next(iter(by_rung), "")
    return Pane(
        ("Rung", "Contamination", "Runs", *slices),
        rows,
        EMPTY,
        optional=("Runs",),
        title=f"mean {metric}",
        detail=joined(plain(rung, "bold"), _detail(results, rung, by_rung[rung]))
        if rung
        else Text(),
    )

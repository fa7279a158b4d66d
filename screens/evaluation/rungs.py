"""The Models pane: one metric of every rung on every slice, ranked on one of them."""

from rich.text import Text

from ...core.base.values import grouped
from ...core.evaluation.chance import RungRanking
from ...core.evaluation.models import SliceSummary
from ...core.evaluation.read import EvaluationResults
from ...core.evaluation.rules import INCOMPLETE, share_text
from ...core.operations.status import Status
from .. import theme
from ..selection import after_steps, selected_key_or_first
from ..text import Shown, paragraphs, plain
from ..widgets.rows import Row
from . import ranking, rung_detail
from .pane import EvaluationInputs, EvaluationView, results_file

# Each metric's field in a `MetricsRecord`, in the order in which `f` goes round them.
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
    "verified_disjoint": ("disjoint", theme.GOOD),
    "backbone-partial-disjoint": ("partial", theme.NEEDS_YOU),
    "suspected_contamination": ("suspected", theme.ALARM),
    "vendor_black_box": ("black box", theme.NEEDS_YOU),
}
_NO_RESULTS = (
    "No results in evals/metrics/. Put prediction files in evals/predictions/, or make "
    "some with `gatedeck eval score` (p), and then run `gatedeck eval run` (s)."
)


def _contamination_text(state: str | None) -> Text:
    if state not in _CONTAMINATION:
        return plain(state or "unknown", theme.NEEDS_YOU)
    label, style = _CONTAMINATION[state]
    return plain(label, style)


def _is_volatile(results: EvaluationResults, summary: SliceSummary, field: str) -> bool:
    """Whether in any run this is a recall that rests on too few rows to quote."""
    if not field.startswith("recall_at_fpr"):
        return False
    return any(
        getattr(record, f"{field}_volatile")
        for record in results.metrics
        if record.rung == summary.rung and record.slice_name == summary.slice_name
    )


def _mean_cell(
    results: EvaluationResults, summary: SliceSummary, on_slice: RungRanking, field: str
) -> Shown:
    mean = getattr(summary, f"{field}_mean")
    text = share_text(mean)
    if _is_volatile(results, summary, field):
        text += "~"
    ranked = next((each for each in on_slice.rungs if each.rung == summary.rung), None)
    style = ranking.style_of(ranked) if ranked else theme.MUTED
    if ranked and ranked.is_no_better_than_chance:
        text += " ↓"
    if summary.n_left_out:
        text += f" {INCOMPLETE}"
    return Shown(mean, plain(text, style))


def _rung_row(
    results: EvaluationResults,
    summaries: list[SliceSummary],
    by_slice: dict[str, RungRanking],
    field: str,
) -> Row:
    """The row of the one rung that all `summaries` are of."""
    first = summaries[0]
    means = {
        each.slice_name: _mean_cell(results, each, by_slice[each.slice_name], field)
        for each in summaries
    }
    cells = (
        first.rung,
        *(means.get(name, "") for name in by_slice),
        _contamination_text(first.contamination_state),
        max(summary.n_observations for summary in summaries),
    )
    return Row(first.rung, cells, results_file("metrics"))


def view(status: Status, inputs: EvaluationInputs) -> EvaluationView:
    """The rungs' means and their ranking, and the intervals of the selected rung."""
    results = status.evaluation
    metric = after_steps(list(_FIELD_OF_METRIC), inputs.metric_steps)
    field = _FIELD_OF_METRIC[metric]
    rankings = ranking.rankings(results, field)
    if not rankings:
        return EvaluationView(("Model",), [], _NO_RESULTS)
    defined = [each for each in rankings if each.rungs] or rankings
    charted = after_steps(defined, inputs.slice_steps)
    # The slice that ranks them comes first, so that it is never scrolled out of sight.
    by_slice = {each.slice_name: each for each in (charted, *rankings)}
    place_of = {each.rung: place for place, each in enumerate(charted.rungs)}
    in_order = sorted(
        results.summaries,
        key=lambda each: (
            place_of.get(each.rung, len(place_of)),
            each.rung,
            list(by_slice).index(each.slice_name),
        ),
    )
    summaries_of = grouped(in_order, lambda summary: summary.rung)
    rung = selected_key_or_first(summaries_of, inputs.selected_key)
    return EvaluationView(
        ("Model", *by_slice, "Contamination", "Runs"),
        [_rung_row(results, each, by_slice, field) for each in summaries_of.values()],
        empty=_NO_RESULTS,
        optional=("Runs",),
        title=f"mean {metric} of each model",
        summary=ranking.slice_verdicts(rankings),
        summary_title=f"The best {metric} on each slice",
        detail=paragraphs(
            rung_detail.overview(results, summaries_of[rung]),
            rung_detail.runs(results, rung, list(by_slice), metric, field),
        ),
        detail_title=rung,
        plot=ranking.ranking_chart(charted, metric) if charted.rungs else None,
    )

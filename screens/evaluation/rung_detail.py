"""All that is known of one rung: its intervals, its gaps, its model and its runs."""

from collections.abc import Sequence

from rich.text import Text

from ...core.base.values import grouped
from ...core.evaluation import rules
from ...core.evaluation.models import CrossFoldRecord, MarginalCell, SliceSummary
from ...core.evaluation.other_files import stacked_runs
from ...core.evaluation.read import EvaluationResults
from ...core.evaluation.rules import interval_text, share_text
from .. import theme
from ..text import facts, grid, joined, muted, paragraphs, plain

_LEGEND = (
    f"↓ no better than chance  {rules.INCOMPLETE} rows left out  – undefined  "
    "~ too few negatives"
)


def _auprc_text(summary: SliceSummary) -> str:
    if summary.auprc_mean is None and not summary.n_left_out:
        # AUPRC is undefined on a slice whose rows all have the same label.
        return "one class"
    return rules.auprc_text(summary)


def _scored_rows(summary: SliceSummary) -> int | None:
    if summary.n_positive is None or summary.n_negative is None:
        return None
    return summary.n_positive + summary.n_negative


def _over_rows(summaries: Sequence[SliceSummary]) -> Text:
    rows = [
        (
            summary.slice_name,
            _scored_rows(summary),
            _auprc_text(summary),
            share_text(summary.auprc_chance),
            interval_text(summary.auprc_ci_lo, summary.auprc_ci_hi),
        )
        for summary in summaries
    ]
    header = ("Slice", "Rows", "AUPRC", "Chance", "95% over rows")
    return joined(grid(header, rows), muted(_LEGEND))


def _left_out(summaries: Sequence[SliceSummary]) -> Text | None:
    rows = [
        (
            summary.slice_name,
            *(plain(cell, theme.NEEDS_YOU) for cell in rules.class_counts(summary)),
            share_text(summary.auprc_floor),
        )
        for summary in summaries
        if summary.n_left_out
    ]
    header = ("Left out of", "Positives", "Negatives", "AUPRC at worst")
    return grid(header, rows) if rows else None


def _across_runs_row(record: CrossFoldRecord) -> tuple[str, ...]:
    bootstrap = interval_text(
        record.block_bootstrap_ci_lo, record.block_bootstrap_ci_hi
    )
    if record.a_008_flag_fired:
        bootstrap += " far wider"
    return (
        record.slice_name,
        rules.observations_text(record),
        interval_text(record.cv_clt_ci_lo, record.cv_clt_ci_hi),
        bootstrap,
    )


def _across_runs(
    results: EvaluationResults, rung: str, slices: Sequence[str]
) -> Text | None:
    by_slice = {
        record.slice_name: record
        for record in results.battery.cross_fold
        if record.rung == rung and record.metric == "auprc"
    }
    rows = [_across_runs_row(by_slice[name]) for name in slices if name in by_slice]
    header = ("AUPRC on", "Over", "95% across runs", "Bootstrap of folds")
    return grid(header, rows) if rows else None


def _marginal_row(results: EvaluationResults, cell: MarginalCell) -> tuple[object, ...]:
    pooled = stacked_runs(cell, results.metrics)
    return (
        cell.slice_name,
        cell.metric.upper(),
        share_text(cell.point_estimate),
        interval_text(cell.ci_lo, cell.ci_hi),
        cell.seed,
        plain(f"pools {pooled} runs" if pooled > 1 else "", theme.NEEDS_YOU),
    )


def _marginals(results: EvaluationResults, rung: str) -> Text | None:
    cells = [cell for cell in results.other_files.marginals if cell.rung == rung]
    if not cells:
        return None
    header = ("Marginal on", "Metric", "Value", "95% as stored", "Seed", "")
    table = grid(header, [_marginal_row(results, cell) for cell in cells])
    if all(stacked_runs(cell, results.metrics) == 1 for cell in cells):
        return table
    caveat = "Runs that share their rows make a pooled interval too narrow."
    return joined(plain(caveat, theme.NEEDS_YOU), table)


def _models(results: EvaluationResults, rung: str) -> Text:
    scored_by = results.provenance.scored_by if results.provenance else []
    models = {rules.model_text(each) for each in scored_by if each.rung == rung}
    return facts(*(("Model", model) for model in sorted(models)))


def overview(results: EvaluationResults, summaries: Sequence[SliceSummary]) -> Text:
    """The AUPRC on each slice of the one rung that all `summaries` are of."""
    rung = summaries[0].rung
    return paragraphs(
        _over_rows(summaries),
        _left_out(summaries),
        _across_runs(results, rung, [summary.slice_name for summary in summaries]),
        _marginals(results, rung),
        _models(results, rung),
    )


def runs(
    results: EvaluationResults,
    rung: str,
    slices: Sequence[str],
    metric: str,
    field: str,
) -> Text | None:
    """The values that a rung's means were taken over. None if it has a single run."""
    records = [record for record in results.metrics if record.rung == rung]
    rows: list[list[str]] = []
    for run, of_run in grouped(records, lambda record: record.run).items():
        values = {each.slice_name: getattr(each, field) for each in of_run}
        rows.append([run, *(share_text(values.get(name)) for name in slices)])
    return grid((f"{metric} by run", *slices), rows) if len(rows) > 1 else None

"""`gatedeck eval`."""

from collections.abc import Sequence
from pathlib import Path

import click

from ...core.base.text import count, dollars
from ...core.evaluation import layout, rules
from ...core.evaluation.files import unread_text
from ...core.evaluation.models import SliceSummary
from ...core.evaluation.rules import auprc_text, interval_text, pair_row, share_text
from ...core.operations import evaluation
from ...core.operations.evaluation import (
    Quote,
    ScoreRequest,
    ScorerOutcome,
    ScoringResult,
)
from ..invocation import (
    current_actor,
    current_workspace,
    exit_pass_or_fail,
    json_option,
)
from ..output import exit_if_waiting, inform, show, show_json, show_table
from ..progress import progress_bar


@click.group("eval")
def evaluate() -> None:
    """Score and compare binary classifiers."""


def _show_slices(summaries: Sequence[SliceSummary]) -> None:
    header = ["Slice", "Model", "AUPRC", "Chance", "95% interval", "AUROC"]
    has_gaps = any(summary.n_left_out for summary in summaries)
    if has_gaps:
        header.append(f"{rules.INCOMPLETE} Left out")
    rows: list[list[str]] = []
    for summary in summaries:
        row = [
            summary.slice_name,
            summary.rung,
            auprc_text(summary),
            share_text(summary.auprc_chance),
            interval_text(summary.auprc_ci_lo, summary.auprc_ci_hi),
            share_text(summary.auroc_mean),
        ]
        if has_gaps:
            row.append(rules.left_out_of(summary))
        rows.append(row)
    show_table(header, rows)


@evaluate.command()
@click.option(
    "--resamples",
    type=click.IntRange(1, 10**6),
    help="For the bootstrap. Default: 10,000.",
)
@click.option(
    "--seed", type=click.IntRange(min=0), help="For every random draw. Default: 1."
)
@json_option
def run(resamples: int | None, seed: int | None, as_json: bool) -> None:
    """Compute every record from evals/predictions and evals/predictions_val."""
    with progress_bar() as on_progress:
        result = evaluation.evaluate(
            current_workspace(),
            current_actor(),
            resamples=resamples,
            seed=seed,
            on_progress=on_progress,
        )
    computed = result.computed
    for note in computed.notes:
        inform(f"note: {note}")
    if computed.unread:
        inform(f"note: {unread_text(computed.unread)}")
    if as_json:
        show_json(result)
    else:
        _show_slices(computed.battery.slices)
    for warning in rules.left_out_warnings(computed.battery.slices).values():
        inform(f"warning: {warning}")
    wrote = f"wrote {layout.WRITEUP}"
    if computed.skipped:
        skipped = count(len(computed.skipped), "skipped item")
        wrote += f", which lists {skipped} with reasons"
    inform(wrote)


@evaluate.command()
@click.argument("a")
@click.argument("b")
@json_option
def compare(a: str, b: str, as_json: bool) -> None:
    """Look up whether model B really beats model A, on every slice."""
    comparison = evaluation.compare(current_workspace(), a, b)
    if as_json:
        show_json(comparison)
    else:
        header = (
            "Slice",
            "Metric",
            "Chance",
            "A",
            "B",
            "B − A",
            "95% interval",
            "Conclusion",
        )
        show_table(header, map(pair_row, comparison.cells))
    for warning in comparison.left_out:
        inform(f"warning: {warning} Both are compared on those rows alone.")
    inform(comparison.caveat)


def _show_quote(quote: Quote) -> None:
    header = ("Scorer", "Model", "Rows", "Cached", "Calls", "Estimate", "Worst case")
    rows = [
        (
            scorer.name,
            scorer.model,
            scorer.rows,
            scorer.cached,
            scorer.calls,
            dollars(scorer.estimate),
            dollars(scorer.worst_case),
        )
        for scorer in quote.scorers
    ]
    if rows:
        show_table(header, rows)
    show(
        f"Estimate {dollars(quote.estimate)}; "
        f"at worst {dollars(quote.worst_case)} before retries. "
        f"{quote.books.describe(quote.limits)}."
    )
    for scorer in quote.scorers:
        if scorer.observed_calls:
            answers = count(scorer.observed_calls, "earlier answer")
            inform(f"the estimate for {scorer.name} rests on the usage of {answers}")


def _inform_of_outcome(scored: ScorerOutcome) -> None:
    scored_by = scored.scored_by
    if scored_by and scored_by.revision:
        inform(
            f"{scored.scorer} is {rules.model_text(scored_by)}, in {scored_by.dtype}"
        )
    if scored_by and scored_by.truncated_texts:
        texts = count(scored_by.truncated_texts, "text")
        inform(f"{scored.scorer} read only {scored_by.max_length} tokens of {texts}")
    if not scored.unscored:
        return
    classes = rules.left_out_text(
        (scored.unscored_positives, scored.positives),
        (scored.unscored_negatives, scored.negatives),
    )
    inform(
        f"{scored.scorer} left {count(scored.unscored, 'row')} unscored ({classes}), "
        f"first because {scored.failure}"
    )
    if scored.refused:
        inform(f"{count(scored.refused, 'refused row')} will not be sent again")
    if scored.unscored > scored.refused:
        failed = count(scored.unscored - scored.refused, "row")
        inform(f"run this again to retry the {failed} that failed")


def _show_scoring(result: ScoringResult, as_json: bool) -> None:
    if as_json:
        show_json(result)
    exit_if_waiting(result.waiting_on)
    if not as_json:
        rows = [
            (scored.scorer, scored.rows, scored.unscored, scored.path)
            for scored in result.scorers
        ]
        show_table(("Scorer", "Rows", "Unscored", "File"), rows)
    for scored in result.scorers:
        _inform_of_outcome(scored)
    inform("compare the scores with: gatedeck eval run")


@evaluate.command()
@click.argument("rows", metavar="FILE", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--scorer",
    "names",
    metavar="NAME",
    multiple=True,
    help="Configured, or a preset. Default: all configured.",
)
@click.option(
    "--model",
    metavar="NAME|DIR",
    help="A Hugging Face classifier instead; --scorer then names it in the results.",
)
@click.option("--revision", help="Of --model.")
@click.option("--positive-label", help="Of --model: the label's name or index.")
@click.option(
    "--val",
    is_flag=True,
    help="These are validation rows, for calibrators and thresholds.",
)
@click.option(
    "--dry-run", is_flag=True, help="Price the uncached rows, and send nothing."
)
@click.option(
    "--no-wait", is_flag=True, help="Exit 3 at the approval instead of blocking."
)
@click.option(
    "--here",
    is_flag=True,
    help="Run Hugging Face scorers on this machine, whatever [runs] says.",
)
@json_option
def score(
    rows: Path,
    names: tuple[str, ...],
    model: str | None,
    revision: str | None,
    positive_label: str | None,
    val: bool,
    dry_run: bool,
    no_wait: bool,
    here: bool,
    as_json: bool,
) -> None:
    """Score FILE (Parquet, CSV or JSONL with text and label) into evals/predictions.

    Paid scorers wait for an approved cap. Exit 1 when it is rejected or reached, or a
    row stays unscored.
    """
    workspace = current_workspace()
    request = ScoreRequest(
        input=rows.absolute(),
        scorers=names,
        model=evaluation.named_model(model, revision, positive_label, names),
        validation=val,
        wait=not no_wait,
        here=here,
    )
    if dry_run:
        quote = evaluation.quote(workspace, request)
        if as_json:
            show_json(quote)
        else:
            _show_quote(quote)
        for scorer in quote.scorers:
            if scorer.key_warning:
                inform(f"warning: {scorer.key_warning}")
        return
    with progress_bar() as on_progress:
        result = evaluation.score(
            workspace, current_actor(), request, on_progress, inform
        )
    _show_scoring(result, as_json)
    exit_pass_or_fail(result.complete)

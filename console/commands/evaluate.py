"""`gatedeck eval`."""

from pathlib import Path
from typing import Any

import click

from ...core.base.errors import BadInput
from ...core.base.files.records import FORMAT
from ...core.base.files.source import Source
from ...core.base.text import count, dollars
from ...core.config.evaluation import ScorerSettings
from ...core.evaluation import layout, rules
from ...core.evaluation.read import read_results
from ...core.evaluation.rules import interval_text, share, signed
from ...core.evaluation.scoring import score as scoring
from ...core.spend.account import Bookkeeper
from ...core.workspace.roots import Workspace
from ..invocation import current_workspace, finish, json_option
from ..output import inform, reporting_wait, show, show_json, show_table
from ..progress import progress_bar


@click.group("eval")
def evaluate() -> None:
    """Score and compare binary classifiers."""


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
def run(as_json: bool, **options: Any) -> None:
    """Compute every record from evals/predictions and evals/predictions_val."""
    from ...core.evaluation.actions import run_battery

    with progress_bar() as progress:
        found = run_battery(
            current_workspace(),
            {k: v for k, v in options.items() if v is not None},
            progress,
        )
    for note in found.notes:
        inform(f"note: {note}")
    if as_json:
        show_json(
            {
                "format": FORMAT,
                "records": found.battery.counts(),
                "notes": found.notes,
                "skipped": found.skipped,
            }
        )
    else:
        rows = [
            (
                s.slice_name,
                s.rung,
                share(s.auprc_mean),
                interval_text(s.auprc_ci_lo, s.auprc_ci_hi),
                share(s.auroc_mean),
            )
            for s in found.battery.slices
        ]
        show_table(("Slice", "Rung", "AUPRC", "95% interval", "AUROC"), rows)
    skipped = (
        f", which lists {count(len(found.skipped), 'skipped item')} with reasons"
        if found.skipped
        else ""
    )
    inform(f"wrote {layout.WRITEUP}{skipped}")


@evaluate.command()
@click.argument("a")
@click.argument("b")
@json_option
def compare(a: str, b: str, as_json: bool) -> None:
    """Look up whether rung B really beats rung A, on every slice."""
    workspace = current_workspace()
    results = read_results(workspace, Source(workspace.root))
    cells = rules.cells_of(results.battery.pairs, a, b)
    if not cells:
        known = (
            f"the rungs are {', '.join(results.rungs)}"
            if results.rungs
            else "run gatedeck eval run first"
        )
        raise BadInput(f"no comparison of {a} with {b} is stored; {known}")
    if as_json:
        show_json(
            [cell.model_dump() | {"better": rules.winner(cell)} for cell in cells]
        )
    else:
        rows = [
            (
                *(
                    c.slice_name,
                    c.metric,
                    share(c.point_estimate_a),
                    share(c.point_estimate_b),
                ),
                *(
                    signed(c.point_estimate_diff),
                    interval_text(c.ci_lo, c.ci_hi, signed),
                    rules.conclusion(c),
                ),
            )
            for c in cells
        ]
        show_table(
            ("Slice", "Metric", "A", "B", "B − A", "95% interval", "Conclusion"), rows
        )
    inform(results.warning or rules.CAVEAT)


def _show_price(
    workspace: Workspace, request: scoring.ScoreRequest, as_json: bool
) -> None:
    items, books = scoring.dry_run(workspace, request), Bookkeeper(workspace).read()
    limits = workspace.config().spend
    estimate, worst = (
        sum(item.estimate or 0 for item in items),
        sum(item.worst_case or 0 for item in items),
    )
    if as_json:
        totals = {
            "estimate": estimate,
            "worst_case": worst,
            "spend": books.as_json(limits),
        }
        show_json({"format": FORMAT, "status": "dry-run", "scorers": items, **totals})
        return
    if items:
        rows = [
            (
                i.name,
                i.model,
                i.rows,
                i.cached,
                i.calls,
                dollars(i.estimate),
                dollars(i.worst_case),
            )
            for i in items
        ]
        show_table(
            ("Scorer", "Model", "Rows", "Cached", "Calls", "Estimate", "Worst case"),
            rows,
        )
    show(
        f"Estimate {dollars(estimate)}; at worst {dollars(worst)} before retries. {books.describe(limits)}."
    )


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
    help="A Hugging Face classifier instead; --scorer then names its rung.",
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
    val: bool,
    dry_run: bool,
    no_wait: bool,
    here: bool,
    as_json: bool,
    **model: Any,
) -> None:
    """Score FILE (Parquet, CSV or JSONL with text and label) into evals/predictions.

    Paid scorers wait for an approved cap. Exit 1 when it is rejected or reached, or a row stays unscored.
    """
    if any(model.values()) and (not model["model"] or len(names) > 1):
        raise BadInput(
            "--revision and --positive-label describe one --model; give it, and at most one --scorer"
        )
    workspace, described = (
        current_workspace(),
        ScorerSettings(kind="hf", **model) if model["model"] else None,
    )
    request = scoring.ScoreRequest(
        rows.absolute(), names, described, val, not no_wait, here
    )
    if dry_run:
        _show_price(workspace, request, as_json)
        return
    with reporting_wait(as_json, scorers=[]), progress_bar() as progress:
        results = scoring.score(workspace, request, progress, inform)
    if as_json:
        show_json(
            {"format": FORMAT, "status": "done", "checkpoint": None, "scorers": results}
        )
    else:
        show_table(
            ("Scorer", "Rows", "Unscored", "File"),
            [(r.scorer, r.rows, r.unscored, r.path) for r in results],
        )
    for result in (result for result in results if result.unscored):
        inform(
            f"{result.scorer} left {count(result.unscored, 'row')} unscored, first because {result.failure}"
        )
    inform("compare the scores with: gatedeck eval run")
    finish(not any(result.unscored for result in results))

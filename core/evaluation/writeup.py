"""`evals/WRITEUP.md`: the headline pairs, and what a reader must know to weigh them.

Each section is a series of Markdown blocks, and an empty section is left out.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..base.text import count, markdown_table, markdown_text
from ..base.values import grouped
from . import rules
from .models import (
    Battery,
    BootstrapCell,
    CrossFoldRecord,
    MetricsRecord,
    Provenance,
    SliceSummary,
)
from .rules import auprc_text, interval_text, share_text

_PAIR_HEADER = (
    "Slice",
    "Metric",
    "Chance",
    "a",
    "b",
    "b − a",
    "95% interval",
    "Conclusion",
)
_RUNG_HEADER = (
    "Slice",
    "Rung",
    "Runs",
    "AUPRC",
    "Chance",
    "95% interval",
    "AUROC",
    "ECE",
    "Brier",
    "Contamination",
)
_LEFT_OUT_HEADER = (
    "Slice",
    "Rung",
    "Positives left out",
    "Negatives left out",
    "AUPRC on the rest",
    "AUPRC at worst",
)
_ACROSS_RUNS_HEADER = (
    "Slice",
    "Rung",
    "Metric",
    "Over",
    "Mean",
    "95% by Student's t",
    "95% by bootstrap",
)
_MODEL_HEADER = (
    "Rung",
    "Model",
    "Revision",
    "Positive label",
    "Tokens kept",
    "Texts cut",
)
_POLICY_HEADER = (
    "Rung",
    "Policy",
    "Target",
    "Runs",
    "Unreachable",
    "Degenerate",
    "Missed on test",
)


def _pair_row(cell: BootstrapCell) -> tuple[str, ...]:
    slice_name, metric, *figures = rules.pair_row(cell)
    return (slice_name, metric.upper(), *figures)


def _headlines(battery: Battery, pairs: Sequence[tuple[str, str]]) -> Iterator[str]:
    yield "## Headline comparisons"
    stored = len(battery.pairs)
    if not pairs:
        yield (
            "None is featured: set `headline_pairs` under `[evaluation]`. "
            f"{stored} are stored."
        )
        return

    featured = {(a, b): rules.cells_of(battery.pairs, a, b) for a, b in pairs}
    family = sum(len(cells) for cells in featured.values())
    by_chance = family / 20  # one 95% interval in twenty misses
    yield (
        f"This family has {count(family, 'comparison')}, of {stored} stored. The 95% "
        "intervals are not corrected for that: with no real difference, about "
        f"{by_chance:.1f} would still exclude zero. {rules.CAVEAT}"
    )
    for (a, b), cells in featured.items():
        yield f"### {markdown_text(a)} (a) against {markdown_text(b)} (b)"
        if cells:
            yield markdown_table(_PAIR_HEADER, [_pair_row(cell) for cell in cells])
        else:
            yield "No slice could compare these two; see the notes below."


def _in_order(battery: Battery) -> list[SliceSummary]:
    order = rules.slice_order(summary.slice_name for summary in battery.slices)
    return sorted(
        battery.slices,
        key=lambda summary: (order.index(summary.slice_name), summary.rung),
    )


def _left_out(battery: Battery) -> Iterator[str]:
    rows = [
        (
            summary.slice_name,
            summary.rung,
            *rules.class_counts(summary),
            share_text(summary.auprc_mean),
            share_text(summary.auprc_floor),
        )
        for summary in _in_order(battery)
        if summary.n_left_out
    ]
    if not rows:
        return
    yield "## Rows left out"
    yield from map(markdown_text, rules.left_out_warnings(battery.slices).values())
    yield (
        f"Its AUPRC is marked {rules.INCOMPLETE} below, and a comparison with it uses "
        'only the rows that both rungs scored. "At worst" ranks every missing row '
        "wrongly."
    )
    yield markdown_table(_LEFT_OUT_HEADER, rows)


def _rungs(battery: Battery) -> Iterator[str]:
    rows = [
        (
            summary.slice_name,
            summary.rung,
            summary.n_observations,
            auprc_text(summary),
            share_text(summary.auprc_chance),
            interval_text(summary.auprc_ci_lo, summary.auprc_ci_hi),
            share_text(summary.auroc_mean),
            share_text(summary.ece_equal_mass_mean),
            share_text(summary.brier_mean),
            summary.contamination_state or "unknown",
        )
        for summary in _in_order(battery)
    ]
    yield "## Rungs by slice"
    yield "Chance is the AUPRC of random scores: the share of positives among the rows."
    yield markdown_table(_RUNG_HEADER, rows)


def _across_runs_row(record: CrossFoldRecord) -> tuple[str, ...]:
    return (
        record.slice_name,
        record.rung,
        record.metric.upper(),
        rules.observations_text(record),
        share_text(record.cv_clt_point_estimate),
        interval_text(record.cv_clt_ci_lo, record.cv_clt_ci_hi),
        interval_text(record.block_bootstrap_ci_lo, record.block_bootstrap_ci_hi),
    )


def _across_runs(battery: Battery) -> Iterator[str]:
    if not battery.cross_fold:
        return
    yield "## Across folds"
    yield (
        "The seeds of a fold are averaged first, since they share its data. Quote "
        "Student's t: over a few folds, a bootstrap is too narrow."
    )
    yield markdown_table(_ACROSS_RUNS_HEADER, map(_across_runs_row, battery.cross_fold))


def _models(provenance: Provenance) -> Iterator[str]:
    rows: list[list[object]] = []
    for each in provenance.scored_by:
        cells = (
            each.revision,
            each.positive_label,
            each.max_length,
            each.truncated_texts,
        )
        rows.append(
            [each.rung, each.model, *("–" if cell is None else cell for cell in cells)]
        )
    if rows:
        yield "## Models"
        yield markdown_table(_MODEL_HEADER, rows)


def _unread(provenance: Provenance) -> Iterator[str]:
    if provenance.unread:
        yield "## Files that were not read"
        yield "\n".join(f"- {markdown_text(path)}" for path in provenance.unread)


def _operating_points(battery: Battery) -> Iterator[str]:
    groups = grouped(battery.operating_points, lambda point: (point.rung, point.policy))
    rows: list[tuple[object, ...]] = []
    for (rung, policy), points in groups.items():
        target = f"{points[0].target_value:g}"
        marks = Counter(mark for point in points for mark in rules.marks(point))
        faults = (marks["unreachable"], marks["degenerate"], marks["missed"])
        rows.append((rung, policy, target, len(points), *faults))
    if rows:
        yield "## Operating points"
        yield markdown_table(_POLICY_HEADER, rows)
    unchecked = sum(
        "unchecked" in rules.marks(point) for point in battery.operating_points
    )
    if unchecked:
        yield (
            f"{count(unchecked, 'threshold')} could not be checked, since the test "
            "rows lack the class that the target is about."
        )


def _has_volatile_recall(cell: MetricsRecord) -> bool:
    return bool(
        cell.recall_at_fpr_0_1_volatile
        or cell.recall_at_fpr_1_volatile
        or cell.recall_at_fpr_5_volatile
    )


def _notes(battery: Battery, provenance: Provenance) -> Iterator[str]:
    notes = list(provenance.notes)
    volatile = sum(_has_volatile_recall(cell) for cell in battery.metrics)
    if volatile:
        cells = f"{volatile} of {len(battery.metrics)} cells"
        notes.append(f"a recall at fixed FPR is volatile in {cells}")
    flagged = {
        f"{record.rung} on {record.slice_name}"
        for record in battery.cross_fold
        if record.a_008_flag_fired
    }
    for what in sorted(flagged):
        notes.append(f"the folds of {what} differ more than the t interval allows for")
    if notes:
        yield "## Notes"
        yield "\n".join(f"- {markdown_text(note)}" for note in notes)


def _skipped(provenance: Provenance) -> Iterator[str]:
    rows = [(skipped.what, skipped.reason) for skipped in provenance.skipped]
    if rows:
        yield "## Skipped"
        yield markdown_table(("What", "Why"), rows)


def render(
    battery: Battery, provenance: Provenance, pairs: Sequence[tuple[str, str]]
) -> str:
    """Make the text of the write-up, featuring these pairs of rungs."""
    files = count(len(provenance.inputs), "prediction file")
    resamples = f"{provenance.resamples:,} resamples"
    blocks = [
        f"<!-- gatedeck format {provenance.format} -->\n# Evaluation",
        f"From {files}, with {resamples} and seed {provenance.seed}.",
        *_left_out(battery),
        *_headlines(battery, pairs),
        *_rungs(battery),
        *_across_runs(battery),
        *_operating_points(battery),
        *_models(provenance),
        *_notes(battery, provenance),
        *_skipped(provenance),
        *_unread(provenance),
    ]
    return "\n\n".join(blocks) + "\n"

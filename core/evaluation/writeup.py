"""`evals/WRITEUP.md`: the headline pairs, and what a reader must know to weigh them.

Each section is a series of Markdown blocks, and an empty section is left out.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..base.text import count, markdown_table, markdown_text
from ..base.values import grouped
from . import rules
from .models import Battery, BootstrapCell, MetricsRecord, Provenance
from .rules import interval_text, share_text

_PAIR_HEADER = ("Slice", "Metric", "a", "b", "b − a", "95% interval", "Conclusion")
_RUNG_HEADER = (
    "Slice",
    "Rung",
    "Runs",
    "AUPRC",
    "95% interval",
    "AUROC",
    "ECE",
    "Brier",
    "Contamination",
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


def _rungs(battery: Battery) -> Iterator[str]:
    order = rules.slice_order(summary.slice_name for summary in battery.slices)
    summaries = sorted(
        battery.slices,
        key=lambda summary: (order.index(summary.slice_name), summary.rung),
    )
    rows = [
        (
            summary.slice_name,
            summary.rung,
            summary.n_observations,
            share_text(summary.auprc_mean),
            interval_text(summary.auprc_ci_lo, summary.auprc_ci_hi),
            share_text(summary.auroc_mean),
            share_text(summary.ece_equal_mass_mean),
            share_text(summary.brier_mean),
            summary.contamination_state or "unknown",
        )
        for summary in summaries
    ]
    yield "## Rungs by slice"
    yield markdown_table(_RUNG_HEADER, rows)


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
        *_headlines(battery, pairs),
        *_rungs(battery),
        *_operating_points(battery),
        *_notes(battery, provenance),
        *_skipped(provenance),
    ]
    return "\n\n".join(blocks) + "\n"

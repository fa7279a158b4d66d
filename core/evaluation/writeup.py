"""`evals/WRITEUP.md`: the headline pairs, and what a reader must know to weigh them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..base.text import count, markdown_table, markdown_text
from ..base.values import grouped
from . import rules
from .models import Battery, Provenance
from .rules import interval_text, share, signed


def _headlines(battery: Battery, pairs: Sequence[tuple[str, str]]) -> Iterator[str]:
    featured = {(a, b): rules.cells_of(battery.pairs, a, b) for a, b in pairs}
    family = sum(map(len, featured.values()))
    yield "## Headline comparisons"
    if not featured:
        yield f"None is featured: set `headline_pairs` under `[evaluation]`. {len(battery.pairs)} are stored."
        return
    yield (
        f"This family has {count(family, 'comparison')}, of {len(battery.pairs)} stored. The 95% intervals are not "
        f"corrected for that: with no real difference, about {family / 20:.1f} would still exclude zero. {rules.CAVEAT}"
    )
    for (a, b), cells in featured.items():
        yield f"### {markdown_text(a)} (a) against {markdown_text(b)} (b)"
        rows = [
            (
                *(
                    cell.slice_name,
                    cell.metric.upper(),
                    share(cell.point_estimate_a),
                    share(cell.point_estimate_b),
                ),
                signed(cell.point_estimate_diff),
                interval_text(cell.ci_lo, cell.ci_hi, signed),
                rules.conclusion(cell),
            )
            for cell in cells
        ]
        header = ("Slice", "Metric", "a", "b", "b − a", "95% interval", "Conclusion")
        yield (
            markdown_table(header, rows)
            if rows
            else "No slice could compare these two; see the notes below."
        )


def _rungs(battery: Battery) -> str:
    order = rules.slice_order(summary.slice_name for summary in battery.slices)
    rows = [
        (
            *(
                s.slice_name,
                s.rung,
                s.n_observations,
                share(s.auprc_mean),
                interval_text(s.auprc_ci_lo, s.auprc_ci_hi),
            ),
            *(share(s.auroc_mean), share(s.ece_equal_mass_mean), share(s.brier_mean)),
            s.contamination_state or "unknown",
        )
        for s in sorted(
            battery.slices, key=lambda s: (order.index(s.slice_name), s.rung)
        )
    ]
    header = (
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
    return markdown_table(header, rows)


def _policies(battery: Battery) -> str:
    words = ("unreachable", "degenerate", "missed")
    rows: list[tuple[object, ...]] = []
    for key, points in grouped(
        battery.operating_points, lambda p: (p.rung, p.policy)
    ).items():
        marks = Counter(mark for point in points for mark in rules.marks(point))
        rows.append(
            (
                *key,
                f"{points[0].target_value:g}",
                len(points),
                *(marks[word] for word in words),
            )
        )
    return markdown_table(
        (
            "Rung",
            "Policy",
            "Target",
            "Runs",
            "Unreachable",
            "Degenerate",
            "Missed on test",
        ),
        rows,
    )


def render(battery: Battery, run: Provenance, pairs: Sequence[tuple[str, str]]) -> str:
    volatile = sum(
        bool(
            c.recall_at_fpr_0_1_volatile
            or c.recall_at_fpr_1_volatile
            or c.recall_at_fpr_5_volatile
        )
        for c in battery.metrics
    )
    suspect = sorted(
        {
            f"{r.rung} on {r.slice_name}"
            for r in battery.cross_fold
            if r.a_008_flag_fired
        }
    )
    notes = [
        *run.notes,
        *(
            [
                f"a recall at fixed FPR is volatile in {volatile} of {len(battery.metrics)} cells"
            ]
            if volatile
            else []
        ),
        *(
            f"the folds of {what} differ more than the t interval allows for"
            for what in suspect
        ),
    ]
    parts = [
        f"<!-- gatedeck format {run.format} -->\n# Evaluation",
        f"From {count(len(run.inputs), 'prediction file')}, with {run.resamples:,} resamples and seed {run.seed}.",
        *_headlines(battery, pairs),
        *("## Rungs by slice", _rungs(battery)),
        *(
            ("## Operating points", _policies(battery))
            if battery.operating_points
            else ()
        ),
        *(
            ("## Notes", "\n".join(f"- {markdown_text(note)}" for note in notes))
            if notes
            else ()
        ),
        *(
            (
                "## Skipped",
                markdown_table(
                    ("What", "Why"), [(s.what, s.reason) for s in run.skipped]
                ),
            )
            * bool(run.skipped)
        ),
    ]
    return "\n\n".join(parts) + "\n"

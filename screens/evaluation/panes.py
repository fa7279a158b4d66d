"""The panes that list one kind of record: calibration, operating points, spend and notes."""

from rich.text import Text

from ...core.base.text import dollars
from ...core.base.values import grouped
from ...core.evaluation import layout, rules
from ...core.evaluation.models import TABLES, OfRun
from ...core.evaluation.rules import share
from ...core.operations.status import Status
from ...core.spend.books import LEDGER
from ..text import joined, meter, plain, word, words
from ..widgets.chart import Plot, Series
from ..widgets.table import Row
from .pane import Choice, Pane

_CURVES = {
    "raw": ("blue", "●"),
    "temperature": ("amber", "▲"),
    "isotonic": ("green", "■"),
}
_MEANINGS = {
    "unreachable": "no threshold reaches the target on the validation rows",
    "degenerate": "the threshold tells nothing apart: it flags every negative, or no positive",
    "missed": "the target was reached on validation rows, but not on test rows",
    "unchecked": "the test rows lack the class that the target is about",
}


def _key(record: OfRun) -> str:
    return f"{record.rung}\n{record.fold}\n{record.seed}"


def calibration(status: Status, choice: Choice) -> Pane:
    battery = status.evaluation.battery
    runs = grouped(battery.calibration, _key)
    rows: list[Row] = []
    for key, records in runs.items():
        errors, first = (
            {record.calibrator: record.ece_equal_mass for record in records},
            records[0],
        )
        cells = (
            *(share(errors.get(name)) for name in _CURVES),
            share(first.ece_l1_debiased),
            share(first.brier),
        )
        rows.append(Row(key, (first.rung, first.run, *cells), TABLES["calibration"][0]))
    key = choice.key if choice.key in runs else next(iter(runs), "")
    bins = grouped(
        (found for found in battery.reliability if _key(found) == key),
        lambda found: found.calibrator,
    )
    curves = [
        Series(
            name,
            [(found.mean_score, found.positive_rate) for found in bins[name]],
            "measured",
            *look,
        )
        for name, look in _CURVES.items()
        if name in bins
    ]
    diagonal = (
        [Series("calibrated", [(0, 0), (1, 1)], "line", "grey")] if curves else []
    )
    plot = Plot(
        "Reliability: share of positives against mean score",
        [*diagonal, *curves],
        x_label=lambda x: f"{x:.2f}",
        y_range=(0, 1),
        empty="No bins in evals/calibration/reliability.parquet. `gatedeck eval run` (r) writes them.",
    )
    return Pane(
        ("Rung", "Run", "Raw", "Temperature", "Isotonic", "Raw, debiased", "Raw Brier"),
        rows,
        "No records in evals/calibration/per_run.parquet. `gatedeck eval run` (r) makes them from predictions.",
        optional=("Raw Brier", "Raw, debiased"),
        title="ECE on test rows",
        plot=plot,
    )


def thresholds(status: Status, choice: Choice) -> Pane:
    points = {
        f"{_key(point)}\n{point.policy}": point
        for point in status.evaluation.battery.operating_points
    }
    rows = [
        Row(
            key,
            (
                *(
                    p.rung,
                    p.run,
                    f"{'FPR ≤' if p.policy == 'detection' else 'recall ≥'} {p.target_value * 100:g}%",
                ),
                words(rules.marks(p) or ["reached"]),
                *(
                    share(p.achieved_test_recall),
                    share(p.achieved_test_fpr),
                    share(p.achieved_test_precision),
                ),
                "none" if p.threshold is None else p.threshold,
            ),
            TABLES["operating_points"][0],
        )
        for key, p in points.items()
    ]
    point, detail = points.get(choice.key) or next(iter(points.values()), None), Text()
    if point:
        flags = (
            "nothing"
            if point.threshold is None
            else f"scores from {point.threshold:.6g} up"
        )
        achieved = f"{'FPR' if point.policy == 'detection' else 'recall'} is {share(point.achieved_val_metric)}"
        explained = (
            joined(word(mark), _MEANINGS[mark], separator=": ")
            for mark in rules.marks(point)
        )
        detail = joined(
            f"The {point.policy} policy flags {flags}. On validation rows its {achieved}.",
            *explained,
        )
    return Pane(
        ("Rung", "Run", "Target", "State", "Recall", "FPR", "Precision", "Threshold"),
        rows,
        "No operating points in evals/operating_points/. They need validation rows in evals/predictions_val/.",
        optional=("Threshold", "Precision"),
        title="rates on test rows",
        detail=detail,
    )


def spend(status: Status, choice: Choice) -> Pane:
    books, limits, width = (
        status.books,
        status.config.spend,
        max(10, min(40, choice.width - 50)),
    )
    entries = list(enumerate(books.entries))[::-1]
    rows = [
        Row(
            str(n),
            (
                e.timestamp,
                e.target,
                dollars(e.cost),
                e.estimate and dollars(e.estimate),
                e.api_calls,
                e.notes,
            ),
            LEDGER,
            e.line or None,
        )
        for n, e in entries
    ]
    meters = (
        meter(
            f"{name} limit",
            books.total,
            limit,
            width,
            f"{dollars(books.total)} of ${limit:g}",
        )
        for name, limit in (("Soft", limits.soft_limit), ("Hard", limits.hard_limit))
    )
    return Pane(
        ("When", "Target", "Cost", "Estimate", "Calls", "Notes"),
        rows,
        f"Nothing in {LEDGER}. `gatedeck eval score` (p) records what paid scorers cost.",
        optional=("Notes", "Estimate"),
        title=dollars(books.total),
        detail=joined(*meters, plain(books.describe(limits), "dim")),
    )


def notes(status: Status, choice: Choice) -> Pane:
    run = status.evaluation.provenance
    noted = (
        run.notes if run else rules.near_duplicates("rungs", status.evaluation.rungs)
    )
    lines = [("note", text) for text in noted] + [
        ("skipped", f"{s.what}: {s.reason}") for s in (run.skipped if run else ())
    ]
    rows = [Row(str(index), line, layout.WRITEUP) for index, line in enumerate(lines)]
    chosen = next(
        (row for row in rows if row.key == choice.key), rows[0] if rows else None
    )
    return Pane(
        ("Kind", "What"),
        rows,
        "Nothing was noted or skipped.",
        detail=plain(chosen.cells[1] if chosen else ""),
    )

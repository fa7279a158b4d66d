"""The pair matrix, and the intervals of any stored pair."""

from collections.abc import Sequence

from rich.text import Text

from ...core.base.text import one_line
from ...core.evaluation import rules
from ...core.evaluation.models import TABLES, BootstrapCell
from ...core.evaluation.rules import interval_text, signed
from ...core.operations.status import Status
from ..text import grid, joined, plain
from ..widgets.table import Row
from .pane import Choice, Pane, stepped

_EMPTY = "No pairs in evals/bootstrap/paired_cells.parquet. `gatedeck eval run` (r) compares every two rungs."
_MATRIX_RUNGS = 12


def _style(cell: BootstrapCell) -> str:
    return {cell.rung_b: "green", cell.rung_a: "red"}.get(rules.winner(cell) or "", "")


def _matrix(cells: Sequence[BootstrapCell], selected: BootstrapCell | None) -> Text:
    """Each entry is the column's rung minus the row's."""
    both_ways = {
        (c.rung_a, c.rung_b): c
        for cell in cells
        for c in (cell, rules.oriented(cell, cell.rung_b))
    }
    rungs = sorted({a for a, _ in both_ways})[:_MATRIX_RUNGS]

    def entry(a: str, b: str) -> Text:
        cell = both_ways.get((a, b))
        if cell is None or cell.point_estimate_diff is None:
            return plain("·", "dim")
        chosen = selected is not None and (a, b) == (selected.rung_a, selected.rung_b)
        return plain(
            f"{cell.point_estimate_diff:+.3f}{'*' * bool(rules.winner(cell))}",
            _style(cell) + " reverse" * chosen,
        )

    rows = [
        (f"{n} {one_line(a, 22)}", *(entry(a, b) for b in rungs))
        for n, a in enumerate(rungs, 1)
    ]
    return grid(("", *(f"  {n}" for n in range(1, len(rungs) + 1))), rows)


def _bar(cell: BootstrapCell, reach: float, width: int) -> Text:
    def column(value: float) -> int:
        return round((value / reach + 1) / 2 * (width - 1))

    marks = [" "] * width
    if cell.ci_lo is not None and cell.ci_hi is not None:
        low, high = column(cell.ci_lo), column(cell.ci_hi)
        marks[low : high + 1] = "─" * (high + 1 - low)
        marks[low], marks[high] = "├", "┤"
    marks[column(0)] = "┊" if marks[column(0)] == " " else "┼"
    if cell.point_estimate_diff is not None:
        marks[column(cell.point_estimate_diff)] = "●"
    return plain("".join(marks), _style(cell))


def _intervals(cells: Sequence[BootstrapCell], room: int) -> Text:
    reach = (
        max(
            abs(value or 0)
            for c in cells
            for value in (c.ci_lo, c.ci_hi, c.point_estimate_diff)
        )
        or 1
    )
    name_width = min(20, max(len(cell.slice_name) for cell in cells))
    width = max(11, min(61, room - name_width - 36)) // 2 * 2 - 1
    rows = [
        (
            one_line(c.slice_name, 20),
            _bar(c, reach, width),
            signed(c.point_estimate_diff),
            interval_text(c.ci_lo, c.ci_hi, signed),
        )
        for c in cells
    ]
    return grid(
        (
            "Slice",
            f"{'a better':<{width // 2}}0{'b better':>{width // 2}}",
            "b − a",
            "95% interval",
        ),
        rows,
    )


def pane(status: Status, choice: Choice) -> Pane:
    pairs = status.evaluation.battery.pairs
    slice_name = stepped(
        rules.slice_order(cell.slice_name for cell in pairs), choice.slice_step
    )
    metric = stepped(sorted({cell.metric for cell in pairs}), choice.metric_step)
    headline = [set(pair) for pair in status.config.evaluation.headline_pairs]
    shown = [
        cell for cell in pairs if (cell.slice_name, cell.metric) == (slice_name, metric)
    ]
    cells = {
        f"{c.rung_a}\n{c.rung_b}": c
        for c in sorted(shown, key=lambda c: {c.rung_a, c.rung_b} not in headline)
    }
    rows = [
        Row(
            key,
            (
                *(
                    c.rung_a,
                    c.rung_b,
                    signed(c.point_estimate_diff),
                    interval_text(c.ci_lo, c.ci_hi, signed),
                ),
                plain(
                    one_line(rules.conclusion(c)), "bold" if rules.winner(c) else "dim"
                ),
                "yes" if {c.rung_a, c.rung_b} in headline else "",
            ),
            TABLES["pairs"][0],
        )
        for key, c in cells.items()
    ]
    chosen, detail = cells.get(choice.key) or next(iter(cells.values()), None), Text()
    if chosen:
        across = [
            cell
            for cell in rules.cells_of(pairs, chosen.rung_a, chosen.rung_b)
            if cell.metric == metric
        ]
        caveat = "The intervals hold for these runs only; Rungs shows the variation across runs."
        detail = joined(_intervals(across, choice.width), plain(caveat, "dim"))
    return Pane(
        ("a", "b", "b − a", "95% interval", "Conclusion", "Headline"),
        rows,
        _EMPTY,
        optional=("Headline", "95% interval"),
        title=f"{metric.upper()} on {slice_name}" if pairs else "",
        detail=detail,
        above=_matrix(shown, chosen) if shown else Text(),
        above_title="Column minus row · * the interval excludes 0",
    )

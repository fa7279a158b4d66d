"""The Pairs pane: the difference between every two rungs, with its interval."""

from collections.abc import Sequence

from rich.text import Text

from ...core.base.text import one_line
from ...core.evaluation import rules
from ...core.evaluation.models import BootstrapCell
from ...core.evaluation.rules import interval_text, signed_text
from ...core.operations.status import Status
from .. import theme
from ..selection import after_steps, selected_key_or_first
from ..text import Shown, grid, joined, muted, plain
from ..widgets.rows import Row
from .pane import EvaluationInputs, EvaluationView, results_file

_COLUMNS = ("a", "b", "b − a", "95% interval", "Conclusion", "Headline")
_OPTIONAL_COLUMNS = ("Headline", "95% interval")
_MATRIX_TITLE = "Column minus row · * the interval excludes 0"
_NO_PAIRS = (
    "No pairs in evals/bootstrap/paired_cells.parquet. "
    "`gatedeck eval run` (s) compares every two models."
)
_CAVEAT = (
    "The intervals hold for these runs only; Models shows the variation across runs."
)
_MOST_MATRIX_RUNGS = 12
_LONGEST_RUNG_NAME = 22
_LONGEST_SLICE_NAME = 20
# The columns of the panel that the numbers beside an interval's bar take.
_BESIDE_A_BAR = 34
_NARROWEST_BAR = 19
_WIDEST_BAR = 59


def _row_key(cell: BootstrapCell) -> str:
    return f"{cell.rung_a}\n{cell.rung_b}"


def _winner_style(cell: BootstrapCell) -> str:
    """One colour if a is better, another if b is, and none if that is open."""
    winner = rules.winner(cell)
    if winner == cell.rung_a:
        return theme.OTHER_DATA
    if winner == cell.rung_b:
        return theme.DATA
    return ""


def _pair_row(cell: BootstrapCell, is_headline: bool) -> Row:
    style = theme.STRONG if rules.winner(cell) else theme.MUTED
    cells = (
        cell.rung_a,
        cell.rung_b,
        Shown(cell.point_estimate_diff, plain(signed_text(cell.point_estimate_diff))),
        interval_text(cell.ci_lo, cell.ci_hi, signed_text),
        plain(one_line(rules.conclusion(cell)), style),
        "yes" if is_headline else "",
    )
    return Row(_row_key(cell), cells, results_file("pairs"))


def _matrix_entry(cell: BootstrapCell | None, selected_key: str) -> Text:
    if cell is None or cell.point_estimate_diff is None:
        return muted("·")
    text = f"{cell.point_estimate_diff:+.3f}"
    if rules.winner(cell):
        text += "*"
    style = _winner_style(cell)
    if _row_key(cell) == selected_key:
        style += " reverse"
    return plain(text, style)


def _matrix(cells: Sequence[BootstrapCell], selected_key: str) -> Text:
    """A grid in which each entry is the column's rung minus the row's."""
    # A pair is stored one way round, and the grid needs it both ways.
    cell_at: dict[tuple[str, str], BootstrapCell] = {}
    for cell in cells:
        flipped = rules.oriented(cell, cell.rung_b)
        cell_at[cell.rung_a, cell.rung_b] = cell
        cell_at[flipped.rung_a, flipped.rung_b] = flipped
    rungs = sorted({rung_a for rung_a, _rung_b in cell_at})[:_MOST_MATRIX_RUNGS]

    # Columns are headed by number, because the names would not fit.
    header = [""]
    rows: list[list[object]] = []
    for position, row_rung in enumerate(rungs, 1):
        header.append(f"  {position}")
        row: list[object] = [f"{position} {one_line(row_rung, _LONGEST_RUNG_NAME)}"]
        for column_rung in rungs:
            cell = cell_at.get((row_rung, column_rung))
            row.append(_matrix_entry(cell, selected_key))
        rows.append(row)
    return grid(header, rows)


def _interval_bar(cell: BootstrapCell, reach: float, width: int) -> Text:
    """An interval drawn on an axis that runs from -`reach` to `reach`."""

    def column_of(value: float) -> int:
        return round((value / reach + 1) / 2 * (width - 1))

    marks = [" "] * width
    if cell.ci_lo is not None and cell.ci_hi is not None:
        low = column_of(cell.ci_lo)
        high = column_of(cell.ci_hi)
        for column in range(low, high):
            marks[column] = "─"
        marks[low] = "├"
        marks[high] = "┤"
    zero = column_of(0)
    marks[zero] = "┊" if marks[zero] == " " else "┼"
    if cell.point_estimate_diff is not None:
        marks[column_of(cell.point_estimate_diff)] = "●"
    return plain("".join(marks), _winner_style(cell))


def _bar_width(cells: Sequence[BootstrapCell], screen_width: int) -> int:
    longest_name = max(len(cell.slice_name) for cell in cells)
    room = screen_width - min(_LONGEST_SLICE_NAME, longest_name) - _BESIDE_A_BAR
    # Odd, so that zero has a column of its own in the middle.
    odd_width = room // 2 * 2 - 1
    return max(_NARROWEST_BAR, min(_WIDEST_BAR, odd_width))


def _intervals_by_slice(cells: Sequence[BootstrapCell], screen_width: int) -> Text:
    """One pair's interval on each slice, all drawn to the same scale."""
    sizes = [
        abs(value or 0)
        for cell in cells
        for value in (cell.ci_lo, cell.ci_hi, cell.point_estimate_diff)
    ]
    reach = max(sizes) or 1
    width = _bar_width(cells, screen_width)
    axis = "a better".ljust(width // 2) + "0" + "b better".rjust(width // 2)
    rows = [
        (
            one_line(cell.slice_name, _LONGEST_SLICE_NAME),
            _interval_bar(cell, reach, width),
            signed_text(cell.point_estimate_diff),
            interval_text(cell.ci_lo, cell.ci_hi, signed_text),
        )
        for cell in cells
    ]
    table = grid(("Slice", axis, "b − a", "95% interval"), rows)
    return joined(table, muted(_CAVEAT))


def view(status: Status, inputs: EvaluationInputs) -> EvaluationView:
    """The pairs on one slice and metric, with their matrix and a forest plot."""
    pairs = status.evaluation.battery.pairs
    if not pairs:
        return EvaluationView(_COLUMNS, [], _NO_PAIRS, _OPTIONAL_COLUMNS)
    slices = rules.slice_order(cell.slice_name for cell in pairs)
    slice_name = after_steps(slices, inputs.slice_steps)
    metric = after_steps(sorted({cell.metric for cell in pairs}), inputs.metric_steps)
    of_metric = [cell for cell in pairs if cell.metric == metric]
    listed = [cell for cell in of_metric if cell.slice_name == slice_name]

    headline_pairs = [set(pair) for pair in status.config.evaluation.headline_pairs]

    def is_headline(cell: BootstrapCell) -> bool:
        return {cell.rung_a, cell.rung_b} in headline_pairs

    headlines_first = sorted(listed, key=lambda cell: not is_headline(cell))
    cells = {_row_key(cell): cell for cell in headlines_first}

    matrix = Text()
    detail = Text()
    detail_title = ""
    if cells:
        selected_key = selected_key_or_first(cells, inputs.selected_key)
        selected = cells[selected_key]
        detail_title = f"a: {selected.rung_a} · b: {selected.rung_b}"
        matrix = _matrix(listed, selected_key)
        on_each_slice = rules.cells_of(of_metric, selected.rung_a, selected.rung_b)
        detail = _intervals_by_slice(on_each_slice, inputs.width)
    return EvaluationView(
        _COLUMNS,
        [_pair_row(cell, is_headline(cell)) for cell in cells.values()],
        empty=_NO_PAIRS,
        optional=_OPTIONAL_COLUMNS,
        title=f"{metric.upper()} on {slice_name}",
        detail=detail,
        detail_title=detail_title,
        summary=matrix,
        summary_title=_MATRIX_TITLE,
    )

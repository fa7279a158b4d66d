"""A table among a claim's raw metrics, such as a sweep: as rows, and as a chart."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...core.base.text import one_line
from ...core.base.values import as_number
from ...core.verify.comparison.arrange import VariantTable, entry_text
from ...core.verify.comparison.models import MetricComparison, RawMetric, number_in
from ...core.workspace.roots import Workspace
from .. import theme
from ..charts.models import Bar, BarChart, Plot, Point, Series
from ..text import Shown, plain
from ..widgets.rows import Row
from .metric_grid import FLAG, link_to, metric_cell

# The look of each variant's line in turn. None of the colours stands for a verdict.
_LOOKS = ((theme.DATA, "●"), (theme.OTHER_DATA, "◆"), (theme.ACTIVE, "■"))


@dataclass(frozen=True)
class TableLine:
    """One row of one variant's table."""

    source: VariantTable
    name: str

    @property
    def key(self) -> str:
        return f"{self.source.tag}\n{self.name}"

    @property
    def position(self) -> float | None:
        """Where it is on the axis of a sweep."""
        return as_number(self.name)

    def cell(self, column: str) -> RawMetric | None:
        return self.source.table.cells.get((self.name, column))


def lines_of(tables: Sequence[VariantTable]) -> list[TableLine]:
    return [TableLine(each, name) for each in tables for name in each.table.rows]


def _cells_in(tables: Sequence[VariantTable], column: str) -> list[RawMetric]:
    return [cell for line in lines_of(tables) if (cell := line.cell(column))]


def columns_of(tables: Sequence[VariantTable]) -> list[str]:
    return list(dict.fromkeys(name for each in tables for name in each.table.columns))


def chartable_columns(tables: Sequence[VariantTable]) -> list[str]:
    """The columns of numbers, the most telling first."""

    def rank(column: str) -> tuple[bool, bool, float]:
        cells = _cells_in(tables, column)
        is_constant = len({cell.number for cell in cells}) == 1
        is_flagged = any(cell.flags and cell.is_shown for cell in cells)
        return is_constant, not is_flagged, -max(cell.relevance for cell in cells)

    return sorted(
        (
            column
            for column in columns_of(tables)
            if any(cell.number is not None for cell in _cells_in(tables, column))
        ),
        key=rank,
    )


def table_rows(
    workspace: Workspace,
    comparison: MetricComparison,
    tables: Sequence[VariantTable],
    columns: Sequence[str],
) -> list[Row]:
    """Each row's name and its `columns`; for several variants, then its variant too."""
    numbers_of = {each.variant.tag: each for each in comparison.variants}
    rows: list[Row] = []
    for line in lines_of(tables):
        metrics = [line.cell(column) for column in columns]
        name = (
            line.name
            if line.position is None
            else Shown(line.position, plain(line.name))
        )
        cells = [name, *(metric_cell(each, is_brief=True) for each in metrics)]
        if len(tables) > 1:
            cells.insert(1, line.source.tag)
        first = next(filter(None, metrics), None)
        link = link_to(workspace, numbers_of[line.source.tag], first) if first else None
        rows.append(Row(line.key, cells, link.path if link else "", link=link))
    return rows


def _point(line: TableLine, column: str, *, of_main: bool = False) -> Point:
    cell = line.cell(column)
    value = number_in(cell.main if of_main else cell.value) if cell else None
    return Point(line.position or 0, value)


def _sweep_plot(
    tables: Sequence[VariantTable], column: str, title: str, selected: TableLine | None
) -> Plot:
    series: list[Series] = []
    for position, table in enumerate(tables):
        lines = sorted(lines_of([table]), key=lambda line: line.position or 0)
        main = [_point(line, column, of_main=True) for line in lines]
        if not series and any(point.y is not None for point in main):
            series.append(Series("main", main, "measured", theme.MUTED, "○"))
        points = [_point(line, column) for line in lines]
        look = _LOOKS[position % len(_LOOKS)]
        series.append(Series(table.tag, points, "measured", *look))
    return Plot(title, series, cursor=_point(selected, column) if selected else None)


def _bar(line: TableLine, column: str, *, with_tag: bool) -> Bar:
    label = f"{line.source.tag} {line.name}" if with_tag else line.name
    cell = line.cell(column)
    if cell is None:
        return Bar(label, None, "–")
    caption = one_line(entry_text(cell), 24)
    if cell.flags:
        return Bar(
            label, cell.number, f"{caption} {FLAG}", theme.NEEDS_YOU, cell.interval
        )
    return Bar(label, cell.number, caption, interval=cell.interval)


def table_chart(
    tables: Sequence[VariantTable], column: str, title: str, selected: TableLine | None
) -> Plot | BarChart:
    """One column: a line if the rows are points on an axis, and otherwise bars."""
    if all(each.table.is_sweep for each in tables):
        return _sweep_plot(tables, column, title, selected)
    with_tag = len(tables) > 1
    return BarChart(
        title, [_bar(line, column, with_tag=with_tag) for line in lines_of(tables)]
    )

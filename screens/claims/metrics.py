"""The raw numbers of a claim's variants, beside those of its main experiment.

They are for reading before anything is judged, so no colour or word implies a verdict.
"""

from collections.abc import Sequence

from textual import on
from textual.widget import Widget

from ...core.operations import verify_next_step
from ...core.operations.status import Status
from .. import keys
from ..arrangement import Above, Beside
from ..context import ScreenContext
from ..dialog import FormField, FormValues
from ..fetch_cache import FetchCache
from ..live import LiveScreen
from ..widgets.chart import Chart
from ..widgets.detail import Detail
from ..widgets.frame import Frame
from ..widgets.rows import Row
from ..widgets.table import Table
from .metrics_view import MetricsInputs, MetricsView, SubTableView, metrics_view

_WIDE_GRID = Above(Beside("grid", "value", 0.7), Beside("table", "chart"))
_NARROW_GRID = Beside(Above("grid", "value"), Above("chart", "table"))
# With more columns than these, the grid needs most of the width.
_COLUMNS_OF_A_NARROW_GRID = 3


class MetricsScreen(LiveScreen[MetricsInputs, MetricsView]):
    """One claim's numbers with its variants as columns, above a table and its chart."""

    KEYS = (
        keys.worded(keys.NEXT_FIELD, "Chart next column"),
        keys.worded(keys.NEXT_TAB, "Next claim", "The next claim that has variants"),
        keys.worded(
            keys.RUN_AGAIN, "Run again", "Set a variant aside and run it again"
        ),
        keys.PREVIOUS_FIELD,
        keys.PREVIOUS_TAB,
    )

    def __init__(self, context: ScreenContext, claim_id: str = "") -> None:
        super().__init__(context)
        # Each claim is a tab.
        self.pane = claim_id
        self._first_claim = claim_id
        # The claims to switch between. Empty for all that have variants.
        self.only_claims: Sequence[str] = ()
        self._cache = FetchCache()
        self._field_steps = 0
        self._table_view: SubTableView | None = None
        self._heading = Detail(id="heading", grows=False)
        self._grid = Table(
            "Raw metrics · nothing here is judged",
            (),
            id="grid",
            empty="No variant of this claim has left any numbers.",
            min_column_width=20,
        )
        self._value = Detail("In full", id="value", grows=False)
        self._table = Table("", (), id="table", min_column_width=11, grows=True)
        self._chart = Chart()

    def panels_above(self) -> Sequence[Widget]:
        return (self._heading,)

    def make_frame(self) -> Frame:
        panels = (self._grid, self._chart, self._table, self._value)
        favoured = ("question", "grid", "chart")
        return Frame(
            "grid", *self.panels_above(), *panels, favoured=favoured, first="grid"
        )

    def gather(self) -> MetricsInputs:
        return MetricsInputs(
            claim_id=self.pane,
            grid_key=self._grid.key,
            unfolded=None if self._grid.filter_text else self.unfolded,
            table_key=self._table_view.key if self._table_view else "",
            line_key=self._table.key,
            field_steps=self._field_steps,
            is_in_table=self.active_list is self._table or self._chart.has_focus,
            cache=self._cache,
        )

    @staticmethod
    def fetch(
        context: ScreenContext, status: Status, inputs: MetricsInputs
    ) -> MetricsView:
        return metrics_view(context, status, inputs)

    def show(self, view: MetricsView) -> None:
        claims = self.status.tree.claims if self.status else ()
        ids = [
            each.id
            for each in claims
            if each.evidence.variants or each.id == self._first_claim
        ]
        self.panes = self.only_claims or ids or [self.pane]
        title = self.pane_tabs() if len(self.panes) > 1 else self.pane
        self._heading.show(view.heading, subject=self.pane, title=title)
        is_narrow = view.table and len(view.grid.columns) <= _COLUMNS_OF_A_NARROW_GRID
        below = _NARROW_GRID if is_narrow else _WIDE_GRID
        self.frame.parts = Above("question", "heading", below)
        self._grid.set_rows(view.grid.rows, view.grid.columns)
        self._value.display = bool(view.grid.rows)
        self._value.show(view.value, subject=(self._grid.key, self._table.key))

        table = view.table
        self._table_view = table
        self._table.display = table is not None
        self._chart.display = table is not None and table.chart is not None
        if table:
            self._table.set_title(table.title)
            self._table.set_rows(table.rows, table.columns)
        if table and table.chart:
            self._chart.show(table.chart)

    def applies(self, action: str) -> bool:
        if action == "run_again":
            return bool(self.status and self.status.tree.shared.run)
        if action.startswith("field"):
            return self._chart.display
        return not action.startswith("tab") or len(self.panes) > 1

    def enter_label(self, table: Table, row: Row) -> str:
        if row.link is None:
            return "Table"
        return "Source" if row.path else "Fold"

    def open_row(self, table: Table, row: Row) -> None:
        if row.link:
            super().open_row(table, row)
        elif self._table.display:
            self.frame.go_to_panel(self._table)

    @on(Chart.Stepped)
    def _step(self, event: Chart.Stepped) -> None:
        self._table.action_move(event.points)

    @on(Chart.Clicked)
    def _select_clicked(self, event: Chart.Clicked) -> None:
        for line in self._table_view.lines if self._table_view else ():
            if line.position == event.x:
                self._table.select(line.key)
                self.reload()
                return

    def action_field(self, step: int) -> None:
        self._field_steps += step
        self.reload()

    def action_show_tab(self, position: int) -> None:
        self._field_steps = 0
        self._table_view = None
        self._grid.reset()
        super().action_show_tab(position)

    def action_run_again(self) -> None:
        status = self.status
        claim = status.tree.claim(self.pane) if status else None
        if status is None or claim is None:
            return
        tags = [variant.tag for variant in claim.evidence.variants]

        def arguments(values: FormValues) -> list[str]:
            tag = values["Variant"] or "VARIANT"
            return verify_next_step.rerun_step(status, claim.id, tag).arguments

        with self.errors_as_toasts():
            verify_next_step.rerun_step(status, claim.id, "".join(tags[:1]))
            self.launch_from_form(
                "Run a variant again",
                [FormField("Variant", default=tags[0], required=True)],
                arguments,
                message=(
                    f"Of {', '.join(tags)}. Its folder and the claim's variant audit "
                    "are set aside, not deleted. The deploy gate opens again."
                ),
            )

"""The Numeric screen: each harness's latest result, and where it first diverged."""

from textual import on

from ...core.operations.status import Status
from .. import keys
from ..arrangement import Above, Beside
from ..context import ScreenContext
from ..dialog import FormField, FormValues
from ..live import LiveScreen
from ..widgets.chart import Chart
from ..widgets.detail import Detail
from ..widgets.frame import Frame
from ..widgets.table import Table
from .view import GATE_KEY_SUFFIX, NumericInputs, NumericView, numeric_view

_NO_HARNESS = (
    "No goldens, which are records of known-good numbers. Add [numeric.NAME] to "
    "gatedeck.toml, with the path of one and the command that writes a record; then "
    "`gatedeck golden update NAME --reason …` makes the first."
)


class NumericScreen(LiveScreen[NumericInputs, NumericView]):
    """The results and the selected one's differences, beside its charts."""

    KEYS = (
        keys.NEXT_TAB,
        keys.NEXT_FIELD,
        keys.worded(keys.CHECK, "Check", "Run its command and compare"),
        keys.worded(
            keys.RUN_AGAIN, "Repro", "Run its command twice; compare the bytes"
        ),
        *(keys.UPDATE, keys.PREVIOUS_TAB, keys.PREVIOUS_FIELD),
    )

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self.panes = ("Difference", "Invariants", "Golden")
        self.pane = self.panes[0]
        self._table = Table(
            "Goldens",
            ("Name", "Of", "State", "Age", "Tier"),
            id="goldens",
            empty=_NO_HARNESS,
            optional=("Tier", "Age"),
            min_column_width=12,
        )
        self._differences = Table(
            "Beyond the tolerance, the first on top",
            ("Where", "Field", "Error", "Golden", "Observed"),
            id="differences",
            optional=("Golden", "Observed"),
            min_column_width=14,
            grows=True,
        )
        self._detail = Detail(grows=False)
        self._charts = (Chart(id="values", grows=True), Chart(id="errors", grows=True))
        self._field_steps = 0

    def make_frame(self) -> Frame:
        return Frame(
            Beside(
                Above("goldens", "detail", "differences"), Above("values", "errors")
            ),
            *(self._table, self._detail, self._differences, *self._charts),
            favoured=("detail", "errors"),
        )

    def gather(self) -> NumericInputs:
        return NumericInputs(
            self._table.key, self._differences.key, self.pane, self._field_steps
        )

    @staticmethod
    def fetch(
        context: ScreenContext, status: Status, inputs: NumericInputs
    ) -> NumericView:
        return numeric_view(context, status, inputs)

    def show(self, view: NumericView) -> None:
        self._table.set_rows(view.rows)
        self._differences.set_rows(view.differences)
        self._differences.display = bool(view.differences)
        for chart in self._charts:
            chart.display = bool(view.plots)
        for chart, plot in zip(self._charts, view.plots, strict=False):
            chart.show(plot)
        self._detail.display = bool(view.rows)
        subject = (self._table.key, self.pane)
        self._detail.show(view.detail, subject=subject, title=self.pane_tabs())

    @on(Table.Moved)
    def _follow_the_cursor(self, event: Table.Moved) -> None:
        self._field_steps = 0
        if event.table is self._table:
            self._differences.reset()

    @on(Chart.Stepped)
    def _step(self, event: Chart.Stepped) -> None:
        self._differences.action_move(event.points)

    @on(Chart.Clicked)
    def _select_clicked(self, event: Chart.Clicked) -> None:
        for row in self._differences.rows:
            if row.values()[0] == event.x:
                self._differences.select(row.key)
                self.reload()
                return

    def applies(self, action: str) -> bool:
        if action.startswith("field"):
            return self._charts[0].display
        return bool(self._table.rows)

    def action_field(self, step: int) -> None:
        self._field_steps += step
        self.reload()

    def _selected_harness_or_toast(self) -> str:
        """The selected harness's name. If there is none, the operator is told so."""
        if not self._table.rows:
            self.toast_error("There is no golden; add [numeric.NAME] to gatedeck.toml.")
        return self._table.key.removesuffix(GATE_KEY_SUFFIX)

    def action_check(self) -> None:
        name = self._selected_harness_or_toast()
        if name:
            self.launch(f"Check {name}", ["golden", "check", name], watch=False)

    def action_run_again(self) -> None:
        name = self._selected_harness_or_toast()
        if name:
            self.launch(f"Reproduce {name}", ["golden", "repro", name])

    def action_update(self) -> None:
        name = self._selected_harness_or_toast()
        if not name:
            return

        def arguments(values: FormValues) -> list[str]:
            return ["golden", "update", name, f"--reason={values['Reason']}"]

        self.launch_from_form(
            f"Update the golden of {name}",
            [FormField("Reason", hint="what changed on purpose", required=True)],
            arguments,
            message=(
                "Its command runs twice. "
                "Then the numerical diff waits for you in the Inbox."
            ),
        )

"""The Evaluation screen. All its panes take turns in the same few widgets."""

from rich.text import Text

from ...core.operations import preconditions
from ...core.operations.status import Status
from .. import keys, theme
from ..arrangement import Above, Beside
from ..context import ScreenContext
from ..dialog import FormField, FormValues
from ..links import SubjectLink
from ..live import LiveScreen
from ..text import joined, plain
from ..widgets.chart import Chart
from ..widgets.detail import Detail
from ..widgets.frame import Frame
from ..widgets.panel import FRAME_COLUMNS
from ..widgets.rows import Row
from ..widgets.table import Table
from . import calibration, notes, pairs, ranking, rungs, spend, thresholds
from .pane import EvaluationInputs, EvaluationView

_VIEW_OF_PANE = {
    "Models": rungs.view,
    "Pairs": pairs.view,
    "Calibration": calibration.view,
    "Thresholds": thresholds.view,
    "Spend": spend.view,
    "Notes": notes.view,
}
_ONE_ABOVE_ANOTHER = Above("evaluation", Beside("summary", "chart"), "detail")
_SIDE_BY_SIDE = Beside("evaluation", Above("summary", "chart", "detail"))
_WIDTH_FOR_TWO_TABLES = 150
# One has a column for each slice, and the other a forest plot.
_PANES_OF_FULL_WIDTH = ("Models", "Pairs")


def _score_arguments(values: FormValues) -> list[str]:
    scorers = [f"--scorer={name}" for name in values["Scorers"].split()]
    return ["eval", "score", values["File"], *scorers]


class EvaluationScreen(LiveScreen[EvaluationInputs, EvaluationView]):
    """The stored results of an evaluation, and the keys that make new ones."""

    KEYS = (
        keys.NEXT_TAB,
        keys.NEXT_SLICE,
        keys.worded(keys.NEXT_FIELD, "Metric", "Show the next metric"),
        keys.worded(
            keys.START, "Evaluate", "Compute every record from the predictions"
        ),
        *(keys.SCORE, keys.PREVIOUS_TAB, keys.PREVIOUS_FIELD),
    )

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self.panes = tuple(_VIEW_OF_PANE)
        self.pane = self.panes[0]
        self._table = Table("", (), id="evaluation", min_column_width=12)
        self._summary = Detail(id="summary", grows=False)
        self._chart = Chart()
        self._detail = Detail()
        self._shown_pane = self.pane
        self._slice_steps = 0
        self._metric_steps = 0

    def make_frame(self) -> Frame:
        panels = (self._table, self._summary, self._chart, self._detail)
        return Frame(_ONE_ABOVE_ANOTHER, *panels, favoured=("summary", "chart"))

    def gather(self) -> EvaluationInputs:
        return EvaluationInputs(
            pane=self.pane,
            selected_key=self._table.key,
            slice_steps=self._slice_steps,
            metric_steps=self._metric_steps,
            width=self.frame.width_of("detail") - FRAME_COLUMNS,
        )

    @staticmethod
    def fetch(
        context: ScreenContext, status: Status, inputs: EvaluationInputs
    ) -> EvaluationView:
        make_view = _VIEW_OF_PANE[inputs.pane]
        return make_view(status, inputs)

    def show(self, view: EvaluationView) -> None:
        is_wide = self.app.size.width >= _WIDTH_FOR_TWO_TABLES
        is_split = is_wide and self.pane not in _PANES_OF_FULL_WIDTH
        self.frame.parts = _SIDE_BY_SIDE if is_split else _ONE_ABOVE_ANOTHER
        table = self._table
        table.empty = view.empty
        table.optional = view.optional
        table.set_rows(view.rows, view.columns)
        table.set_title(joined(self.pane_tabs(), view.title, separator=" · "))

        summary = joined(self._warning(), view.summary)
        self._summary.display = bool(summary)
        self._summary.show(summary, subject=self.pane, title=view.summary_title)
        self._detail.display = bool(view.detail)
        if self.pane != self._shown_pane:
            self._shown_pane = self.pane
            self._detail.forget_height()
        subject = (self.pane, table.key)
        self._detail.show(view.detail, subject=subject, title=view.detail_title)
        self._chart.display = bool(view.plot and view.rows)
        if view.plot:
            self._chart.show(view.plot)

    def _warning(self) -> Text | None:
        """Why the results may mislead. The spend does not come from the results."""
        if self.status is None or self.pane == "Spend":
            return None
        results = self.status.evaluation
        warning = plain(results.warning, theme.NEEDS_YOU)
        return joined(warning, ranking.left_out_text(results))

    def go_to(self, link: SubjectLink) -> None:
        # Of all that leads here, only the spend has a target.
        self.action_show_tab(self.panes.index("Spend" if link.target else "Models"))

    def applies(self, action: str) -> bool:
        if action.startswith(("slice", "field")):
            return self.pane in ("Models", "Pairs") and bool(self._table.rows)
        if action == "start":
            return bool(self.status and self.status.evaluation.prediction_files)
        return True

    # The files behind most rows are Parquet, which the viewer cannot show.

    def enter_label(self, table: Table, row: Row) -> str:
        return "Details" if self._detail.display else super().enter_label(table, row)

    def open_row(self, table: Table, row: Row) -> None:
        if self._detail.display:
            self.frame.go_to_panel(self._detail)
        elif self._chart.display:
            self.frame.go_to_panel(self._chart)
        else:
            super().open_row(table, row)

    def action_show_tab(self, position: int) -> None:
        # The next pane has other metrics and other rows, so these do not carry over.
        self._metric_steps = 0
        self._table.reset()
        super().action_show_tab(position)

    def action_slice(self) -> None:
        self._slice_steps += 1
        self.reload()

    def action_field(self, step: int) -> None:
        self._metric_steps += step
        self.reload()

    def action_start(self) -> None:
        with self.errors_as_toasts():
            preconditions.require_predictions(self.status)
            self.launch("Compute every record", ["eval", "run"], watch=False)

    def action_score(self) -> None:
        configured = ""
        if self.status:
            configured = " ".join(self.status.config.evaluation.scorers)
        file_field = FormField(
            "File", hint="Parquet, CSV or JSONL with text and label", required=True
        )
        scorers_field = FormField(
            "Scorers",
            default=configured,
            hint="names from [evaluation.scorers], or protectai-v2",
            required=True,
        )
        self.launch_from_form(
            "Score a file",
            [file_field, scorers_field],
            _score_arguments,
            message=(
                "A paid scorer sends nothing yet: it is priced, and waits in the Inbox."
            ),
        )

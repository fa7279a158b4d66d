"""The Overview's panels and keys."""

from dataclasses import dataclass, field
from functools import partial

from rich.text import Text
from textual.geometry import Size

from ...core.base.process import command_line
from ...core.operations import preconditions
from ...core.operations.remedies import settle
from ...core.operations.status import Status, dismiss
from ...core.verify.stalls import STALL_TARGET
from ...core.workspace.attention import Attention
from .. import keys, rows
from ..acting import option_if_set
from ..arrangement import Above, Beside
from ..context import ScreenContext
from ..dialog import Dialog, FormField, FormValues
from ..fetch_cache import FetchCache
from ..links import OpenLink, SubjectLink
from ..live import LiveScreen
from ..text import labelled, paragraphs
from ..widgets.detail import Detail
from ..widgets.frame import Frame
from ..widgets.panel import FRAME_COLUMNS, FRAME_LINES
from ..widgets.rows import Row
from ..widgets.table import Table
from . import lists

_LISTS = Above("attention", "loops", "claims", "runs", "other", "problems")
_USUAL_LAYOUT = Beside(_LISTS, Above("preview", "timeline"))
_LAYOUT_FOR_SHORT_LISTS = Beside(Above(_LISTS, "timeline"), "preview")
_LOWEST_CHART = 7
_NOTHING_HERE = (
    "Nothing here yet. gatedeck reads state/quality/, verify/, refine-logs/, evals/ "
    "and logs such as results.tsv. `gatedeck init` sets a repository up, and "
    "`gatedeck demo` builds a sample."
)


@dataclass(frozen=True)
class OverviewInputs:
    """The row to preview, and the id of the list that it is in."""

    list_id: str
    row: Row | None
    # For a chart within the preview.
    chart_size: Size
    cache: FetchCache


@dataclass(frozen=True)
class OverviewView:
    """The rows of each list by its id, and the preview."""

    lists: dict[str, list[Row]]
    timeline_title: str = ""
    preview_title: str = ""
    preview: Text = field(default_factory=Text)
    previewed_key: str = ""


def _dismiss(context: ScreenContext, item: Attention, values: FormValues) -> str:
    dismiss(context.workspace, context.actor, item, values["Note"])
    return "Dismissed until its evidence changes."


def _settle(context: ScreenContext, item: Attention, _values: FormValues) -> str:
    return settle(context.workspace, context.actor, item)


def _can_resume(item: Attention) -> bool:
    is_halted = item.subject in ("loops", "inbox") and item.label == "HALTED"
    return is_halted or item.target.startswith(STALL_TARGET)


def _bare_list(title: str, id: str, *columns: str) -> Table:
    return Table(title, columns, id=id, has_header=False, min_column_width=11)


class OverviewScreen(LiveScreen[OverviewInputs, OverviewView]):
    """A list for each subject that has anything, beside a preview and the timeline."""

    KEYS = (keys.APPROVE, keys.REJECT, keys.RESUME, keys.METRICS, keys.DISMISS)

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self._cache = FetchCache()
        self._needs_you = _bare_list("Needs you", "attention", "What", "Title")
        self._preview = Detail(id="preview")
        self._timeline = _bare_list("", "timeline", "When", "Subject", "What")
        self._timeline.grows = True
        self._lists = [
            Table(
                "Loops",
                lists.LOOP_COLUMNS,
                id="loops",
                optional=("Metric", "Tries", "Baseline"),
                min_column_width=lists.TREND_WIDTH,
            ),
            Table(
                "Claims",
                rows.CLAIM_COLUMNS,
                id="claims",
                has_header=False,
                optional=("Reported", "Computed"),
                min_column_width=16,
            ),
            _bare_list("Live runs", "runs", "Run", "State", "For"),
            _bare_list("Also", "other", "What", "State"),
            _bare_list("Problems", "problems", "Where", "What"),
            self._timeline,
        ]
        self._has_data = False

    def make_frame(self) -> Frame:
        return Frame(
            _USUAL_LAYOUT,
            self._needs_you,
            self._preview,
            *self._lists,
            favoured=("preview", "attention", "problems"),
        )

    def on_mount(self) -> None:
        # Without a thread, so that the very first frame already has the data.
        if self.status:
            self.draw(OverviewView(lists.lists(self.workspace, self.status)))

    def gather(self) -> OverviewInputs:
        table = self.active_list or self._needs_you
        width = self.frame.width_of("preview") - FRAME_COLUMNS
        chart_size = Size(width, max(_LOWEST_CHART, self.app.size.height // 4))
        return OverviewInputs(table.id or "", table.current, chart_size, self._cache)

    @staticmethod
    def fetch(
        context: ScreenContext, status: Status, inputs: OverviewInputs
    ) -> OverviewView:
        # It needs much of every other screen, which the first frame must not wait for.
        from ..loops.facts import find_loop
        from .news import news
        from .previews import loop_chart, preview_of

        by_id = lists.lists(context.workspace, status)
        make_news = partial(news, status, context.last_visit)
        title, by_id["timeline"] = inputs.cache.get("news", (status,), make_news)
        if inputs.row is None:
            return OverviewView(by_id, title)
        heading, text = preview_of(
            context, status, inputs.list_id, inputs.row, inputs.chart_size.width
        )
        loop = find_loop(status, inputs.row.key) if inputs.list_id == "loops" else None
        if loop:
            draw = partial(loop_chart, context, loop, inputs.chart_size)
            chart = inputs.cache.get("chart", (loop, inputs.chart_size), draw)
            text = paragraphs(chart, text)
        return OverviewView(by_id, title, heading, text, inputs.row.key)

    def show(self, view: OverviewView) -> None:
        has_anything = any(view.lists.values())
        self._needs_you.empty = "Nothing needs you." if has_anything else _NOTHING_HERE
        self._needs_you.set_rows(view.lists["attention"])
        if self.active_list is not self._timeline:
            self._timeline.select_first()
        for table in self._lists:
            table_rows = view.lists.get(table.id or "", [])
            table.set_rows(table_rows)
            table.display = bool(table_rows)
        self._timeline.set_title(view.timeline_title)
        on_the_left = [each for name, each in view.lists.items() if name != "timeline"]
        lines = sum(len(each) + FRAME_LINES for each in on_the_left if each)
        are_short = lines < self.app.size.height // 2
        self.frame.parts = _LAYOUT_FOR_SHORT_LISTS if are_short else _USUAL_LAYOUT
        self._preview.display = has_anything
        self._preview.show(
            view.preview, subject=view.previewed_key, title=view.preview_title
        )
        if not self._has_data and has_anything:
            self._has_data = True
            # With nothing to decide, the first preview is of the first thing there is.
            filled = [each for each in (self._needs_you, *self._lists) if each.rows]
            self.frame.go_to_panel(filled[0])
            self.reload()

    # What is selected.

    def _selected_item(self) -> Attention | None:
        if self.status is None or self.active_list is not self._needs_you:
            return None
        key = self._needs_you.key
        return next((item for item in self.status.attention if item.id == key), None)

    def _selected_target(self, subject: str) -> str:
        """What the selected row links to, if that belongs to `subject`."""
        row = self.active_list.current if self.active_list else None
        if row and isinstance(row.link, SubjectLink) and row.link.subject == subject:
            return row.link.target.removeprefix(STALL_TARGET)
        return ""

    def applies(self, action: str) -> bool:
        item = self._selected_item()
        if action == "metrics":
            return bool(self._selected_target("claims"))
        if action == "resume":
            return item is not None and _can_resume(item)
        if action == "dismiss_row":
            return item is not None and item.label != "DECIDE"
        return item is not None and item.label == "DECIDE"

    # The keys.

    def open_row(self, table: Table, row: Row) -> None:
        item = self._selected_item()
        if item is None or not item.remedy:
            super().open_row(table, row)
            return
        verb = "Accept" if item.label == "CHANGED" else "Repair"
        command = command_line(item.remedy)
        dialog = Dialog(item.title, verb, command, message=item.detail)
        self.confirm_and_run(dialog, partial(_settle, self.context, item))

    def _decide(self, action: str) -> None:
        checkpoint_id = self._selected_target("inbox")
        if checkpoint_id:
            self.post_message(
                OpenLink(SubjectLink("inbox", checkpoint_id, then=action))
            )
        else:
            self.toast_error(
                "This row is no checkpoint, so there is nothing to decide."
            )

    def action_approve(self) -> None:
        self._decide("approve")

    def action_reject(self) -> None:
        self._decide("reject")

    def action_resume(self) -> None:
        item = self._selected_item()
        if item and _can_resume(item):
            link = SubjectLink(item.subject, item.target, then="resume")
            self.post_message(OpenLink(link))
        else:
            self.toast_error("This row is no halted loop or verification.")

    def action_metrics(self) -> None:
        claim_id = self._selected_target("claims")
        if claim_id:
            self.post_message(OpenLink(SubjectLink("metrics", claim_id)))
        else:
            self.toast_error("Select a claim to see its raw metrics.")

    def action_dismiss_row(self) -> None:
        item = self._selected_item()
        if item is None:
            self.toast_error("Only a row under Needs you can be dismissed.")
            return

        def command(values: FormValues) -> str:
            note = option_if_set("--note", values["Note"])
            return command_line(["dismiss", item.id, *note])

        with self.errors_as_toasts():
            preconditions.require_dismissable(item)
            dialog = Dialog(
                "Dismiss until the evidence changes",
                "Dismiss",
                command,
                message=labelled(item.label, item.title) or "",
                fields=[FormField("Note", hint="why it can be left", required=True)],
            )
            self.confirm_and_run(dialog, partial(_dismiss, self.context, item))

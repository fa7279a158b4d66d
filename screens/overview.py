"""The first screen: what needs the operator, and then everything else in brief."""

import textwrap
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.widgets import Static

from ..core.base.errors import Problem
from ..core.base.process import command_line
from ..core.base.text import one_line
from ..core.operations import preconditions
from ..core.operations.remedies import settle
from ..core.operations.status import Status, dismiss
from ..core.verify.models import Claim
from ..core.workspace.attention import Attention
from ..core.workspace.roots import Workspace
from . import rows
from .acting import option_if_set
from .context import Navigate, ScreenContext
from .dialog import Dialog, FormField, FormValues
from .live import LiveScreen
from .sizing import FRAME_LINES, SHORTEST_PANEL, TABLE_HEAD_LINES, shrink_to_fit
from .text import labelled, plain, state_text
from .widgets.table import Row, Table

# In a terminal with fewer lines than this, the notes give way to the tables.
_ROOMY_HEIGHT = 32
_MOST_NOTE_LINES = 6
_MOST_NOTE_LINES_WHEN_CRAMPED = 2
_NOTE_TITLES = {"also": "Evaluation and goldens", "news": "Last day"}
_ITEM_DETAIL_LINES = 2
_NOTHING_HERE = (
    "Nothing here yet. gatedeck reads state/quality/, verify/, refine-logs/, evals/ "
    "and logs such as results.tsv. `gatedeck init` sets a repository up, and "
    "`gatedeck demo` builds a sample."
)
_NOTHING_HERE_LINES = 3


@dataclass(frozen=True)
class OverviewView:
    """The rows of each table and the lines of each note, by the widget's id."""

    tables: dict[str, list[Row]]
    notes: dict[str, list[str]]
    workspace_is_empty: bool


def _disagreeing_then_pending_first(claim: Claim) -> tuple[bool, bool]:
    return claim.agrees is not False, claim.state != "PENDING"


def _problem_row(problem: Problem) -> Row:
    key = f"{problem.place} {problem.message}"
    return Row(key, (problem.place, problem.message), problem.path, problem.line)


def _tables(workspace: Workspace, status: Status, width: int) -> dict[str, list[Row]]:
    claims = sorted(status.tree.claims, key=_disagreeing_then_pending_first)
    return {
        "attention": [
            Row(item.id, (state_text(item.label), item.title), item.path)
            for item in status.attention
        ],
        "loops": [rows.loop_row(workspace, loop, width) for loop in status.loops],
        "claims": [rows.claim_row(workspace, claim) for claim in claims],
        "runs": [
            Row(run.id, rows.run_cells(status, run), workspace.relative(run.log))
            for run in status.live_runs
        ],
        "problems": [_problem_row(problem) for problem in status.problems],
    }


def _news(status: Status) -> list[str]:
    news = status.last_day()
    expired = status.signal_counts()["expired"]
    if expired:
        news.append(f"{expired} older signals were never acknowledged (Loops, i)")
    return news


def _evaluation_and_goldens(status: Status) -> list[str]:
    goldens = [f"{each.name} {each.check.headline}" for each in status.harnesses]
    return [*status.evaluation_lines(), *goldens]


def _wrapped(text: str, terminal: Size, most_lines: int) -> list[str]:
    width = max(10, terminal.width - 2)
    return textwrap.wrap(text, width, max_lines=most_lines, placeholder=" …")


def _note_lines(phrases: list[str], terminal: Size) -> list[str]:
    """A line for each phrase if there is room, and otherwise one short paragraph."""
    phrases = [one_line(phrase) for phrase in phrases]
    if terminal.height < _ROOMY_HEIGHT:
        return _wrapped("; ".join(phrases), terminal, _MOST_NOTE_LINES_WHEN_CRAMPED)
    if len(phrases) == 1:
        return _wrapped(phrases[0], terminal, _MOST_NOTE_LINES)
    return phrases[:_MOST_NOTE_LINES]


def _dismiss(context: ScreenContext, item: Attention, values: FormValues) -> str:
    dismiss(context.workspace, context.actor, item, values["Note"])
    return "Dismissed until its evidence changes."


def _settle(context: ScreenContext, item: Attention, _values: FormValues) -> str:
    return settle(context.workspace, context.actor, item)


def _why(item: Attention) -> str:
    """The lines under the list. The remedy comes first, since the rest may be cut."""
    if item.remedy:
        return one_line(f"Enter offers `{command_line(item.remedy)}`. {item.detail}")
    return one_line(item.detail)


class OverviewScreen(LiveScreen[Size, OverviewView]):
    """The list "Needs you", above a panel for each subject that has anything."""

    DEFAULT_CSS = "OverviewScreen #why { padding: 0 2; color: $text-muted; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Open", priority=True),
        Binding(
            "d", "dismiss_item", "Dismiss", tooltip="Dismiss until the evidence changes"
        ),
        Binding("tab", "app.focus_next", "Next panel"),
    ]

    def body(self) -> ComposeResult:
        yield Table("Needs you", ("What", "Title"), id="attention")
        yield Static(id="why")
        yield rows.loops_table()
        yield rows.claims_table()
        yield Table("Live runs", ("Run", "State", "For", "Where"), id="runs")
        yield Table("Problems", ("Where", "What"), id="problems")
        for name, title in _NOTE_TITLES.items():
            panel = Static(id=name, classes="panel")
            panel.border_title = title
            yield panel

    def on_mount(self) -> None:
        # Without a thread, so that the very first frame already has the data.
        if self.status:
            self.show(self.fetch(self.context, self.status, self.gather()))

    def gather(self) -> Size:
        """The terminal's size, which is all that the view depends on."""
        return self.app.size

    @staticmethod
    def fetch(context: ScreenContext, status: Status, inputs: Size) -> OverviewView:
        terminal = inputs
        tables = _tables(context.workspace, status, terminal.width)
        notes = {"also": [], "news": _note_lines(_news(status), terminal)}
        if terminal.height >= _ROOMY_HEIGHT:
            notes["also"] = _note_lines(_evaluation_and_goldens(status), terminal)
        has_anything = (
            any(tables.values())
            or any(notes.values())
            or status.checkpoints
            or status.evaluation_lines()
        )
        return OverviewView(tables, notes, workspace_is_empty=not has_anything)

    def show(self, view: OverviewView) -> None:
        needs_you = self.query_one("#attention", Table)
        needs_you.empty = "Nothing needs you."
        if view.workspace_is_empty:
            needs_you.empty = _NOTHING_HERE
        for name, table_rows in view.tables.items():
            table = self.query_one(f"#{name}", Table)
            table.set_rows(table_rows)
            table.display = bool(table_rows) or table is needs_you

        item = self._selected_item()
        lines_taken = 0
        if item:
            self._show_text("why", _why(item), height=_ITEM_DETAIL_LINES)
            lines_taken += _ITEM_DETAIL_LINES
        else:
            self._show_text("why", "", height=0)
        for name, lines in view.notes.items():
            # A note that is on display takes one more line for its title.
            height = len(lines) + 1 if lines else 0
            self._show_text(name, "\n".join(lines), height)
            lines_taken += height
        self._share_height(view, self.app.size.height - FRAME_LINES - lines_taken)

    def _show_text(self, widget_id: str, text: str, height: int) -> None:
        widget = self.query_one(f"#{widget_id}", Static)
        widget.update(plain(text))
        widget.display = height > 0
        widget.styles.height = height

    def _share_height(self, view: OverviewView, room: int) -> None:
        """Give each table a line for every row. If they do not fit, cut the longest."""
        tables = [table for table in self.query(Table) if table.display]
        extra_lines = TABLE_HEAD_LINES
        if view.workspace_is_empty:
            extra_lines += _NOTHING_HERE_LINES
        wanted = [len(table.rows) + extra_lines for table in tables]
        heights = shrink_to_fit(wanted, room, SHORTEST_PANEL)
        for table, height in zip(tables, heights, strict=True):
            table.styles.height = height

    def _selected_item(self) -> Attention | None:
        if self.status is None:
            return None
        key = self.query_one("#attention", Table).key
        return next((item for item in self.status.attention if item.id == key), None)

    @on(Table.Chosen)
    def action_open(self) -> None:
        table = self.focused
        if not isinstance(table, Table) or table.current is None:
            return
        if table.id == "attention":
            item = self._selected_item()
            if item and item.remedy:
                self._offer_remedy(item)
            elif item:
                self.post_message(Navigate(item.subject, item.target))
        elif table.id == "problems":
            place, message = table.current.cells
            self.toast(f"{place}: {message}")
        else:
            # Each of the other tables has the name of its subject's tab as its id.
            self.post_message(Navigate(table.id or "", table.key))

    def _offer_remedy(self, item: Attention) -> None:
        verb = "Accept" if item.label == "CHANGED" else "Repair"
        dialog = Dialog(
            item.title, verb, command_line(item.remedy), message=item.detail
        )
        self.confirm_and_run(dialog, partial(_settle, self.context, item))

    def action_dismiss_item(self) -> None:
        item = self._selected_item()
        if item is None:
            self.toast_error("Nothing to dismiss.")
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

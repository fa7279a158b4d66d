"""The first screen: what needs the operator, and then everything else in brief."""

import textwrap
from dataclasses import dataclass
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from ..core.base.process import command_line
from ..core.base.text import one_line
from ..core.operations.status import Status
from ..core.workspace import attention
from ..core.workspace.attention import Attention
from . import rows
from .dialog import Dialog, FormField, FormValues
from .live import LiveScreen, Navigate, flag
from .text import labelled, plain, word
from .widgets.table import Row, Table, fit

_ROOMY = 32  # lines
_NOTHING_HERE = (
    "Nothing here yet. gatedeck reads state/quality/, verify/, refine-logs/, evals/ and results.tsv. "
    "`gatedeck init` sets a repository up, and `gatedeck demo` builds a sample."
)


@dataclass(frozen=True)
class _View:
    status: Status
    tables: dict[str, list[Row]]
    notes: dict[str, str]


class OverviewScreen(LiveScreen[_View]):
    DEFAULT_CSS = """
    OverviewScreen #why { padding: 0 2; color: $text-muted; }
    """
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
        yield rows.loops_table("Loops")
        yield rows.claims_table("Claims")
        yield Table("Live runs", ("Run", "State", "For", "Where"), id="runs")
        yield Table("Problems", ("Where", "What"), id="problems")
        for name, title in (("also", "Evaluation and goldens"), ("news", "Last day")):
            panel = Static(id=name, classes="panel")
            panel.border_title = title
            yield panel

    def on_mount(self) -> None:
        if self.status:
            self.show(self.fetch(self.status))

    def fetch(self, status: Status) -> _View:
        claims = sorted(
            status.tree.claims,
            key=lambda claim: (claim.agrees is not False, claim.state != "PENDING"),
        )
        tables = {
            "attention": [
                Row(item.id, (word(item.label), item.title), item.path)
                for item in status.attention
            ],
            "loops": [
                rows.loop_row(self.workspace, loop, self.app.size.width)
                for loop in status.loops
            ],
            "claims": [rows.claim_row(self.workspace, claim) for claim in claims],
            "runs": [
                Row(r.id, rows.run_cells(status, r), self.workspace.relative(r.log))
                for r in status.runs
                if r.live
            ],
            "problems": [
                Row(f"{p.place} {p.message}", (p.place, p.message), p.path, p.line)
                for p in status.problems
            ],
        }
        news = status.last_day()
        if expired := status.signal_counts()["expired"]:
            news.append(f"{expired} older signals were never acknowledged (Loops, i)")
        goldens = [
            f"{harness.name} {harness.check.headline}" for harness in status.harnesses
        ]
        roomy = self.app.size.height >= _ROOMY
        notes = {"also": [*status.evaluation_lines(), *goldens] * roomy, "news": news}
        return _View(
            status,
            tables,
            {
                name: ("\n" if roomy else "; ").join(map(one_line, lines))
                for name, lines in notes.items()
            },
        )

    def show(self, view: _View) -> None:
        needs_you = self.query_one("#attention", Table)
        status = view.status
        found = (
            any(view.notes.values())
            or any(view.tables.values())
            or status.checkpoints
            or status.evaluation_lines()
        )
        needs_you.empty = "Nothing needs you." if found else _NOTHING_HERE
        for name, table_rows in view.tables.items():
            table = self.query_one(f"#{name}", Table)
            table.set_rows(table_rows)
            table.display = bool(table_rows) or table is needs_you
        item = self._selected()
        self.query_one("#why", Static).update(
            plain(one_line(item.detail) if item else "")
        )
        self._share_height(view, bool(item), bool(found))

    def _share_height(self, view: _View, has_detail: bool, found: bool) -> None:
        """Every panel gets the lines it needs; when they do not fit, the longest give way."""
        width, room = self.app.size
        fixed = {"#why": 2 * has_detail}
        for name, text in view.notes.items():
            most = 2 if room < _ROOMY else 6
            lines = (
                textwrap.wrap(
                    text, max(10, width - 2), max_lines=most, placeholder=" …"
                )
                if "\n" not in text
                else []
            )
            lines = lines or text.splitlines()[:most]
            self.query_one(f"#{name}", Static).update(plain("\n".join(lines)))
            fixed[f"#{name}"] = len(lines) + bool(lines)
        for selector, height in fixed.items():
            self.query_one(selector).display = bool(height)
            self.query_one(selector).styles.height = height
        tables = [table for table in self.query(Table) if table.display]
        wanted = [
            len(view.tables[table.id or ""]) + 2 + 3 * (not found) for table in tables
        ]
        for table, height in zip(
            tables, fit(wanted, room - 2 - sum(fixed.values()), 3), strict=True
        ):
            table.styles.height = height

    def _selected(self) -> Attention | None:
        key = self.query_one("#attention", Table).key
        return next(
            (
                item
                for item in (self.status.attention if self.status else ())
                if item.id == key
            ),
            None,
        )

    @on(Table.Chosen)
    def action_open(self) -> None:
        table, item = self.focused, self._selected()
        if not isinstance(table, Table) or not table.current:
            return
        if table.id == "problems":
            self.toast(": ".join(map(str, table.current.cells)))
        elif table.id != "attention":
            self.post_message(Navigate(table.id or "", table.key))
        elif item:
            self.post_message(Navigate(item.subject, item.target))

    def action_dismiss_item(self) -> None:
        item = self._selected()
        if item is None or item.subject == "inbox":
            self.toast(
                "A checkpoint blocks work, so it must be answered: press Enter."
                if item
                else "Nothing to dismiss.",
                bad=True,
            )
            return

        def dismiss(values: FormValues) -> str:
            attention.dismiss(self.workspace, self.actor, item, values["Note"])
            return "Dismissed until its evidence changes."

        dialog = Dialog(
            "Dismiss until the evidence changes",
            "Dismiss",
            lambda values: command_line(
                ["dismiss", item.id, *flag("--note", values["Note"])]
            ),
            message=labelled(item.label, item.title) or "",
            fields=[FormField("Note", hint="why it can be left", required=True)],
            form=True,
        )
        self.confirm(dialog, dismiss)

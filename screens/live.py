"""What every screen shares: reloading in a worker, and running actions."""

import os
import shlex
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from textual import on
from textual.app import App, ComposeResult, SuspendNotSupported
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Footer, Input, Static

from ..core.base.errors import GatedeckError
from ..core.base.process import command_line
from ..core.base.text import one_line, printable
from ..core.operations.export import export
from ..core.operations.runs import launch
from ..core.operations.status import Status
from ..core.workspace.actor import Actor
from ..core.workspace.roots import Workspace
from ..store.index import Index
from .dialog import Dialog, FormField, FormValues
from .tabs import top_bar
from .widgets.detail import Detail
from .widgets.filter import Filter
from .widgets.table import Table

View = TypeVar("View")
BACK = Binding("escape", "back", "Back")
FILTER = Binding("slash", "filter", "Filter")
NEXT_TAB = Binding("right_square_bracket", "tab(1)", "Tab", tooltip="Next tab")
PREVIOUS_TAB = Binding("left_square_bracket", "tab(-1)", "Previous tab", show=False)


@dataclass(frozen=True)
class ScreenContext:
    workspace: Workspace
    actor: Actor
    index: Index

    @property
    def read_only(self) -> bool:
        return self.actor.read_only


@dataclass
class Navigate(Message):
    subject: str
    target: str = ""


class Rescan(Message):
    """An action has changed files, so look now."""


class LiveScreen(Screen[None], Generic[View]):
    """`fetch` runs in a worker and makes a view; `show` puts it on screen. Both rerun when the index changes."""

    app: App[None]  # pyright: ignore[reportIncompatibleMethodOverride]
    AUTO_FOCUS = "Table"
    PANES: ClassVar[Sequence[str]] = ("",)
    DEFAULT_CSS = "LiveScreen #top { dock: top; height: 1; background: $panel; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "copy", "Copy the row or pane", show=False),
        Binding("e", "edit", "Open the row's file in $EDITOR", show=False),
        Binding("E", "export", "Export the table to CSV or JSON", show=False),
        Binding("escape", "back", "Back", show=False),
    ]

    def __init__(self, context: ScreenContext) -> None:
        super().__init__()
        self.context = context
        self.workspace = context.workspace
        self.actor = context.actor
        self.database = context.index.database
        self.pane = self.PANES[0]
        self._fetching = self._again = False

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def fetch(self, status: Status) -> View:
        raise NotImplementedError

    def show(self, view: View) -> None:
        raise NotImplementedError

    @property
    def status(self) -> Status | None:
        return self.context.index.status

    def compose(self) -> ComposeResult:
        yield Static(id="top")
        yield from self.body()
        yield Footer(compact=True, show_command_palette=False)

    def go_to(self, subject: str, target: str) -> None:
        """Select what another screen pointed at."""
        if target:
            self.query(Table).first().select(target)
        self.reload()

    def on_screen_resume(self) -> None:
        self.reload()

    def on_resize(self) -> None:
        self.reload()

    def _can_draw(self) -> bool:
        """A screen that is closing loses its widgets before it is detached."""
        return self.is_mounted and self.is_attached and bool(self.query("#top"))

    @on(Table.Moved)
    @on(Input.Changed, "Filter")
    def reload(self) -> None:
        """One fetch at a time; changes that arrive meanwhile merge into one more."""
        if not self._can_draw():
            return
        self.query_one("#top", Static).update(
            top_bar(
                self.context.index, self.actor, self.app.current_mode, self.size.width
            ),
            layout=False,
        )
        status, self._again = self.status, self._fetching
        if status and not self._fetching:
            self._fetching = True
            self.run_worker(
                lambda: self.post_message(self.Fetched(self.fetch(status))), thread=True
            )

    @dataclass
    class Fetched(Message, bubble=False):
        view: object

    @on(Fetched)
    def _fetched(self, message: Fetched) -> None:
        self._fetching = False
        if self._can_draw():
            self.show(message.view)  # pyright: ignore[reportArgumentType]
            if self._again:
                self.reload()

    def toast(self, message: str, *, bad: bool = False) -> None:
        self.notify(
            printable(message),
            severity="error" if bad else "information",
            markup=False,
            timeout=8 if bad else 3,
        )

    def act(
        self, action: Callable[[], str], then: Callable[[], object] = lambda: None
    ) -> None:
        """Run a core action in a worker, and show what it says or why it refused."""
        app = self.app

        def work() -> None:
            try:
                self.toast(action())
                app.call_later(then)
            except GatedeckError as error:
                self.toast(str(error).replace(f"{self.workspace.root}/", ""), bad=True)
            app.post_message(Rescan())

        app.run_worker(work, thread=True)

    def confirm(
        self,
        dialog: Dialog,
        action: Callable[[FormValues], str],
        then: Callable[[], object] = lambda: None,
    ) -> None:
        if self.context.read_only:
            self.toast(
                "Read-only mode: actions are off. Start gatedeck without --read-only.",
                bad=True,
            )
            return

        def answered(values: FormValues | None) -> None:
            if values is not None:
                self.act(lambda: action(values), then)

        self.app.push_screen(dialog, answered)

    def launch(
        self,
        title: str,
        arguments: Callable[[FormValues], list[str]],
        *,
        message: str = "",
        fields: Sequence[FormField] = (),
        watch: bool = True,
    ) -> None:
        """Long work is the equivalent gatedeck command, detached."""
        started: list[str] = []

        def start(values: FormValues) -> str:
            started.append(launch(self.workspace, self.actor, arguments(values)).id)
            return f"Started as run {started[0]}"

        def follow() -> None:
            from .runs import RunScreen

            if watch and self.is_current:
                self.app.push_screen(RunScreen(self.context, started[0]))

        dialog = Dialog(
            title,
            "Start",
            lambda v: command_line(arguments(v)),
            message=message,
            fields=fields,
            form=bool(fields),
        )
        self.confirm(dialog, start, follow)

    def action_back(self) -> None:
        if len(self.app.screen_stack) > 1:
            self.app.pop_screen()
        elif self.app.current_mode != "overview":
            self.post_message(Navigate("overview"))

    def action_filter(self) -> None:
        self.query_one(Filter).open()

    def action_tab(self, step: int) -> None:
        self.pane = self.PANES[(self.PANES.index(self.pane) + step) % len(self.PANES)]
        self.reload()

    def _table(self) -> Table | None:
        return (
            self.focused
            if isinstance(self.focused, Table)
            else next(iter(self.query(Table)), None)
        )

    def action_copy(self) -> None:
        table = self._table()
        if isinstance(self.focused, Detail):
            self.copy(self.focused.text)
        elif table and table.current:
            self.copy(
                "\t".join(
                    "" if value is None else str(value)
                    for value in table.current.values()
                )
            )

    def copy(self, text: str) -> None:
        self.app.copy_to_clipboard(printable(text))
        self.toast(f"Copied: {one_line(text, 200)}")

    def file_behind(self) -> tuple[str, int | None]:
        row = table.current if (table := self._table()) else None
        return (row.path, row.line) if row else ("", None)

    def action_edit(self) -> None:
        path, line = self.file_behind()
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
        if self.context.read_only or not path or not editor:
            why = (
                "Read-only mode: editing is off."
                if self.context.read_only
                else "Set $EDITOR first."
            )
            self.toast(why if path else "There is no file behind this row.", bad=True)
            return
        try:
            command = shlex.split(editor)
            takes_line = line and Path(command[0]).name in (
                "vi",
                "vim",
                "nvim",
                "nano",
                "emacs",
                "micro",
                "kak",
            )
            with self.app.suspend():
                subprocess.run(
                    [
                        *command,
                        *([f"+{line}"] if takes_line else []),
                        self.workspace.root / path,
                    ],
                    check=False,
                )
        except (OSError, ValueError, IndexError, SuspendNotSupported) as error:
            self.toast(f"The editor could not be started: {error}", bad=True)

    def action_export(self) -> None:
        table = self._table()
        if table is None or not table.rows:
            self.toast("There is no table here to export.", bad=True)
            return

        def write(values: FormValues) -> str:
            rows = [row.values() for row in table.all_rows()]
            export(self.actor, Path(values["File"]).expanduser(), table.columns, rows)
            return f"Wrote {len(rows):,} rows to {values['File']}"

        field = FormField(
            "File", f"~/gatedeck-{table.id}.csv", "ends in .csv or .json", required=True
        )
        self.confirm(
            Dialog(
                "Export this table", "Export", lambda _: "", fields=[field], form=True
            ),
            write,
        )


def flag(name: str, value: str) -> list[str]:
    """An option for a command line, left out when its field is empty."""
    return [name, value] if value else []

"""The keys that work on any table: copy a row, edit its file, and export the rows."""

import os
import shlex
import subprocess
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar, NamedTuple

from textual.app import SuspendNotSupported
from textual.binding import Binding, BindingType

from ..core.base.text import one_line, printable
from ..core.operations.export import export
from ..core.workspace.actor import Actor
from .acting import ActingScreen
from .dialog import Dialog, FormField, FormValues
from .widgets.detail import Detail
from .widgets.table import Row, Table

# These open a file at line N when given `+N`. Others would take that for a file name.
_EDITORS_THAT_TAKE_A_LINE = ("vi", "vim", "nvim", "nano", "emacs", "micro", "kak")


class FileToEdit(NamedTuple):
    """A path within the workspace, and the line to open it at."""

    path: str
    line: int | None = None


def _editor_command(editor: str, path: Path, line: int | None) -> list[str]:
    command = shlex.split(editor)
    if line and Path(command[0]).name in _EDITORS_THAT_TAKE_A_LINE:
        command.append(f"+{line}")
    return [*command, str(path)]


def _export_rows(
    actor: Actor,
    file_name: str,
    columns: Sequence[str],
    rows: Sequence[Row],
    load_all_rows: Callable[[], Sequence[Row]] | None,
) -> str:
    """Write a table's `rows` to a file; or, if it shows only some, all of them."""
    if load_all_rows:
        rows = load_all_rows()
    values = [row.values() for row in rows]
    export(actor, Path(file_name).expanduser(), columns, values)
    return f"Wrote {len(rows):,} rows to {file_name}"


class TableToolsScreen(ActingScreen):
    """A screen whose tables can be copied from, opened in an editor and exported."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "copy", "Copy the row or pane", show=False),
        Binding("e", "edit", "Open the row's file in $EDITOR", show=False),
        Binding("E", "export", "Export the table to CSV or JSON", show=False),
    ]

    def _active_table(self) -> Table | None:
        """The table that has the focus, or else the first on the screen."""
        if isinstance(self.focused, Table):
            return self.focused
        return next(iter(self.query(Table)), None)

    def _active_row(self) -> Row | None:
        table = self._active_table()
        return table.current if table else None

    def copy_to_clipboard(self, text: str) -> None:
        self.app.copy_to_clipboard(printable(text))
        self.toast(f"Copied: {one_line(text, 200)}")

    def action_copy(self) -> None:
        row = self._active_row()
        if isinstance(self.focused, Detail):
            self.copy_to_clipboard(self.focused.text)
        elif row:
            cells = ["" if value is None else str(value) for value in row.values()]
            self.copy_to_clipboard("\t".join(cells))

    def file_to_edit(self) -> FileToEdit | None:
        """The file that `e` opens: by default, the one behind the selected row."""
        row = self._active_row()
        if row is None or not row.path:
            return None
        return FileToEdit(row.path, row.line)

    def action_edit(self) -> None:
        file = self.file_to_edit()
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
        if file is None:
            self.toast_error("There is no file behind this row.")
        elif self.actor.read_only:
            self.toast_error("Read-only mode: editing is off.")
        elif not editor:
            self.toast_error("Set $EDITOR first.")
        else:
            self._run_editor(editor, file)

    def _run_editor(self, editor: str, file: FileToEdit) -> None:
        path = self.workspace.root / file.path
        try:
            command = _editor_command(editor, path, file.line)
            with self.app.suspend():
                subprocess.run(command, check=False)
        # An $EDITOR with an open quote is a ValueError, and a blank one an IndexError.
        except (OSError, ValueError, IndexError, SuspendNotSupported) as error:
            self.toast_error(f"The editor could not be started: {error}")

    def action_export(self) -> None:
        table = self._active_table()
        if table is None or not table.rows:
            self.toast_error("There is no table here to export.")
            return
        file_field = FormField(
            "File",
            default=f"~/gatedeck-{table.id}.csv",
            hint="ends in .csv or .json",
            required=True,
        )
        dialog = Dialog("Export this table", "Export", fields=[file_field])
        self.confirm(dialog, partial(self._export, table))

    def _export(self, table: Table, values: FormValues) -> None:
        write = partial(
            _export_rows,
            self.actor,
            values["File"],
            table.columns,
            table.rows,
            table.load_all_rows,
        )
        self.run_operation(write, self.toast)

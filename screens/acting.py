"""How a screen acts: it asks for confirmation, runs an operation, and reports back."""

import asyncio
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from textual.app import App
from textual.screen import Screen

from ..core.base.errors import GatedeckError
from ..core.base.process import command_line
from ..core.base.text import printable
from ..core.operations import runs
from ..core.operations.preconditions import RefusedWithRemedy, Remedy
from ..core.runs.models import Run
from .context import Rescan, ScreenContext, WatchRun
from .dialog import Dialog, FormField, FormValues

ResultT = TypeVar("ResultT")

_TOAST_SECONDS = 3
_ERROR_TOAST_SECONDS = 8
# A refusal's cause, completed with the key that cures it.
_WITH_KEY_FOR: dict[Remedy, str] = {
    "answer-checkpoint": "{cause}: a approves, and x rejects.",
    "lift-halt": "{cause}; r lifts the halt.",
    "score-rows": "{cause}. p scores a file.",
    "start-verification": "{cause}; s starts one.",
}


def option_if_set(name: str, value: str) -> list[str]:
    """An option and its value for a command line, or nothing if the value is empty."""
    return [name, value] if value else []


class ActingScreen(Screen[None]):
    """A screen from which the operator can change the workspace."""

    app: App[None]  # pyright: ignore[reportIncompatibleMethodOverride]

    def __init__(self, context: ScreenContext) -> None:
        super().__init__()
        self.context = context
        self.workspace = context.workspace
        self.actor = context.actor

    # Telling the operator.

    def toast(self, message: str) -> None:
        """Show a message in a corner for a moment."""
        self.notify(printable(message), markup=False, timeout=_TOAST_SECONDS)

    def toast_error(self, message: str) -> None:
        """As `toast`, but in red and for longer."""
        self.notify(
            printable(message),
            severity="error",
            markup=False,
            timeout=_ERROR_TOAST_SECONDS,
        )

    @contextmanager
    def errors_as_toasts(self) -> Generator[None]:
        """End the block at a `GatedeckError`, and show it. Any other error is a bug."""
        try:
            yield
        except RefusedWithRemedy as refusal:
            self.toast_error(_WITH_KEY_FOR[refusal.remedy].format(cause=refusal))
        except GatedeckError as error:
            self.toast_error(str(error).replace(f"{self.workspace.root}/", ""))

    # Confirming and running an operation.

    def confirm(self, dialog: Dialog, on_accept: Callable[[FormValues], None]) -> None:
        """Open a dialog, and call `on_accept` with its fields unless it is cancelled.

        `on_accept` runs on the UI thread, so it may read the screen.
        """
        if self.actor.read_only:
            self.toast_error(
                "Read-only mode: actions are off. Start gatedeck without --read-only."
            )
            return

        def on_close(values: FormValues | None) -> None:
            if values is not None:
                with self.errors_as_toasts():
                    on_accept(values)

        self.open_dialog(dialog, on_close)

    def open_dialog(
        self, dialog: Dialog, on_close: Callable[[FormValues | None], None]
    ) -> None:
        """Open a dialog even in read-only mode. It names the workspace."""
        dialog.workspace_name = self.workspace.root.name
        self.app.push_screen(dialog, on_close)

    def run_operation(
        self, operation: Callable[[], ResultT], on_done: Callable[[ResultT], None]
    ) -> None:
        """Run `operation` in a thread, and then `on_done` on the UI thread.

        `operation` must hold plain values only, and no screen or widget. If it refuses,
        the reason is shown and `on_done` is not called.
        """

        async def run_and_report() -> None:
            with self.errors_as_toasts():
                result = await asyncio.to_thread(operation)
                on_done(result)
            self.app.post_message(Rescan())

        # The app owns the worker, so that leaving this screen does not cancel it.
        self.app.run_worker(run_and_report())

    def confirm_and_run(
        self, dialog: Dialog, operation: Callable[[FormValues], str]
    ) -> None:
        """Confirm, run `operation` in a thread, and show the message it returns."""

        def on_accept(values: FormValues) -> None:
            self.run_operation(partial(operation, values), self.toast)

        self.confirm(dialog, on_accept)

    # Long work is the equivalent gatedeck command, started as a detached run.

    def launch(
        self, title: str, arguments: list[str], *, message: str = "", watch: bool = True
    ) -> None:
        """Confirm a gatedeck command and start it. With `watch`, open its log."""
        dialog = Dialog(title, "Start", command_line(arguments), message=message)
        self.confirm(dialog, lambda _values: self._start_run(arguments, watch=watch))

    def launch_from_form(
        self,
        title: str,
        fields: Sequence[FormField],
        make_arguments: Callable[[FormValues], list[str]],
        *,
        message: str = "",
        watch: Callable[[], None] | None = None,
    ) -> None:
        """As `launch`, for a command whose arguments the operator fills in.

        `watch` shows the work, in place of its log.
        """

        def command(values: FormValues) -> str:
            return command_line(make_arguments(values))

        def on_accept(values: FormValues) -> None:
            self._start_run(make_arguments(values), watch=watch is None)
            if watch:
                watch()

        dialog = Dialog(title, "Start", command, message=message, fields=fields)
        self.confirm(dialog, on_accept)

    def _start_run(self, arguments: list[str], *, watch: bool) -> None:
        start = partial(runs.launch, self.workspace, self.actor, arguments)
        self.start_and_watch(start, watch=watch)

    def start_and_watch(self, start: Callable[[], Run], *, watch: bool = True) -> None:
        """Start a run in a thread. With `watch`, open its log."""

        def on_started(run: Run) -> None:
            self.toast(f"Started as run {run.id}")
            # The operator may have moved to another screen while the run started.
            if watch and self.is_current:
                self.app.post_message(WatchRun(since=run.record.created_at))

        self.run_operation(start, on_started)

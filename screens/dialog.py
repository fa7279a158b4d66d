"""The dialog that confirms every action.

Typing never decides. Only Ctrl+Y or a click confirms, so no run of printable keys,
Space, Tab and Enter can, and no paste.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Label, Static

from ..core.base.text import one_line, printable
from . import theme
from .text import plain

# What was typed into a dialog, by the name of the field.
FormValues = Mapping[str, str]


@dataclass(frozen=True)
class FormField:
    """A line of a dialog that the operator can type into."""

    # Its label, and its key in `FormValues`.
    name: str
    default: str = ""
    # Shown while the field is empty.
    hint: str = ""
    required: bool = False


class _ClickOnlyButton(Button, can_focus=False):
    """A button that Tab cannot reach, so that Enter cannot press it."""


class Dialog(ModalScreen[FormValues | None]):
    """Asks for confirmation. Its result is the fields' values, or None if cancelled.

    It shows the `command` that does the same from a shell. If that is a function of
    the fields, the line follows the typing.
    """

    AUTO_FOCUS = "Input"
    DEFAULT_CSS = """
    Dialog > Vertical {
        width: 100;
        max-width: 100%;
        height: auto;
        max-height: 100%;
        padding: 0 1;
        border: round $warning;
        border-title-style: bold;
        background: $surface;
    }
    Dialog #workspace { margin-bottom: 1; }
    Dialog #message { height: auto; max-height: 40vh; margin-bottom: 1; }
    Dialog Horizontal { height: 1; }
    Dialog Label { text-style: bold; }
    Dialog Input { width: 1fr; background: $foreground 10%; }
    Dialog Input:focus { background: $primary 25%; }
    Dialog #command { margin-top: 1; max-height: 20vh; }
    Dialog #buttons { align-horizontal: right; }
    Dialog Button { margin-left: 1; min-width: 0; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "cancel", "Cancel"),
        Binding("ctrl+y", "accept", "Confirm", priority=True),
        Binding("up", "app.focus_previous", "Previous field"),
        Binding("down", "app.focus_next", "Next field"),
        Binding("pagedown", "read_on(1)", "Scroll the message down", priority=True),
        Binding("pageup", "read_on(-1)", "Scroll the message up", priority=True),
    ]

    def __init__(
        self,
        title: str,
        verb: str,
        command: str | Callable[[FormValues], str] = "",
        *,
        message: Text | str = "",
        fields: Sequence[FormField] = (),
    ) -> None:
        super().__init__()
        # Set by whoever opens the dialog.
        self.workspace_name = ""
        self._heading = title
        self._verb = verb
        self._command = command
        self._message = plain(message) if isinstance(message, str) else message
        self._inputs = {
            field: Input(printable(field.default), placeholder=field.hint, compact=True)
            for field in fields
        }

    def compose(self) -> ComposeResult:
        label_width = max((len(field.name) for field in self._inputs), default=0) + 2
        name = plain(one_line(self.workspace_name), theme.STRONG)
        with Vertical() as frame:
            frame.border_title = plain(one_line(self._heading))
            yield Static(Text.assemble(("In ", theme.MUTED), name), id="workspace")
            if self._message:
                with VerticalScroll(id="message", can_focus=False):
                    yield Static(self._message)
            for field, entry in self._inputs.items():
                with Horizontal():
                    yield Label(plain(field.name.ljust(label_width)))
                    yield entry
            yield Static(id="command")
            yield Static(id="hint")
            with Horizontal(id="buttons"):
                yield _ClickOnlyButton("Esc Cancel", id="cancel", compact=True)
                label = plain(f"Ctrl+Y {self._verb}")
                yield _ClickOnlyButton(label, "warning", id="accept", compact=True)

    def on_mount(self) -> None:
        self._show_command()

    def _values(self) -> FormValues:
        return {
            field.name: entry.value.strip() for field, entry in self._inputs.items()
        }

    def _show_hint(self, hint: str, style: str) -> None:
        self.query_one("#hint", Static).update(plain(hint, style))

    @on(Input.Changed)
    def _show_command(self) -> None:
        command = self._command
        if callable(command):
            command = command(self._values())
        line = f"$ {command}" if command else ""
        self.query_one("#command", Static).update(plain(line, theme.MUTED))

    def key_enter(self) -> None:
        """Go on to the next field. After the last, say what does confirm."""
        entries = list(self._inputs.values())
        if self.focused in entries[:-1]:
            self.focus_next()
        else:
            self._show_hint("Enter decides nothing. Ctrl+Y confirms.", theme.NEEDS_YOU)

    def action_read_on(self, direction: int) -> None:
        for message in self.query("#message"):
            message.scroll_relative(y=direction * message.size.height, animate=False)

    @on(Button.Pressed, "#cancel")
    def action_cancel(self) -> None:
        self.dismiss(None)

    @on(Button.Pressed, "#accept")
    def action_accept(self) -> None:
        values = self._values()
        for field, entry in self._inputs.items():
            if field.required and not values[field.name]:
                self._show_hint(f"{field.name} is needed", theme.BAD)
                self.set_focus(entry)
                return
        self.dismiss(values)

"""The one confirmation: it shows the command, and Enter alone cancels."""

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

from ..core.base.text import printable
from .text import plain

FormValues = Mapping[str, str]


@dataclass(frozen=True)
class FormField:
    name: str
    default: str = ""
    hint: str = ""
    required: bool = False


class Dialog(ModalScreen[FormValues | None]):
    """A form starts in its first field. A decision (`form` off) starts on Cancel, and Enter leads back there."""

    AUTO_FOCUS = ""
    DEFAULT_CSS = """
    Dialog > Vertical { width: 100; max-width: 96%; height: auto; max-height: 100%; padding: 0 1;
        border: round $primary; border-title-style: bold; background: $surface; }
    Dialog #message { height: auto; max-height: 40vh; }
    Dialog Horizontal { height: 1; }
    Dialog Label { width: 18; text-style: bold; }
    Dialog Input { width: 1fr; background: $foreground 10%; }
    Dialog #command { margin: 1 0; color: $text-accent; max-height: 6; }
    Dialog #buttons { align-horizontal: right; }
    Dialog Button { margin-left: 2; }
    Dialog #hint { width: 1fr; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,n", "cancel", "Cancel"),
        Binding("y", "accept", "Confirm"),
        Binding("up,left", "app.focus_previous", "Previous", show=False),
        Binding("down,right", "app.focus_next", "Next", show=False),
    ]

    def __init__(
        self,
        title: str,
        verb: str,
        command: Callable[[FormValues], str],
        *,
        message: Text | str = "",
        fields: Sequence[FormField] = (),
        form: bool = False,
    ) -> None:
        super().__init__()
        self._heading, self._verb, self._command = title, verb, command
        self._message = plain(message) if isinstance(message, str) else message
        self._fields, self._form, self._fault = fields, form, ""
        self._inputs = [
            Input(printable(field.default), placeholder=field.hint, compact=True)
            for field in fields
        ]

    def compose(self) -> ComposeResult:
        with Vertical() as frame:
            frame.border_title = plain(self._heading)
            if self._message:
                with VerticalScroll(id="message", can_focus=False):
                    yield Static(self._message)
            for field, entry in zip(self._fields, self._inputs, strict=True):
                with Horizontal():
                    yield Label(plain(field.name))
                    yield entry
            yield Static(id="command")
            with Horizontal(id="buttons"):
                yield Static(id="hint")
                yield Button("Cancel (Esc)", id="cancel", compact=True)
                yield Button(
                    plain(f"{self._verb} (y)"),
                    id="accept",
                    variant="primary",
                    compact=True,
                )

    def on_mount(self) -> None:
        self._show_command()
        self.set_focus(
            self._inputs[0]
            if self._form and self._inputs
            else self.query_one("#cancel")
        )

    def on_descendant_focus(self) -> None:
        """In a field, y is a letter, so the button does not offer it."""
        typing = isinstance(self.focused, Input)
        hint = self._fault or (
            "Enter leaves the field"
            if typing
            else "Tab edits the fields"
            if self._fields
            else ""
        )
        self.query_one("#hint", Static).update(
            Text(hint, "red" if self._fault else "dim")
        )
        self.query_one("#accept", Button).label = plain(
            self._verb if typing else f"{self._verb} (y)"
        )
        self._fault = ""

    def _values(self) -> FormValues:
        return {
            field.name: entry.value.strip()
            for field, entry in zip(self._fields, self._inputs, strict=True)
        }

    @on(Input.Changed)
    def _show_command(self) -> None:
        command = self._command(self._values())
        self.query_one("#command", Static).update(
            plain(f"$ {command}" if command else "")
        )

    @on(Input.Submitted)
    def _next_field(self, event: Input.Submitted) -> None:
        following = self._inputs[self._inputs.index(event.input) + 1 :]
        self.set_focus(
            following[0]
            if following
            else self.query_one("#accept" if self._form else "#cancel")
        )

    @on(Button.Pressed, "#cancel")
    def action_cancel(self) -> None:
        self.dismiss(None)

    @on(Button.Pressed, "#accept")
    def action_accept(self) -> None:
        for field, entry in zip(self._fields, self._inputs, strict=True):
            if field.required and not entry.value.strip():
                self._fault = f"{field.name} is needed"
                self.set_focus(entry)
                return
        self.dismiss(self._values())

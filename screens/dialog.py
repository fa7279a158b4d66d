"""The dialog that confirms every action."""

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


class Dialog(ModalScreen[FormValues | None]):
    """Asks for confirmation. Its result is the fields' values, or None if cancelled.

    It shows the `command` that does the same from a shell. If that is a function of
    the fields, the line follows the typing.

    The focus starts on Cancel, and Enter in the last field leads back there, so that
    Enter alone never confirms. With `is_form` it starts in the first field instead,
    and Enter leads on to the button that says `verb`.
    """

    AUTO_FOCUS = ""
    DEFAULT_CSS = """
    Dialog > Vertical {
        width: 100;
        max-width: 96%;
        height: auto;
        max-height: 100%;
        padding: 0 1;
        border: round $primary;
        border-title-style: bold;
        background: $surface;
    }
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
        command: str | Callable[[FormValues], str] = "",
        *,
        message: Text | str = "",
        fields: Sequence[FormField] = (),
        is_form: bool = False,
    ) -> None:
        super().__init__()
        self._heading = title
        self._verb = verb
        self._command = command
        self._message = plain(message) if isinstance(message, str) else message
        self._is_form = is_form
        self._inputs = {
            field: Input(printable(field.default), placeholder=field.hint, compact=True)
            for field in fields
        }
        # Shown once, in place of the hint, when the focus next moves.
        self._error = ""

    def compose(self) -> ComposeResult:
        with Vertical() as frame:
            frame.border_title = plain(self._heading)
            if self._message:
                with VerticalScroll(id="message", can_focus=False):
                    yield Static(self._message)
            for field, entry in self._inputs.items():
                with Horizontal():
                    yield Label(plain(field.name))
                    yield entry
            yield Static(id="command")
            with Horizontal(id="buttons"):
                yield Static(id="hint")
                yield Button("Cancel (Esc)", id="cancel", compact=True)
                label = self._accept_label(is_typing=False)
                yield Button(label, id="accept", variant="primary", compact=True)

    def on_mount(self) -> None:
        self._show_command()
        entries = list(self._inputs.values())
        if self._is_form and entries:
            self.set_focus(entries[0])
        else:
            self.set_focus(self.query_one("#cancel"))

    def on_descendant_focus(self) -> None:
        is_typing = isinstance(self.focused, Input)
        self.query_one("#hint", Static).update(self._hint(is_typing))
        self.query_one("#accept", Button).label = self._accept_label(is_typing)
        self._error = ""

    def _hint(self, is_typing: bool) -> Text:
        if self._error:
            return Text(self._error, "red")
        if is_typing:
            return Text("Enter leaves the field", "dim")
        if self._inputs:
            return Text("Tab edits the fields", "dim")
        return Text()

    def _accept_label(self, is_typing: bool) -> Text:
        # In a field, y is a letter like any other, so the button does not offer it.
        if is_typing:
            return plain(self._verb)
        return plain(f"{self._verb} (y)")

    def _values(self) -> FormValues:
        return {
            field.name: entry.value.strip() for field, entry in self._inputs.items()
        }

    @on(Input.Changed)
    def _show_command(self) -> None:
        command = self._command
        if callable(command):
            command = command(self._values())
        line = f"$ {command}" if command else ""
        self.query_one("#command", Static).update(plain(line))

    @on(Input.Submitted)
    def _leave_field(self, event: Input.Submitted) -> None:
        entries = list(self._inputs.values())
        if event.input is not entries[-1]:
            self.set_focus(entries[entries.index(event.input) + 1])
        elif self._is_form:
            self.set_focus(self.query_one("#accept"))
        else:
            self.set_focus(self.query_one("#cancel"))

    @on(Button.Pressed, "#cancel")
    def action_cancel(self) -> None:
        self.dismiss(None)

    @on(Button.Pressed, "#accept")
    def action_accept(self) -> None:
        values = self._values()
        for field, entry in self._inputs.items():
            if field.required and not values[field.name]:
                self._error = f"{field.name} is needed"
                self.set_focus(entry)
                return
        self.dismiss(values)

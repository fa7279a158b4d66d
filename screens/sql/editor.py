"""The editor of a query."""

from rich.text import Text
from textual import events
from textual.message import Message
from textual.widgets import TextArea

from .. import keys
from ..highlight import highlighted


class QueryEditor(TextArea):
    """Several lines of SQL in the theme's colours."""

    class Submitted(Message):
        """The operator ended a query with a semicolon and Enter."""

    def __init__(self) -> None:
        super().__init__(id="editor", classes="panel", highlight_cursor_line=False)
        self.border_title = "Query · Ctrl+R runs it"
        self.cursor_blink = False

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        return keys.is_printable(key) or super().check_consume_key(key, character)

    def get_line(self, line_index: int) -> Text:
        # Textual's own highlighting would need tree-sitter, and brings other colours.
        line = super().get_line(line_index)
        (coloured, *_rest) = highlighted(line.plain, "query.sql")
        if coloured.plain == line.plain:
            line.spans = coloured.spans
        return line

    def on_key(self, event: events.Key) -> None:
        ends_query = self.cursor_at_end_of_text and self.text.rstrip().endswith(";")
        if event.key == "enter" and ends_query:
            event.prevent_default()
            event.stop()
            self.post_message(self.Submitted())

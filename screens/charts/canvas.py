"""A grid of styled characters to draw on. Row 0 is at the bottom."""

from itertools import groupby

from rich.text import Text

_BLANK_BRAILLE = 0x2800
# The bit of each dot of a braille character, by its column and its row from the bottom.
_DOTS = ((0x40, 0x04, 0x02, 0x01), (0x80, 0x20, 0x10, 0x08))


class Canvas:
    """Whatever is drawn later covers what was there. What falls outside is left out."""

    def __init__(self, columns: int, rows: int) -> None:
        self.columns = columns
        self.rows = rows
        # By column and row, a character and its style.
        self._cells: dict[tuple[int, int], tuple[str, str]] = {}

    def character_at(self, column: int, row: int) -> str:
        character, _style = self._cells.get((column, row), (" ", ""))
        return character

    def put(self, column: int, row: int, text: str, style: str) -> None:
        for offset, character in enumerate(text):
            self._cells[column + offset, row] = (character, style)

    def across(self, row: int, first: int, last: int, mark: str, style: str) -> None:
        self.put(first, row, mark * (last - first + 1), style)

    def upright(self, column: int, mark: str, style: str) -> None:
        for row in range(self.rows):
            self.put(column, row, mark, style)

    def _dot(self, x: float, y: float, style: str) -> None:
        column, across = divmod(int((x + 0.5) * 2 // 1), 2)
        row, up = divmod(int((y + 0.5) * 4 // 1), 4)
        dots = ord(self.character_at(column, row)) - _BLANK_BRAILLE
        if not 0 <= dots <= 0xFF:
            dots = 0
        self.put(column, row, chr(_BLANK_BRAILLE + (dots | _DOTS[across][up])), style)

    def fine_line(
        self, start: tuple[float, float], end: tuple[float, float], style: str
    ) -> None:
        """A line of braille dots, between two positions that need not be whole."""
        across = end[0] - start[0]
        up = end[1] - start[1]
        steps = max(1, round(max(abs(across) * 2, abs(up) * 4)))
        for step in range(steps + 1):
            share = step / steps
            self._dot(start[0] + across * share, start[1] + up * share, style)

    def stair(self, start: tuple[int, int], end: tuple[int, int], style: str) -> None:
        """A line that runs level from `start`, and then rises or falls to `end`."""
        first_column, first_row = start
        column, row = end
        self.across(first_row, first_column + 1, column, "─", style)
        if row == first_row:
            return
        for between in range(min(first_row, row) + 1, max(first_row, row)):
            self.put(column, between, "│", style)
        rises = row > first_row
        self.put(column, first_row, "╯" if rises else "╮", style)
        self.put(column, row, "╭" if rises else "╰", style)

    def line(self, row: int) -> Text:
        cells = [
            self._cells.get((each, row), (" ", "")) for each in range(self.columns)
        ]
        line = Text()
        for style, run in groupby(cells, key=lambda cell: cell[1]):
            line.append("".join(character for character, _style in run), style or None)
        return line

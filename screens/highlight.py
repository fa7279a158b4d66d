"""Source code and data files in colour, with the numbers of their lines."""

from pygments.lexers import (
    get_lexer_for_filename,  # pyright: ignore[reportUnknownVariableType]
)
from pygments.token import Token
from pygments.util import ClassNotFound
from rich.text import Text

from ..core.base.text import printable
from ..core.operations.viewing import FileExcerpt
from . import theme
from .text import LEAD

# None of these is a colour that stands for a verdict. The first that fits is taken.
_STYLE_OF_TOKEN = {
    Token.Comment: theme.MUTED,
    Token.Keyword: theme.OTHER_DATA,
    Token.Name.Tag: theme.DATA,
    Token.Name.Function: theme.DATA,
    Token.Literal.Number: theme.ACTIVE,
    Token.Literal.String.Doc: theme.MUTED,
    Token.Generic.Heading: theme.STRONG,
    Token.Generic.Subheading: theme.STRONG,
    Token.Generic.Strong: theme.STRONG,
}
# Colouring more would keep the operator waiting.
_MOST_COLOURED_CHARACTERS = 300_000


def highlighted(source: str, file_name: str) -> list[Text]:
    """Each line of `source`, coloured as the language that `file_name` suggests."""
    source = printable(source)
    try:
        lexer = get_lexer_for_filename(file_name, stripnl=False, ensurenl=False)
    except ClassNotFound:
        lexer = None
    if lexer is None or len(source) > _MOST_COLOURED_CHARACTERS:
        return [Text(line) for line in source.split("\n")]

    lines = [Text()]
    for token, value in lexer.get_tokens(source):
        styles = (style for kind, style in _STYLE_OF_TOKEN.items() if token in kind)
        style = next(styles, None)
        first, *others = value.split("\n")
        lines[-1].append(first, style)
        lines += [Text.assemble((other, style or "")) for other in others]
    return lines


def numbered_lines(excerpt: FileExcerpt, file_name: str) -> list[Text]:
    """An excerpt in colour. Its cited line has a pointer as well as a background."""
    lines = highlighted("\n".join(excerpt.lines), file_name)
    width = len(str(excerpt.first_line + len(lines)))
    numbered: list[Text] = []
    for number, line in enumerate(lines, excerpt.first_line):
        is_cited = number == excerpt.cited_line
        pointer = "▶" if is_cited else " "
        gutter = Text(f"{number:>{width}}{pointer} ", theme.MUTED)
        gutter.stylize(LEAD)
        if is_cited:
            line.stylize(f"{theme.STRONG} {theme.MARKED}")
        numbered.append(Text.assemble(gutter, line))
    return numbered

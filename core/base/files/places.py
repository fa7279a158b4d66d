"""Finding the line that a citation such as `verdict.json · checks.0.status` means."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

# A string with the colon that would make it a key, a bracket, or a bare value.
_JSON_TOKEN = re.compile(r'("(?:[^"\\]|\\.)*")(\s*:)?|[{}\[\]]|[^\s,{}\[\]"]+')
_LINE_NUMBER = re.compile(r"line (\d+)")
_TABLE_COLUMN = "table column "
_WORD = re.compile(r"[^\W_]+")


def _key_text(quoted: str) -> str:
    try:
        return json.loads(quoted)
    except ValueError:
        return quoted.strip('"')


def _json_places(text: str) -> Iterator[tuple[str, int]]:
    """Yield the dotted path of every value, with the offset at which it starts.

    Python's parser gives no positions, and a damaged file should open too.
    """
    # For each open bracket, the current key or position in it.
    path: list[str | int] = []
    for token in _JSON_TOKEN.finditer(text):
        symbol = token[0]
        if symbol in ("}", "]"):
            del path[-1:]
            continue
        if token[2]:
            path[-1:] = [_key_text(token[1])]
            continue
        if path and isinstance(path[-1], int):
            path[-1] += 1
        yield ".".join(map(str, path)), token.start()
        if symbol == "{":
            path.append("")
        elif symbol == "[":
            path.append(-1)


def _line_in_json(text: str, field: str) -> int | None:
    """The line of the value at this path.

    Failing that, of one whose path is spelt otherwise, or else only ends so.
    """
    loosely = re.sub(r"\[(\d+)\]", r".\1", field).lower()
    exact: list[int] = []
    alike: list[int] = []
    ending_so: list[int] = []
    for path, offset in _json_places(text):
        if path == field:
            exact.append(offset)
            break
        if path.lower() == loosely:
            alike.append(offset)
        elif path.lower().endswith(f".{loosely}"):
            ending_so.append(offset)
    offsets = exact or alike or ending_so
    if not offsets:
        return None
    return text.count("\n", 0, offsets[0]) + 1


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _lines_with(lines: Sequence[str], phrase: str) -> Iterator[int]:
    """Yield the lines that have a phrase's words in a row, whatever joins them."""
    wanted = " ".join(_words(phrase))
    if not wanted:
        return
    for number, line in enumerate(lines, 1):
        if f" {wanted} " in f" {' '.join(_words(line))} ":
            yield number


def _line_in_table(lines: Sequence[str], column: str, row: str) -> int | None:
    """The line of a Markdown table that has this column, and `row` at its start."""
    headers = [each for each in _lines_with(lines, column) if "|" in lines[each - 1]]
    for header in headers:
        rows = takewhile(lambda line: "|" in line, lines[header:])
        first_cells = [line.strip("| ").partition("|")[0] for line in rows]
        for offset in _lines_with(first_cells, row):
            return header + offset
    return headers[0] if headers else None


def line_of(text: str, field: str, subject: str = "") -> int | None:
    """The line of a file that holds `field`, from 1. None if it cannot be found.

    `field` is a path in JSON, "line 12", "table column NAME", or words to look for.
    `subject`, such as a claim's id, says which of several like places is meant.
    """
    numbered = _LINE_NUMBER.fullmatch(field)
    if numbered:
        return int(numbered[1])
    if field and text.lstrip().startswith(("{", "[")):
        line = _line_in_json(text, field)
        if line:
            return line
    lines = text.split("\n")
    if field.startswith(_TABLE_COLUMN):
        return _line_in_table(lines, field.removeprefix(_TABLE_COLUMN), subject)

    _, _, last_key = field.rpartition(".")
    with_field = list(_lines_with(lines, field)) or list(_lines_with(lines, last_key))
    with_subject = list(_lines_with(lines, subject))
    headings = [each for each in with_subject if lines[each - 1].startswith("#")]
    section_start = next(iter(headings or with_subject), 0)
    in_section = [each for each in with_field if each >= section_start]
    return next(iter(in_section or with_field or headings or with_subject), None)

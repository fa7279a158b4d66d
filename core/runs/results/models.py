"""What reading a script's result gives."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ...base.files.table import cell_number
from ...base.text import first_few, one_line

_NAMES_IN_A_MESSAGE = 12
_LONGEST_QUOTE = 40


@dataclass(frozen=True)
class ScriptResult:
    """One number that a script reported, and the others that it reported with it."""

    # None if there is no such number, and then `problem` says why.
    value: float | None
    problem: str = ""
    # The last value of each number, by its name.
    numbers: dict[str, float] = field(default_factory=dict[str, float])
    # Whether the name is not there at all, as opposed to there with a bad value.
    is_absent: bool = False


def number_or_none(written: str) -> float | None:
    try:
        return cell_number(written)
    except ValueError:
        return None


def cell_value(text: str) -> object:
    """A cell as a whole number, a float, text, or None if it is empty."""
    number = number_or_none(text)
    if number is None:
        return text.strip() or None
    is_whole = re.fullmatch(r"\s*[-+]?\d{1,15}\s*", text)
    return int(number) if is_whole else number


def result_from(name: str, written: str, numbers: dict[str, float]) -> ScriptResult:
    """The result for a value as it was `written`, which may be NaN or no number."""
    try:
        value = cell_number(written)
    except ValueError as error:
        return ScriptResult(None, f"{name}: {one_line(str(error), 200)}", numbers)
    if value is None:
        quoted = one_line(written, _LONGEST_QUOTE)
        return ScriptResult(None, f"{name} is {quoted}", numbers)
    return ScriptResult(value, numbers=numbers)


def name_list(names: Iterable[str]) -> str:
    return one_line(first_few(list(names), _NAMES_IN_A_MESSAGE))


def absent(lack: str, numbers: dict[str, float]) -> ScriptResult:
    """The result when `lack` says what is missing. It lists the other numbers."""
    seen = name_list(f"{name} = {value:g}" for name, value in numbers.items())
    problem = f"{lack}; it has {seen or 'no named number'}"
    return ScriptResult(None, problem, numbers, is_absent=True)

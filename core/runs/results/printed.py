"""The numbers that a script prints, as `NAME: 0.99` or `NAME=0.99`."""

import re

from ...base.files.table import column_name
from ...base.masking import redact
from ...base.text import without_controls
from .models import ScriptResult, absent, number_or_none, result_from

# Only the end of a longer output is searched. A result comes last.
_SEARCHED_CHARACTERS = 4 * 2**20
_MOST_NUMBERS = 50

_TRAINING_SPLITS = ("train", "training")
_OTHER_SPLITS = ("val", "valid", "validation", "eval", "dev", "test", "holdout")
_SPLIT = "|".join([*_TRAINING_SPLITS, *_OTHER_SPLITS])
# A space; or for the training split, which must never be taken, also as in "[train] ".
_AFTER_SPLIT = r"(?:\ +|(?:(?<=train)|(?<=training))[\]):]+\ +)"
_NAME = r"[^\W\d][\w/.@-]{0,63}"
# It goes on over "," "/" and ":" between digits, so that 0,93 or 45/50 is seen whole
# and is never taken for 0 or 45.
_NUMBER = r"[-+−]?\.?\d(?:[\d.]|[,/:]\d|e[-+]?\d){0,63}"
# A unit such as % or ms is left off. A multiplier is kept, and makes it unreadable.
_MULTIPLIER = r"(?-i:[kKMGBT]\b)?"
_NO_VALUE = r"[-+]?(?:nan|inf(?:inity)?|none|null|n/a)\b"
# As NumPy and PyTorch print a scalar.
_WRAPPER = r"(?:(?:np\.)?(?:float\d*|array|tensor)\(\[?)?"
_VALUE = rf"(?P<value>{_NUMBER}{_MULTIPLIER}|{_NO_VALUE})"


def _pattern(name: str) -> re.Pattern[str]:
    """Match a name that fits `name`, with its value and any split such as "train"."""
    return re.compile(
        rf"(?<![\w/.@-])(?:(?P<split>{_SPLIT})(?:\ set)?{_AFTER_SPLIT})?"
        rf"(?P<name>{name})"
        rf"""["']?[ \t]*[=:][ \t]*["']?{_WRAPPER}{_VALUE}""",
        re.IGNORECASE,
    )


def _spellings(name: str) -> str:
    """A pattern for a name, in which "_", "-" and a space stand for each other."""
    words = re.split(r"[\s_-]+", name.strip())
    return r"[ _-]".join(map(re.escape, words))


def _value_in(match: re.Match[str]) -> str:
    return match["value"].rstrip(".")  # it may end a sentence


def _all_numbers(text: str) -> dict[str, float]:
    numbers: dict[str, float] = {}
    for match in _pattern(_NAME).finditer(text):
        name = column_name(f"{match['split'] or ''} {match['name']}")
        value = number_or_none(_value_in(match))
        numbers.pop(name, None)
        if value is not None:
            numbers[name] = value
    return dict(list(numbers.items())[-_MOST_NUMBERS:])


def searched_text(output: str) -> str:
    """The end of an output, as plain lines."""
    return without_controls(output[-_SEARCHED_CHARACTERS:].replace("\r", "\n"))


def printed_numbers(output: str) -> dict[str, float]:
    """The last value of each of the last names that `output` gives a number."""
    # These are stored, and a token may be all digits.
    return _all_numbers(redact(searched_text(output)))


def read_printed(output: str, name: str) -> ScriptResult:
    """The last value that `output` gives for `name`.

    "test accuracy" counts as "accuracy" only if that is not printed by itself and no
    other split is, and "train accuracy" never does.
    """
    text = searched_text(output)
    numbers = printed_numbers(output)
    last_by_split = {
        (match["split"] or "").lower(): _value_in(match)
        for match in _pattern(_spellings(name)).finditer(text)
    }
    if "" in last_by_split:
        return result_from(name, last_by_split[""], numbers)
    splits = [split for split in last_by_split if split in _OTHER_SPLITS]
    if len(splits) == 1:
        return result_from(name, last_by_split[splits[0]], numbers)
    return absent(f"its output has no {name}", numbers)

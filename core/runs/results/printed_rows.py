"""Printed lines as rows, for a script that reports several arms or seeds.

`Ours: acc=0.5` and then `Baseline: acc=0.9` are two results, and not one changing.
"""

import re

from ...base.values import Object
from ...base.vocabulary import Vocabulary, words_of
from .printed import read_printed, searched_text

_MOST_LINES = 2000
_LONGEST_LABEL_WORDS = 3
_REPEAT = re.compile(r"\b(seed|fold)[ =:#]{1,2}(\d{1,12})\b", re.IGNORECASE)
_ARM = re.compile(
    r"\b(?:arm|model|method|system|variant|dataset)[=:] ?([^\W\d][\w-]*)", re.I
)
# What stands before a number, and does not say whose it is.
_NO_LABEL = Vocabulary(
    r"epoch step iter\w* batch final best last current results? metrics? summary done "
    r"mean avg average train\w* val valid\w* eval\w* dev test\w* holdout set info "
    r"debug root main seed fold \d.*"
)


def _label_of(line: str, name: str) -> str:
    """Whose numbers a line gives, by `model=ours` or by its first words."""
    named = _ARM.search(line)
    if named:
        return named[1]
    start = re.split(r"[^\W\d][\w/.@-]*[\"']? ?[=:] ?[-+.]?\d", line, maxsplit=1)[0]
    words = [
        word
        for word in _NO_LABEL.others_in(words_of(start))
        if word not in words_of(name)
    ]
    return " ".join(words) if len(words) <= _LONGEST_LABEL_WORDS else ""


def rows_of(output: str, name: str) -> list[Object]:
    """A row for each of the last lines that give `name`, with any label and seed."""
    first_word = "".join(words_of(name)[:1])
    lines = [
        line for line in searched_text(output).split("\n") if first_word in line.lower()
    ]
    rows: list[Object] = []
    for line in lines[-_MOST_LINES:]:
        result = read_printed(line, name)
        if result.is_absent:
            continue
        row: Object = {
            kind.lower(): int(number) for kind, number in _REPEAT.findall(line)
        }
        label = _label_of(line, name)
        if label:
            row["arm"] = label
        rows.append(row | {name: result.value})
    return rows

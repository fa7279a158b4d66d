"""Summing up the rows of a table, of JSON Lines or of an output as one result."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from ...base.files.table import column_name
from ...base.text import without_controls
from ...base.values import (
    Object,
    as_list,
    as_number,
    as_object,
    as_text,
    exact_mean,
    grouped,
)
from ...base.vocabulary import Vocabulary, words_of
from . import files

# Under this key a summary keeps the rows that it was made from, or else a notice.
ROWS = "rows"
# And under this one the last values of each seed, if its rows are their mean curve.
BY_SEED = "by_seed"
_MOST_ROWS_KEPT = 10_000
_TOO_MANY_ROWS = f"over {_MOST_ROWS_KEPT:,} rows, which are not kept"
_UNEVEN_ROWS = "another number of rows for each seed"
NOTICES_FOR_ROWS = (_TOO_MANY_ROWS, _UNEVEN_ROWS)

_STEP = Vocabulary("step epoch iter iteration round")
_REPEAT = Vocabulary("seed rng fold run rep repeat trial")
_PART_OF_SUCH_A_NAME = Vocabulary("global current random cv id idx index no number")
# Text that differs from row to row, and does not say what a row is about.
_NO_LABEL = Vocabulary(
    r"time\w* date\w* ts elapsed eta path file dir checkpoint ckpt status event "
    r"notes? message msg comment level"
)
_NO_NUMBER = ("nan", "inf", "-inf", "null", "none", "n/a", "na", "-")


@lru_cache(maxsize=4096)
def _is_called(name: str, meaning: Vocabulary) -> bool:
    """Whether a name says that and no more: `global_step` does, `step_loss` not."""
    words = _PART_OF_SUCH_A_NAME.others_in(words_of(name))
    return bool(words) and not meaning.others_in(words)


def is_step(name: str) -> bool:
    """Whether a column counts the steps of a run, so that its last row is final."""
    return _is_called(name, _STEP)


def is_repeat(name: str) -> bool:
    """Whether a column tells repeats apart, such as seeds or folds."""
    return _is_called(name, _REPEAT) or words_of(name) == ("random", "state")


def _is_label(value: object) -> bool:
    if not isinstance(value, str) or value.lower() in _NO_NUMBER:
        return False
    return any(character.isalpha() for character in value)


def varying_columns(rows: Sequence[Object]) -> list[str]:
    """The columns that every row fills, and not with one and the same value."""
    return [
        column
        for column in rows[0]
        if all(column in row for row in rows)
        and any(row[column] != rows[0][column] for row in rows)
    ]


def _with_named_values(row: Object) -> Object:
    """Turn `{"metric": "loss", "value": 1}` into `{"loss": 1}`."""
    columns = files.naming_columns(row)
    if not columns:
        return row
    naming = columns[0]
    others = {
        column: value
        for column, value in row.items()
        if column not in (naming, files.VALUE_COLUMN)
    }
    return others | {column_name(as_text(row[naming])): row[files.VALUE_COLUMN]}


def _last_values(rows: Sequence[Object]) -> Object:
    return {column: value for row in rows for column, value in row.items()}


def mean_of(results: Sequence[object]) -> object:
    """The mean of results that have one shape. What they disagree on becomes None."""
    first = results[0]
    if all(result == first for result in results):
        return first
    if all(isinstance(result, dict) for result in results):
        objects = [as_object(result) for result in results]
        keys = _last_values(objects)
        return {key: mean_of([each.get(key) for each in objects]) for key in keys}
    lists = [as_list(result) for result in results]
    if all(lists) and len(set(map(len, lists))) == 1:
        return [mean_of(items) for items in zip(*lists, strict=True)]
    numbers = [number for number in map(as_number, results) if number is not None]
    # A repeat that gave NaN must not be left out unnoticed.
    return exact_mean(numbers) if len(numbers) == len(results) else None


def _labels_rows(column: str, rows: Sequence[Object]) -> bool:
    """Whether a column's text says what each row is about, where a row has it."""
    values = [row[column] for row in rows if column in row]
    are_labels = list(map(_is_label, values))
    # Rows called "mean" and "std" may follow those of the folds.
    is_text = any(are_labels) if is_repeat(column) else all(are_labels)
    if not is_text or _NO_LABEL.is_in(column):
        return False
    return len(set(map(_plain_label, values))) > 1


def _plain_label(value: object) -> str:
    """One spelling for "ours", "Ours" and "ours.", so that no row is left behind."""
    text = unicodedata.normalize("NFKC", without_controls(as_text(value)))
    return column_name(text.strip(" .*`"))


def _kept(rows: Sequence[object]) -> object:
    return list(rows) if len(rows) <= _MOST_ROWS_KEPT else _TOO_MANY_ROWS


def _with_rows(summary: Object, rows: Object) -> Object:
    """The summary and then its rows. A column of the same name as those wins."""
    return summary | rows | summary


def _mean_of_repeats(rows: Sequence[Object], repeats: Sequence[str]) -> Object:
    by_repeat = grouped(rows, lambda row: as_text([row[name] for name in repeats]))
    finals = [_last_values(each) for each in by_repeat.values()]
    means = as_object(mean_of(finals))
    summary = {name: value for name, value in means.items() if name not in repeats}
    if len(finals) == len(rows):
        return _with_rows(summary, {ROWS: _kept(rows)})
    # One seed's curve after another's would make the last seed the last value.
    curve = as_list(mean_of(list(by_repeat.values())))
    steps = [{key: row[key] for key in row if key not in repeats} for row in curve]
    kept = {ROWS: _kept(steps) if steps else _UNEVEN_ROWS, BY_SEED: finals}
    return _with_rows(summary, kept)


def _summed_up(rows: Sequence[Object]) -> Object:
    if len(rows) < 2:
        return _last_values(rows)
    columns = _last_values(rows)
    label = next((column for column in columns if _labels_rows(column, rows)), None)
    if label is not None:
        labelled = [row for row in rows if label in row]
        by_label = grouped(labelled, lambda row: _plain_label(row[label])).values()
        # Such as a first line with the settings.
        others = _last_values([row for row in rows if label not in row])
        return others | {
            as_text(own[0][label]).strip(): _summed_up(own) for own in by_label
        }

    repeats = [column for column in varying_columns(rows) if is_repeat(column)]
    if repeats:
        return _mean_of_repeats(rows, repeats)
    return _with_rows(_last_values(rows), {ROWS: _kept(rows)})


def summary_of(rows: Sequence[Object]) -> Object:
    """The last value of each column, with two exceptions where that would mislead.

    Rows that a text column tells apart, such as `method`, are summed up under each of
    its values. Rows of several seeds or folds give the mean of their last values.
    """
    return _summed_up([_with_named_values(row) for row in rows if row])


def is_in_rows(path: str) -> bool:
    """Whether a dotted path leads into the rows of a summary."""
    return not {ROWS, BY_SEED}.isdisjoint(path.split(".")[:-1])
